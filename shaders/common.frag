#version 330 core
// Heads every fragment shader. Output is premultiplied, so a transparent PNG is exact.

uniform vec4 stage;  // left, low, right, high, in gl_FragCoord's terms
uniform float unit;

flat in vec4 colour;
flat in vec4 second;
flat in vec4 style;
flat in vec3 state;  // opacity, on the deck, flow

out vec4 pixel;

vec4 premultiplied(vec4 straight) { return vec4(straight.rgb * straight.a, straight.a); }

// The deck fades out past the stage, so it never runs under a caption or the grid.
void paint(vec4 result) {
  vec2 inside = min(gl_FragCoord.xy - stage.xy, stage.zw - gl_FragCoord.xy);
  float shown = clamp(min(inside.x, inside.y) / (16.0 * unit) + 1.0, 0.0, 1.0);
  pixel = result * (state.x * mix(1.0, shown, state.y));
}

// How many pixels it takes for each coordinate to change by 1.
vec2 pixels_per(vec2 uv) {
  vec2 x = dFdx(uv), y = dFdy(uv);
  return inversesqrt(x * x + y * y + 1e-12);
}

#version 330 core
// Heads every fragment shader. Output is premultiplied, so a transparent PNG is exact.

out vec4 pixel;

float shown(vec4 fade) {
  vec2 least = min(fade.xy, fade.zw);
  return clamp(min(least.x, least.y), 0.0, 1.0);
}

// Diagonal lines, 1 at their middles. `along` counts lines; `sharpness` is pixels from one to the next.
float stripes(float along, float sharpness, float reach) {
  return clamp(reach - abs(fract(along) - 0.5) * sharpness, 0.0, 1.0);
}

in vec2 uv;
flat in vec4 ink;
flat in vec2 squares;

uniform float unit;
uniform vec4 scissor;  // the stage: left, low, right, high, in gl_FragCoord's terms

void main() {
  vec2 square = uv * squares, x = dFdx(square), y = dFdy(square);
  vec2 away = (0.5 - abs(fract(square) - 0.5)) * inversesqrt(x * x + y * y + 1e-12);
  float line = clamp(0.6 * unit + 0.5 - min(away.x, away.y), 0.0, 1.0);
  vec2 out_from = 2.0 * uv - 1.0;
  float pool = max(1.0 - dot(out_from, out_from), 0.0);
  pool *= shown(vec4(gl_FragCoord.xy - scissor.xy, scissor.zw - gl_FragCoord.xy) * (1.0 / (110.0 * unit)));
  pixel = ink * (pool * pool * (0.28 + 0.6 * line));
}

// The ground: a pool of light with a grid in it. style: squares across, squares down.
in vec2 uv;

void main() {
  vec2 square = uv * style.xy;
  vec2 away = (0.5 - abs(fract(square) - 0.5)) * pixels_per(square);
  float line = clamp(0.6 * unit + 0.5 - min(away.x, away.y), 0.0, 1.0);
  vec2 out_from = 2.0 * uv - 1.0;
  float pool = max(1.0 - dot(out_from, out_from), 0.0);
  vec2 inside = min(gl_FragCoord.xy - stage.xy, stage.zw - gl_FragCoord.xy);
  pool *= clamp(min(inside.x, inside.y) / (110.0 * unit), 0.0, 1.0);
  paint(premultiplied(colour) * (pool * pool * (0.28 + 0.6 * line)));
}

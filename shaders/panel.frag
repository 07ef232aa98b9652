// A face of a solid, or a flat box. style: edge width, corner radius, hatched, sheen.
in vec2 uv;

void main() {
  vec2 size = pixels_per(uv);
  float radius = min(style.y * unit, 0.5 * min(size.x, size.y));
  vec2 past = radius - min(uv, 1.0 - uv) * size;
  float inside = radius - length(max(past, 0.0)) - min(max(past.x, past.y), 0.0);

  float stripe = abs(fract(dot(uv, size) / (13.0 * unit)) - 0.5) * 9.2 * unit;
  float hatch = style.z * clamp(unit + 0.5 - stripe, 0.0, 1.0);
  float edge = min(style.x, 1.0) * clamp(style.x * unit + 0.5 - inside, 0.0, 1.0);

  vec4 fill = premultiplied(vec4(min(colour.rgb * (1.0 + style.w * (0.5 - uv.y)), 1.0), colour.a));
  vec4 ink = premultiplied(second) * max(edge, hatch);
  paint((ink + fill * (1.0 - ink.a)) * clamp(inside + 0.5, 0.0, 1.0));
}

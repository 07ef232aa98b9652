// The core profile has no wide lines, so a beam is a strip around its two ends.
out vec2 place_in_beam;  // pixels along it and across it
flat out vec3 extent;    // length, half width, reach of the glow

void main() {
  read_item();
  vec2 start = on_screen(corner[0]), end = on_screen(corner[1]);
  float span = length(end - start);
  vec2 along = span > 0.001 ? (end - start) / span : vec2(1.0, 0.0);
  float half_width = 0.5 * style.x * unit;
  float reach = half_width + 1.0 + (style.y > 0.0 ? 2.6 * half_width : 0.0);
  extent = vec3(span, half_width, reach);
  place_in_beam = mix(vec2(-reach), vec2(span + reach, reach), vertex());
  place(vec3(start + along * place_in_beam.x + vec2(-along.y, along.x) * place_in_beam.y, 1.0));
}

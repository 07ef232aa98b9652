// A line or a beam of light. style: width, glow, dashed, whether light flows along it as it forms.
in vec2 place_in_beam;
flat in vec3 extent;

void main() {
  float along = place_in_beam.x;
  float away = length(vec2(along - clamp(along, 0.0, extent.x), place_in_beam.y));
  float core = clamp(extent.y + 0.5 - away, 0.0, 1.0) * min(2.0 * extent.y, 1.0);
  float halo = max(1.0 - away / extent.z, 0.0);

  float period = 26.0 * unit;
  float dash = clamp((0.3 - abs(fract(along / period) - 0.5)) * period + 0.5, 0.0, 1.0);
  core *= mix(1.0, dash, style.z);

  // Pulses run from the slot that is read to the slot that asks, and die away as the move ends.
  float flow = state.z;
  float pulse = 1.0 - 2.0 * abs(fract(along / (190.0 * unit) - 3.0 * flow) - 0.5);
  pulse *= pulse * style.w * 4.0 * flow * (1.0 - flow);

  float spine = max(1.0 - away / max(extent.y, 0.5), 0.0);
  vec3 light = mix(colour.rgb, vec3(1.0), min(style.y * spine * 1.1 + pulse * 0.6, 1.0));
  float glow = halo * halo * style.y * (1.0 + pulse) * (1.0 - core);
  paint(vec4(light * core + colour.rgb * glow, core + glow) * colour.a);
}

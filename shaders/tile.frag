// A vector or a table as cells: hue for sign, strength for size. style: columns, rows, first value.
// A value past 1.5 marks a cell that is blocked, and is hatched.
in vec2 uv;

uniform sampler2D values;

const int VALUES_A_ROW = 2048;

void main() {
  vec2 at = uv * style.xy;
  vec2 cell = clamp(floor(at), vec2(0.0), style.xy - 1.0);
  int index = int(style.z + 0.5) + int(cell.y * style.x + cell.x);
  float value = texelFetch(values, ivec2(index % VALUES_A_ROW, index / VALUES_A_ROW), 0).r;

  // Cells too small for a gap between them run together instead of shimmering.
  vec2 size = pixels_per(at);
  vec2 inside = min(at - cell, cell + 1.0 - at) * size;
  float smaller = min(size.x, size.y);
  float gap = clamp(0.09 * smaller - 0.7, -0.7, 1.6 * unit);
  float cover = clamp(min(inside.x, inside.y) + 0.5 - gap, 0.0, 1.0);

  vec3 hue = value > 0.0 ? colour.rgb : second.rgb;
  vec4 zero = vec4(0.05, 0.055, 0.065, 0.11);
  float stripe = abs(fract(dot(at, size) / (11.0 * unit)) - 0.5) * 7.8 * unit;
  vec4 hatch = vec4(0.4, 0.46, 0.58, 1.0) * (0.7 * clamp(0.6 * unit + 0.5 - stripe, 0.0, 1.0));
  paint((value > 1.5 ? hatch : mix(zero, vec4(hue, 1.0), abs(value))) * cover);
}

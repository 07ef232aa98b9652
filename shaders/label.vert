// style: where the string lies in the atlas (left, top, right, bottom).
out vec2 in_atlas;

void main() {
  read_item();
  in_atlas = mix(style.xy, style.zw, vertex());
  place_at(vertex());
}

// style: where the string lies in the atlas (left, top, right, bottom).
out vec2 in_atlas;
flat out vec4 ink;

void main() {
  read_item();
  in_atlas = mix(style.xy, style.zw, vertex());
  ink = premultiplied(colour);
  place(point_at(vertex()));
}

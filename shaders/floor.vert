out vec2 uv;

void main() {
  read_item();
  uv = vertex();
  place_at(uv);
}

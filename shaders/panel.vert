out vec2 uv;

void main() {
  read_item();
  uv = place_face();
}

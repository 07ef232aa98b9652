// The ground: a pool of light with a grid in it. style: squares across, squares down.
out vec2 uv;
flat out vec4 ink;
flat out vec2 squares;

void main() {
  read_item();
  uv = vertex();
  place(point_at(uv));
  ink = premultiplied(colour);
  squares = style.xy;
}

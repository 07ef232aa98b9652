in vec2 in_atlas;

uniform sampler2D atlas;

void main() {
  pixel = premultiplied(colour) * (state.x * texture(atlas, in_atlas).r);
}

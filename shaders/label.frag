in vec2 in_atlas;
flat in vec4 ink;

uniform sampler2D atlas;

void main() {
  pixel = ink * textureLod(atlas, in_atlas, 0.0).r;
}

#version 330 core
// Heads every vertex shader. An item is six texels of one row of `items`.

uniform sampler2D items;
uniform int first_item;
uniform vec2 viewport;
uniform float unit;  // pixels to one canvas unit
uniform float flip;  // 1 for a window, -1 for pixels that are read back top row first

flat out vec4 colour;
flat out vec4 second;
flat out vec4 style;
flat out vec3 state;  // opacity, on the deck, flow

const int ITEMS_A_ROW = 256;

vec3 corner[3];  // top left, top right, bottom left, each as (x*w, y*w, w)

void read_item() {
  int index = first_item + gl_InstanceID;
  ivec2 at = ivec2(index % ITEMS_A_ROW * 6, index / ITEMS_A_ROW);
  for (int i = 0; i < 3; i++) {
    vec4 texel = texelFetch(items, at + ivec2(i, 0), 0);
    corner[i] = texel.xyz;
    state[i] = texel.w;
  }
  colour = texelFetch(items, at + ivec2(3, 0), 0);
  second = texelFetch(items, at + ivec2(4, 0), 0);
  style = texelFetch(items, at + ivec2(5, 0), 0);
}

vec2 vertex() { return vec2(gl_VertexID & 1, gl_VertexID >> 1); }

vec2 on_screen(vec3 point) { return point.xy / point.z; }

void place(vec3 point) {
  vec2 clip = 2.0 * point.xy / viewport - point.z;
  gl_Position = vec4(clip.x, -clip.y * flip, 0.0, point.z);
}

void place_at(vec2 uv) {
  place(corner[0] + uv.x * (corner[1] - corner[0]) + uv.y * (corner[2] - corner[0]));
}

// Places the parallelogram, a pixel larger for its soft edge, and returns this vertex's uv.
// A face that is turned away, or seen edge on, collapses to nothing.
vec2 place_face() {
  vec2 across = on_screen(corner[1]) - on_screen(corner[0]);
  vec2 down = on_screen(corner[2]) - on_screen(corner[0]);
  float area = across.x * down.y - across.y * down.x;
  vec2 sides = vec2(length(across), length(down)) + 0.001;
  vec2 pixel = min(sides.yx / max(area, 0.01), 2.0 / sides);
  vec2 uv = area > 0.3 * max(sides.x, sides.y) ? mix(-pixel, 1.0 + pixel, vertex()) : vec2(0.0);
  place_at(uv);
  return uv;
}

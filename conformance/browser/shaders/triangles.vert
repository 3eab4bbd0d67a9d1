#version 300 es
// Three triangles that cut through each other in depth. The first reaches below z = 0, and the last faces away.
const vec3 CORNERS[9] = vec3[](
  vec3(-0.9, -0.8, -0.9), vec3(0.7, -0.6, 0.5), vec3(-0.4, 0.9, -0.2),
  vec3(-0.2, -0.9, 0.1), vec3(0.9, 0.1, -0.6), vec3(-0.8, 0.4, 0.3),
  vec3(0.3, 0.3, -0.8), vec3(0.5, 0.95, -0.8), vec3(0.95, 0.4, -0.8)
);
out vec2 uv;

void main() {
  gl_Position = vec4(CORNERS[gl_VertexID], 1.0);
  uv = gl_Position.xy * 0.5 + 0.5;
}

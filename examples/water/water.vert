#version 300 es
out vec2 uv;

// One triangle that covers the canvas.
void main() {
  uv = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
  gl_Position = vec4(uv, 0.0, 1.0);
}

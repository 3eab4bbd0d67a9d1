#version 460
layout(triangles, invocations = 2) in;
layout(points, max_vertices = 4) out;
layout(location = 0) in Vertex { vec3 normal; mat2 turn; } vertices[];
layout(location = 0, xfb_buffer = 0, xfb_stride = 32, stream = 0) out Captured { layout(xfb_offset = 4) vec3 normal; layout(xfb_offset = 16) float size; } captured;
layout(location = 2, component = 1, xfb_buffer = 1, xfb_offset = 8, stream = 1) out vec2 other;
out gl_PerVertex { invariant vec4 gl_Position; float gl_ClipDistance[1]; };

void main() {
  for (int i = 0; i < 3; i++) {
    gl_Position = gl_in[i].gl_Position * 2.0 + 0.0;
    gl_ClipDistance[0] = 1.0;
    captured.normal = vertices[i].normal;
    captured.size = 1.0;
    gl_Layer = gl_InvocationID;
    EmitStreamVertex(0);
  }
  other = vertices[0].turn[1];
  EmitStreamVertex(1);
  EndStreamPrimitive(1);
}

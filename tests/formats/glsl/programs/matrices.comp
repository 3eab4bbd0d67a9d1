// Constructors fill matrices by column, and a component can be chosen at run time.
// input: 1 0 0 0 0 0
// expect: 1 4 1 17 9 3
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int data[]; };

void main() {
  int one = data[0];
  mat2 m = mat2(vec3(one, 2, 3), 4);
  data[1] = int(m[one][one]);
  data[2] = int(mat3(m)[2].z + mat3(m)[0].z);
  data[3] = int((m * vec2(1, 2)).y + (m + m - 1.0)[1].y);
  vec4 v = vec4(0);
  v.wzy[one] = 9.0;
  data[4] = int(v.z);
  m *= mat2(1.5);
  data[5] = int(m[0].y);
}

// gl_WorkGroupSize has its value in every function when it depends on a specialisation constant.
// input: 0 0
// expect: 1 2
#version 450
layout(local_size_x_id = 7) in;
layout(std430, binding = 0) buffer Data { uint data[]; };

uint width() { return gl_WorkGroupSize.x; }

void main() {
  data[0] = width();
  data[1] = gl_WorkGroupSize.x + gl_WorkGroupSize.y;
}

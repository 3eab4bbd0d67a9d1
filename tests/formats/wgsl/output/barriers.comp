// A barrier in a loop that shared memory ends, in a function that reads the workgroup's id.
// input: 3 0
// expect: 3 6
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { uint data[2]; };
shared uint left;

void countDown() {
  if (gl_WorkGroupID.x > 0u) return;
  while (left > 0u) {
    memoryBarrierShared();
    barrier();
    if (gl_LocalInvocationIndex == 0u) data[1] += left--;
    barrier();
  }
}

void main() {
  left = data[0];
  barrier();
  countDown();
}

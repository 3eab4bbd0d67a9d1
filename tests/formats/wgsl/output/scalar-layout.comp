// A layout that WGSL has no types for is reached as words, with its atomics and its length.
// input: 2 0x3f800000 0x40000000 0x40400000 0x40800000 0x40a00000 0x40c00000 0x40e00000 0x41000000 0x41100000
// expect: 5 1096810496 1073741824 1095761920 1084227584 1084227584 1084227584 1088421888 1090519040 1091567616
#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;
layout(scalar, binding = 0) buffer Data { uint count; vec3 points[]; };

void main() {
  uint last = atomicAdd(count, uint(points.length()));
  points[0].zx = points[last].xy + points[1].z;
  points[1] = vec3(count);
}

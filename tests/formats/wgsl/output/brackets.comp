// WGSL has no order among some operators, and takes a < b, c > d for a template list.
// input: 1 2 3 4 0 0 0
// expect: 1 2 3 4 19 2 1
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { uint data[7]; };

void main() {
  uint a = data[0], b = data[1], c = data[2], d = data[3];
  data[4] = a | b & c ^ d << a + 1u;
  bvec2 tests = bvec2(a < b, data[2] > 3u);
  data[5] = uvec2(tests)[a - 1u] + uint(a < d >> a == c > b);
  data[6] = uint(a > b || b < c && c - -d > 6u);
}

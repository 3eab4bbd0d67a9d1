// The operations that WGSL lacks.
// input: 7 0xfffffff0 0 0 0 0 0 0 0 0
// expect: 7 4294967280 4294967264 256 4294967292 16 1 1 64 2803
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { uint data[10]; };

void main() {
  float x = float(data[0]);
  umulExtended(data[1], data[1], data[2], data[3]);
  int high, low;
  imulExtended(int(data[1]), 0x40000000, high, low);
  data[4] = uint(high);
  data[5] = uaddCarry(data[1], 32u, data[6]);
  data[7] = uint(mod(-x, 4.0));
  mat2 turned = inverse(mat2(x - 5.0, 0.0, 1.0, 4.0)) * outerProduct(vec2(8.0, x + 1.0), vec2(1.0, 2.0));
  data[8] = uint(turned[1][0] * 10.0 + turned[1][1]);
  data[9] = uint(findLSB(data[1]) + 100 * bitCount(data[1]) + int(normalize(-x)));
}

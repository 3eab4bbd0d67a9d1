// Infinities, the largest float and operands that WGSL rejects as constants.
// input: 1 0 0 0 0 0 0 0
// expect: 1 4286578688 2139095039 3 2147483648 2046820352 4294967295 0
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { uint data[8]; };
const float LIMITS[2] = float[](3.402823466e38, uintBitsToFloat(0xff800000u));

void main() {
  float one = float(data[0]);
  float infinity = uintBitsToFloat(0x7f800000u);
  data[1] = floatBitsToUint(LIMITS[data[0]]);
  data[2] = floatBitsToUint(LIMITS[data[0] - 1u]);
  data[3] = uint(isinf(infinity * one)) + 2u * uint(isnan(uintBitsToFloat(0x7fc00000u * data[0]))) + 4u * uint(isnan(one));
  data[4] = uint(-2147483647 - int(data[0]));
  data[5] = floatBitsToUint(ldexp(one / 1024.0, 130 - 3));
  data[6] = -data[0];
  if (data[0] == 0u) data[7] = data[1] / 0u + (data[2] << 40) + uint(clamp(one, 2.0, 1.0));
}

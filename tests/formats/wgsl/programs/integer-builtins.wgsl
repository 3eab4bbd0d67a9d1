// The integer functions that no single instruction has.
// input: 0 0x80ff0102 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 0 0x80ff0102 32 32 1 30 16390 81414 0x80ff0102 0x80ff027f 0xffff0201 -1 4 1
@group(0) @binding(0) var<storage, read_write> data: array<u32>;

var<workgroup> lock: atomic<i32>;

@compute @workgroup_size(1)
fn main() {
  let zero = data[0];
  let bytes = data[1];
  data[2] = countLeadingZeros(zero);
  data[3] = countTrailingZeros(zero);
  data[4] = countTrailingZeros(vec2(bytes)).y;
  data[5] = u32(firstLeadingBit(i32(bytes)));
  data[6] = u32(dot4I8Packed(bytes, bytes));
  data[7] = dot4U8Packed(bytes, bytes);
  data[8] = pack4xI8(unpack4xI8(bytes));
  data[9] = pack4xI8Clamp(unpack4xI8(bytes) * vec4(100, 2, 1, 2));
  data[10] = pack4xU8Clamp(unpack4xU8(bytes).yxzw * vec4(1, 1, 2, 2));
  atomicMin(&lock, -1);
  data[11] = u32(atomicCompareExchangeWeak(&lock, 5, 6).old_value);
  data[12] = u32(frexp(f32(zero + 8)).exp);
  data[13] = u32(abs(i32(zero) - 1));
}

// Where a quotient does not exist it is the dividend, and the remainder is zero.
// input: 0 -1 0x80000000 -7 0 0 0 0 0 0 0 0 0 0
// expect: 0 -1 0x80000000 -7 9 0 -7 0 0x80000000 0 -1 9 -7 0x3f800000
@group(0) @binding(0) var<storage, read_write> data: array<u32>;

@compute @workgroup_size(1)
fn main() {
  let zero = data[0];
  let minusOne = i32(data[1]);
  let lowest = i32(data[2]);
  let minusSeven = i32(data[3]);
  data[4] = 9 / zero;
  data[5] = 9 % zero;
  data[6] = u32(minusSeven / i32(zero));
  data[7] = u32(minusSeven % i32(zero));
  data[8] = u32(lowest / minusOne);
  data[9] = u32(lowest % -1);
  data[10] = u32(minusSeven % 3);
  let foldedZero = 0u;
  data[11] = 9 / foldedZero;
  data[12] = u32((vec2(minusSeven) / vec2(1, i32(zero))).y);
  data[13] = u32(bitcast<i32>(f32(zero) + 1) / bitcast<i32>(f32(zero)));
}

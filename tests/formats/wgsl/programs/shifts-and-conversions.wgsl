// Shift counts wrap, conversions saturate, bit fields are cut to fit, and bounds may be reversed.
// input: 33 0x60ad78ec 30 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 33 0x60ad78ec 30 2 -4 2147483520 0x80000000 4294967040 0 3 0xc0000000 30 27 0 1
@group(0) @binding(0) var<storage, read_write> data: array<u32>;

@compute @workgroup_size(1)
fn main() {
  let count = data[0];
  let huge = bitcast<f32>(data[1]);
  let thirty = data[2];
  data[3] = 1u << count;
  data[4] = u32(-8 >> count);
  data[5] = u32(i32(huge));
  data[6] = u32(i32(-huge));
  data[7] = u32(huge);
  data[8] = u32(-huge);
  data[9] = extractBits(0xffffffffu, thirty, count);
  data[10] = insertBits(0u, 0xffu, thirty, 8);
  data[11] = clamp(5u, count, thirty);
  data[12] = u32(32 * smoothstep(f32(thirty + 4), f32(thirty), 31.0));
  data[13] = extractBits(0xffffffffu, count, 1);
  data[14] = u32(step(1.0, bitcast<f32>(data[1])));
}

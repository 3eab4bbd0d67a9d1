// Overrides have their defaults, and may depend on one another through any constant function.
// input: 0 0 0 0 0
// expect: 6 12 8 3 1
@group(0) @binding(0) var<storage, read_write> data: array<u32>;

struct Range { low: u32, high: u32 }

override twice = base * 2;
@id(7) override base = 3u;
override scale = 0.5;
override chosen = array(Range(1, 2), Range(base, 8))[base % 2].high;
override isOn = base > 2 && scale < 1;

var<private> range = Range(twice, u32(f32(twice) / scale));

@compute @workgroup_size(base - 2)
fn main() {
  data[0] = range.low;
  data[1] = range.high;
  data[2] = chosen;
  data[3] = u32(modf(scale * 7).whole);
  data[4] = u32(isOn);
}

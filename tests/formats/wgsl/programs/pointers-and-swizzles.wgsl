// Pointers reach parts of variables in any address space, and swizzles can be assigned to.
// input: 1 0 0 0 0 0 0
// expect: 1 7 3 2143 2753 7 1
@group(0) @binding(0) var<storage, read_write> data: array<u32>;

fn count(all: ptr<storage, array<u32>, read_write>) -> u32 { return arrayLength(all); }
fn add(word: ptr<storage, u32, read_write>, amount: u32) { *word += amount; }
fn grow(row: ptr<function, vec4u>) { row.y += 6; }
fn digits(v: vec4u) -> u32 { return dot(v, vec4(1000, 100, 10, 1)); }

@compute @workgroup_size(1)
fn main() {
  data[1] = count(&data);
  var index = data[0];
  let second = &data[index + 1];
  index = 0;
  add(second, 1);
  add(second, 2);
  var rows = array(vec4u(), vec4(1, 2, 3, 4));
  let row = &rows[data[0]];
  row.yxwz = *row;
  data[3] = digits(*row);
  grow(row);
  rows[1].wz[data[0]] += 1;
  data[4] = digits(rows[1]);
  data[5] = rows[1].zyx.yx.x;
  data[6] = u32((index > 0 && count(&data) / index > 0) || rows[0].x == 0);
}

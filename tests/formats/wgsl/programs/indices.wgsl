// An index out of bounds stays inside its own array, vector or matrix.
// input: 100 -1 0 0 0 0 0 0 0
// expect: 100 -1 7 7 7 7 5 0 0
@group(0) @binding(0) var<storage, read_write> data: array<u32>;

struct Pair { cells: array<u32, 2>, after: u32 }

const table = array(7u, 7u, 7u);

@compute @workgroup_size(1)
fn main() {
  let far = data[0];
  let negative = i32(data[1]);
  var pair = Pair(array(7, 7), 5);
  data[2] = pair.cells[far];
  data[3] = table[negative];
  data[4] = vec3(pair.cells[0])[far];
  data[5] = u32(mat2x2(vec2(f32(pair.cells[0])), vec2(7))[far][negative]);
  pair.cells[far - 98] = 1;
  data[6] = pair.after;
  data[far] = 0;
}

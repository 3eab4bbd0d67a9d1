// Variables start at zero, and the invocations share the zeroing of workgroup memory.
// input: 9 9 9 9
// expect: 3 0 0 0
@group(0) @binding(0) var<storage, read_write> data: array<u32>;

struct Cell { flag: bool, counts: array<atomic<u32>, 3>, turn: mat2x2f }

override size = 5u;

var<workgroup> cells: array<array<Cell, 2>, 4>;
var<workgroup> total: atomic<u32>;
var<workgroup> sized: array<u32, size * 2>;
var<workgroup> one: Cell;
var<private> own: array<vec2u, 2>;

@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) index: u32) {
  var sum = own[1].y + u32(one.turn[1].x) + atomicLoad(&one.counts[2]);
  for (var i = 0u; i < 8; i++) {
    let cell = &cells[i / 2][i % 2];
    sum += u32(cell.flag) + atomicLoad(&cell.counts[index]) + u32(cell.turn[1].y) + sized[i + 2];
  }
  data[index + 1] = sum;
  atomicAdd(&total, 1);
  let count = workgroupUniformLoad(&total);
  if index == 0 { data[0] = count; }
}

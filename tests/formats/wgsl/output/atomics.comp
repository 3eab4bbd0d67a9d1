// Plain accesses and copies reach what atomic operations do, and a compare-and-swap never fails for no reason.
// input: 1 2 3 4 5 6 7 8
// expect: 5 60 4294967293 9 5 60 4294967293 8
#version 450
layout(local_size_x = 1) in;
struct Cell { uvec2 pair; int least; uint spare; };
layout(std430, binding = 0) buffer Data { Cell cells[2]; };
shared uint total;

void main() {
  total = cells[0].pair.x;
  uint swapped = atomicCompSwap(cells[total].pair.y, 6u, 60u);
  uint refused = atomicCompSwap(cells[0].pair.y, 9u, 90u);
  atomicMin(cells[1].least, -3);
  atomicAdd(total, swapped + refused);
  Cell copy = cells[1];
  copy.spare = total;
  cells[0] = copy;
}

// Arguments are copied in and out, with conversions, even where two of them are one variable.
// input: 4 0 0 0 0 0
// expect: 4 9 4 7 51 6
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int data[]; };

void both(inout int a, inout int b) { a += 1; b += 5; }
int spoil(int cells[2]) { cells[0] = 99; return cells[1]; }
void seven(out int result) { result = 7; }
void pair(out ivec2 result) { result = ivec2(1, 5); }
int[2] twice(int x) { return int[](x, 2 * x); }

void main() {
  int x = data[0];
  both(x, x);
  data[1] = x;
  int cells[2] = {data[0], 0};
  spoil(cells);
  data[2] = cells[0];
  float wide;
  seven(wide);
  data[3] = int(wide);
  ivec3 v = ivec3(0);
  pair(v.zx);
  data[4] = v.x * 10 + v.z;
  data[5] = twice(data[0] - 1)[1];
}

// Operands are evaluated from left to right, once, and only if they are needed.
// input: 3 0 0 0 0 0 0 0
// expect: 3 35 2 1 7 21 43 9
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int data[]; };

int calls;
bool note(bool result) { calls++; return result; }
struct Pair { int first; int second; };
int sum(Pair pair, int extra) { return pair.first + extra; }

void main() {
  int x = data[0];
  data[1] = x * 10 + (x = 5);
  calls = 0;
  if (note(false) && note(true) || note(true) || note(true)) data[2] = calls;
  int cells[3] = int[](0, 0, 0), i = 0;
  cells[i++] += 1;
  data[3] = cells[0] * i + cells[1];
  Pair pair = Pair(data[0], 0);
  data[4] = sum(pair, ++pair.first);
  pair = Pair(1, 2);
  pair = Pair(pair.second, pair.first);
  data[5] = pair.first * 10 + pair.second;
  ivec2 v = ivec2(data[0], 4);
  v.yx = v;
  data[6] = v.x * 10 + v.y;
  data[7] = v[(v.x = 9) & 0];
}

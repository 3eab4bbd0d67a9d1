// Constant expressions take built-in functions, structs and arrays; specialisations size arrays.
// input: 1 0 0 0 0 0
// expect: 1 3 20 1 6 21
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int data[]; };

struct Step { float at; ivec2 range; };
const Step steps[] = Step[](Step(0.5, ivec2(1, 10)), Step(1.5, ivec2(2, 20)));
const int count = int(ceil(steps[1].at)) + steps[0].range.x;
layout(constant_id = 3) const int width = 3;
const int doubled = width * 2;
shared int tile[doubled];

void main() {
  float sized[count];
  data[1] = sized.length();
  data[2] = steps[data[0]].range.y;
  data[3] = int(steps == steps && steps[0] != steps[data[0]]);
  data[4] = tile.length();
  data[5] = 0x10 + 05 + int(1e-1 * 2.0f);
}

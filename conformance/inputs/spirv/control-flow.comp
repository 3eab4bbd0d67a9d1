#version 460
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { int data[32]; };
struct Pair { int a; int b[2]; };
int calls = 0;

int find(int wanted) {
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 3; j++) {
      switch (data[i + j] & 7) {
        case 0: continue;
        case 1: if (wanted > 2) break;
        default: wanted++;
        case 5: if (wanted == j) return i;
        case 6: calls++; break;
        case 2: return -j;
      }
      if (wanted > 5) break;
    }
  }
  return wanted;
}

Pair swapped(Pair pair, inout int count) {
  if (count++ > 2) return pair;
  return Pair(pair.b[1], int[](pair.a, pair.b[count & 1]));
}

bool step(inout int i) {
  if (i > 6) return false;
  i += 2;
  return true;
}

void main() {
  if (gl_GlobalInvocationID != uvec3(0)) return;
  int count = data[9] & 3;
  Pair pair = Pair(find(data[0]), int[](data[1], find(3)));
  do {
    pair = swapped(pair, count);
    if (pair.a > 3) continue;
    data[16 + (count & 3)] += pair.b[0];
  } while (step(count) && data[count & 7] != 0);
  [[unroll]] for (int i = 0; i < 6; i++) {
    if (data[i] == 1) continue;
    if (data[i] == 4) break;
    data[20 + i] = pair.b[i & 1] + i;
  }
  [[dont_unroll, dependency_length(2)]] for (int i = 0; i < 1; i++) data[30] += calls;
  data[31] = (data[2] > 0 ? pair : Pair(1, int[](2, 3))).b[1];
}

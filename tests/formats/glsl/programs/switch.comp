// Cases fall through each other and through a default in the middle, and break and continue leave them.
// input: 0 0 0 0 0 0 0
// expect: 1234 234 34 4 5 34 3
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int data[]; };

int digits(int selector) {
  int result = 0;
  switch (selector) {
    case 0: result = 1;
    case 1: result = result * 10 + 2;
    default: int later = 3; result = result * 10 + later;
    case 3: later = 4; result = result * 10 + later; break;
    case 4: if (result == 0) return 5; else break;
  }
  return result;
}

void main() {
  for (int i = 0; i < 6; i++) data[i] = digits(i + data[6]);
  int count = 0;
  for (int i = 0; i < 5; i++) {
    switch (i) { case 1: case 3: continue; }
    count++;
  }
  data[6] = count;
}

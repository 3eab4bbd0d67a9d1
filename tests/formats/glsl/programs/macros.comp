// Macros are rescanned, pasted and kept from their own expansion, as in C.
// input: 2 0 0 0 0 0
// expect: 2 12 3 7 25 1
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { int data[]; };

#define JOIN(a, b) a ## b
#define EMPTY
#define CALL(f) f(3)
#define scale(x) (x * factor)
#define factor (factor + 2)
#if defined(JOIN) && (1 << 4) / 3 == 5 && !(0 && 1 / 0)
#  define CHOSEN 7
#elif garbage ((
#else
#  define CHOSEN 8
#endif

void main() {
  int JOIN(fac, tor_) = 0, sca\
le = 3;
#define first data[0]
#undef factor
  int factor = first;
#define factor (factor + 2)
  data[1] = CALL(scale);
  data[2] = scale EMPTY;
  data[JOIN(, 3)] = CHOSEN;
#line 25
  data[4] = __LINE__;
  JOIN(data, )[5] JOIN(+, =) 1;
}

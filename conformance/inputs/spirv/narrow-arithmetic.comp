#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_integer_dot_product : enable
layout(binding = 0) buffer Data { f16vec2 h; i8vec4 b; i16vec2 s; int64_t l; double d; uint u; ivec2 e; dvec2 v; };

void main() {
  h = h * float16_t(0.5) + f16vec2(-1.0, 2.0);
  u = packFloat2x16(h) + pack32(u8vec4(b + int8_t(-3)));
  switch (int(s.x)) { case -1: s >>= 2; break; case 5: s = -s; }
  l = (l << u) / -7l + int64_t(d) + packInt2x32(e);
  d = frexp(d, e.x) + modf(v.x, v.y) + packDouble2x32(uvec2(e));
  uint carry;
  u = uaddCarry(u, 9u, carry) + carry;
  imulExtended(e.x, e.y, e.x, e.y);
}

#version 460
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) buffer Data { f16vec4 halves; float16_t one; u8vec4 bytes; int16_t small; uint16_t other; vec4 wide; };

void main() {
  wide = vec4(halves) + float(halves.y) + vec4(uvec4(bytes));
  one = float16_t(1.5);
  halves.x = float16_t(wide.y);
  halves.z = one;
  if (wide.x > 0.0) small = int16_t(3);
  else small = int16_t(int(uint(other)));
  bytes.w = uint8_t(uint(bytes.x) + 1u);
  other = uint16_t(7u);
}

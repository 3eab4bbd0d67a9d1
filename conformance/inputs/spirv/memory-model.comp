#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_null_initializer : require
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int COUNT = 4;
layout(constant_id = 2) const bool FLIP = true;
layout(constant_id = 3) const float SCALE = 1.5;
const ivec2 PAIR = ivec2(COUNT, COUNT * 2);
struct Item { uint key; vec2 value; };
layout(binding = 0) devicecoherent buffer Data { uint flag; uint64_t wide; float sum; Item items[4]; volatile uint watched; };
layout(binding = 1, r32ui) uniform workgroupcoherent uimage2D counts;
shared uint tile[PAIR.y + (FLIP ? 1 : 2)];
shared uint zeroed = {};

void main() {
  tile[gl_LocalInvocationIndex] = flag + gl_WorkGroupSize.x + zeroed;
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
  while (atomicLoad(flag, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) == 0u) watched;
  Item item = items[tile[0]];
  items[1] = item;
  atomicStore(flag, uint(PAIR.yx.x), gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
  atomicMax(wide, uint64_t(COUNT));
  atomicAdd(sum, float[](SCALE, 2.0)[item.key]);
  uvec4 seen = imageLoad(counts, ivec2(1));
  imageStore(counts, ivec2(2), seen + imageAtomicCompSwap(counts, ivec2(0), 1u, 2u));
  imageAtomicStore(counts, ivec2(3), imageAtomicLoad(counts, ivec2(4), gl_ScopeDevice, 0, 0), gl_ScopeDevice, 0, 0);
}

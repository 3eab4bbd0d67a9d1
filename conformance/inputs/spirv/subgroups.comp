#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_NV_compute_shader_derivatives : require
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4, local_size_y = 4) in;
layout(derivative_group_quadsNV) in;
layout(binding = 0) buffer Data { vec4 f; ivec2 i; uint u; };
layout(binding = 1) uniform sampler2D map;

void main() {
  uvec4 mask = subgroupBallot(f.x > 0.0) & gl_SubgroupLtMask;
  u = subgroupBallotBitCount(mask) + subgroupBallotInclusiveBitCount(mask) + subgroupBallotExclusiveBitCount(mask);
  u += subgroupBallotFindLSB(mask) + subgroupBallotFindMSB(mask) + subgroupClusteredXor(u, 4u);
  bool all = subgroupAllEqual(f.y) && subgroupAllEqual(floatBitsToUint(f.z)) && subgroupInverseBallot(mask);
  if (subgroupElect() || subgroupOr(all) || subgroupBallotBitExtract(mask, u)) i = subgroupExclusiveMin(i);
  f = subgroupInclusiveMul(f) + subgroupQuadSwapDiagonal(f) + subgroupQuadBroadcast(f, 1u) + subgroupShuffleUp(f, u);
  i += subgroupBroadcast(i, 3u) + subgroupBroadcastFirst(i) + subgroupRotate(i, u) + subgroupClusteredRotate(i, u, 2u);
  subgroupBarrier();
  f += texture(map, f.xy) + dFdxFine(f);
  debugPrintfEXT("é %f %v2d", f.x, i);
}

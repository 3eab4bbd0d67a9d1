#version 460
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_demote_to_helper_invocation : require
layout(binding = 0) uniform texture2D maps[];
layout(binding = 1) uniform sampler plain;
layout(binding = 2) uniform samplerShadow comparing;
layout(binding = 3) uniform samplerCubeArrayShadow shadows;
layout(binding = 4) uniform isampler2DMS samples;
layout(binding = 5) uniform usamplerBuffer texels;
layout(binding = 6, rgba8) uniform imageCubeArray cubes;
layout(binding = 7) uniform sampler2D pair[2];
layout(binding = 8, input_attachment_index = 0) uniform subpassInput previous;
layout(location = 0) in vec4 uv;
layout(location = 1) flat in int which;
layout(location = 2) in vec2 spread[2];
layout(location = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 blend;
layout(depth_greater) out float gl_FragDepth;

vec4 look(texture2D map, sampler how, vec2 at) { return texture(sampler2D(map, how), at); }
vec4 lookBoth(sampler2D map, vec2 at) { return textureProjGradOffset(map, vec4(at, 0, 2), at, at.yx, ivec2(1, -1)); }

void main() {
  vec4 sparse;
  int code = sparseTextureClampARB(pair[0], uv.xy, 1.0, sparse, 0.5);
  color = sparseTexelsResidentARB(code) ? sparse : look(maps[1], plain, uv.zw);
  color += texture(nonuniformEXT(sampler2D(maps[which], plain)), uv.xy) + lookBoth(pair[1], uv.xy);
  color += textureGatherOffsets(pair[0], uv.xy, ivec2[](ivec2(0), ivec2(1), ivec2(-2, 3), ivec2(4)), 2);
  color += textureGatherOffset(sampler2DShadow(maps[0], comparing), uv.xy, uv.z, ivec2(which));
  color += texture(shadows, uv, 0.5) + textureProj(sampler2DShadow(maps[2], comparing), uv);
  color += texelFetch(samples, ivec2(uv), gl_SampleID) + texelFetch(texels, which) + texelFetch(maps[3], ivec2(1), 2);
  color.xy += textureQueryLod(shadows, uv.xyz) + textureSize(samples) + textureSamples(samples) + textureSize(texels);
  color.xyz += imageSize(cubes) + imageLoad(cubes, ivec3(uv)).xyz + subpassLoad(previous).xyz + textureQueryLevels(shadows);
  if (color.x < 0.0) demote;
  blend = vec4(interpolateAtOffset(spread[which], uv.xy), interpolateAtSample(uv.z, 1), helperInvocationEXT());
  gl_FragDepth = interpolateAtCentroid(uv).x;
}

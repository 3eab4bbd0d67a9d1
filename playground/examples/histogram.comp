#version 450
// Counts brightness in shared memory, then adds each group's counts once.

layout(local_size_x = 16, local_size_y = 16) in;

layout(binding = 0, rgba8) uniform readonly image2D picture;
layout(binding = 1) buffer Histogram { uint bins[256]; };

shared uint counts[256];

uint binOf(vec3 color) {
  return uint(255.0 * dot(color, vec3(0.2126, 0.7152, 0.0722)));
}

void main() {
  uint own = gl_LocalInvocationIndex;
  counts[own] = 0u;
  barrier();

  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (all(lessThan(at, imageSize(picture)))) {
    atomicAdd(counts[binOf(imageLoad(picture, at).rgb)], 1u);
  }
  barrier();

  if (counts[own] > 0u) atomicAdd(bins[own], counts[own]);
}

#version 300 es
// Samples mipmapped integer textures in every way, at every level, and far outside their edges.
precision highp float;
uniform highp usampler2D implicit, biased, chosen, graded, shifted;
uniform highp isampler2DArray layered;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
layout(location = 2) out vec4 third;

vec4 sampled(highp usampler2D map, vec2 at) {
  return vec4(texture(map, at));
}

void main() {
  // The step from pixel to pixel doubles every eight rows.
  float band = floor(gl_FragCoord.y / 8.0);
  vec2 at = (vec2(gl_FragCoord.x, mod(gl_FragCoord.y, 8.0)) - vec2(16.1, 4.1)) * exp2(band) / 8.0;
  first = sampled(implicit, at) + 4.0 * vec4(texture(biased, at, -1.0));
  second = vec4(textureLod(chosen, at, gl_FragCoord.x / 7.0 - 0.7));
  second += 4.0 * vec4(textureGrad(graded, at, vec2(0.0, exp2(2.0 - band) / 4.0), vec2(0.01, 0.0)));
  third = vec4(textureOffset(shifted, at, ivec2(3, -2))) + 4.0 * vec4(texture(layered, vec3(at, gl_FragCoord.x / 5.0 - 1.05)));
}

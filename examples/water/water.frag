#version 300 es
precision highp float;
#include "waves.glsl"

uniform float time;
in vec2 uv;
out vec4 color;

void main() {
  vec3 normal = normalize(vec3(-slopeAt(2.0 * uv / (1.6 - 0.6 * uv.y), time), 1.0));
  float light = max(dot(normal, normalize(vec3(0.2, 0.5, 1.0))), 0.0);
  vec3 water = mix(vec3(0.0, 0.1, 0.25), vec3(0.1, 0.55, 0.7), light * light);
  color = vec4(water + 0.6 * pow(light, 60.0), 1.0);
}

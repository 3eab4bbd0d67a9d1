#version 300 es
// A Shadertoy staple: polar coordinates, a folded pattern in a short loop, and glow.
precision highp float;
uniform vec2 resolution;
uniform float time;
out vec4 colour;

void main() {
  vec2 uv = (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
  float radius = length(uv) + 0.02;
  vec2 p = vec2(0.9549 * atan(uv.y, uv.x), 0.4 / radius + 0.3 * time);
  vec3 sum = vec3(0.0);
  for (int i = 0; i < 5; i++) {
    p = abs(fract(1.3 * p) - 0.5);
    float d = abs(sin(7.0 * length(p) * exp(-radius) + time)) + 0.05;
    sum += (0.5 + 0.5 * cos(vec3(0.0, 2.0, 4.0) + 3.0 * radius + float(i))) * 0.04 / d;
  }
  colour = vec4(1.0 - exp(-sum * smoothstep(0.05, 0.5, radius)), 1.0);
}

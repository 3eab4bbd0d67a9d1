#version 300 es
// A tiny loop body whose trip count differs widely between neighbours.
precision highp float;
uniform vec2 resolution;
uniform float time;
out vec4 colour;

void main() {
  vec2 c = vec2(-0.745, 0.186) + 0.04 * time * (2.0 * gl_FragCoord.xy - resolution) / resolution.y;
  vec2 z = vec2(0.0);
  float steps = 0.0;
  for (int i = 0; i < 128; i++) {
    z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
    if (dot(z, z) > 256.0) break;
    steps += 1.0;
  }
  float smoothed = steps - log2(log2(max(dot(z, z), 2.0))) + 4.0;
  colour = vec4(steps > 127.0 ? vec3(0.0) : 0.5 + 0.5 * cos(3.0 + 0.15 * smoothed + vec3(0.0, 0.6, 1.0)), 1.0);
}

#version 300 es
// Nested counted loops with small branches inside.
precision highp float;
uniform vec2 resolution;
uniform float time;
out vec4 colour;

vec2 scatter(vec2 cell) {
  vec2 p = mod(cell, 17.0);
  return mod(vec2(dot(p, vec2(37.0, 59.0)), dot(p * p, vec2(11.0, 23.0))), 31.0) / 31.0;
}

void main() {
  vec2 p = 9.0 * gl_FragCoord.xy / resolution.y;
  float nearest = 8.0;
  float second = 8.0;
  vec2 owner = vec2(0.0);
  for (int y = -1; y <= 1; y++) {
    for (int x = -1; x <= 1; x++) {
      vec2 cell = floor(p) + vec2(x, y);
      vec2 seed = scatter(cell);
      float d = distance(p, cell + 0.5 + 0.4 * sin(time + 6.2831 * seed));
      if (d < nearest) {
        second = nearest;
        nearest = d;
        owner = seed;
      } else if (d < second) {
        second = d;
      }
    }
  }
  colour = vec4(vec3(owner, 0.7) * (1.0 - 0.6 * nearest) * smoothstep(0.0, 0.08, second - nearest), 1.0);
}

#version 300 es
// A volume marched through three octaves of noise, with work that only some steps do.
precision highp float;
uniform vec2 resolution;
uniform float time;
out vec4 colour;

float lattice(vec3 p) {
  p = mod(p, 19.0);
  return mod(dot(p, p.yzx * 7.0 + vec3(13.0, 29.0, 41.0)), 37.0) / 37.0;
}

float noise(vec3 p) {
  vec3 cell = floor(p);
  vec3 f = smoothstep(0.0, 1.0, fract(p));
  const vec2 o = vec2(0.0, 1.0);
  vec4 near = vec4(lattice(cell), lattice(cell + o.yxx), lattice(cell + o.xyx), lattice(cell + o.yyx));
  vec4 far = vec4(lattice(cell + o.xxy), lattice(cell + o.yxy), lattice(cell + o.xyy), lattice(cell + o.yyy));
  vec4 deep = mix(near, far, f.z);
  return mix(mix(deep.x, deep.y, f.x), mix(deep.z, deep.w, f.x), f.y);
}

float density(vec3 p) {
  return 1.1 * noise(p) + 0.5 * noise(2.0 * p) + 0.25 * noise(4.0 * p) - 0.9 - 0.6 * p.y;
}

void main() {
  vec3 direction = normalize(vec3((2.0 * gl_FragCoord.xy - resolution) / resolution.y - vec2(0.0, 0.3), 1.5));
  vec4 sum = vec4(0.0);
  for (float t = 0.5; t < 6.0 && sum.a < 0.98; t += 0.35) {
    vec3 p = vec3(0.3, 0.8, time) + t * direction;
    if (p.y > 1.6) continue;
    float here = density(p);
    if (here > 0.0) {
      float light = clamp(2.0 * (here - density(p + vec3(0.2, 0.2, 0.0))), 0.0, 1.0);
      float alpha = 1.0 - exp(-2.5 * here);
      sum += (1.0 - sum.a) * alpha * vec4(vec3(0.45, 0.5, 0.6) + vec3(0.6, 0.45, 0.3) * light, 1.0);
    }
  }
  colour = vec4(sum.rgb + (1.0 - sum.a) * (vec3(0.5, 0.65, 0.9) - 0.3 * direction.y), 1.0);
}

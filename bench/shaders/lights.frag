#version 300 es
// Physically based shading of a grid of spheres under a table of lights, with an early return and derivatives.
precision highp float;
uniform vec2 resolution;
uniform float time;
out vec4 colour;

const vec3 LIGHTS[4] = vec3[](vec3(3, 3, 4), vec3(-3, 2, 3), vec3(0, -4, 2), vec3(1, 0, 6));
const vec3 TINTS[4] = vec3[](vec3(20, 16, 12), vec3(6, 9, 18), vec3(9, 3, 3), vec3(8, 8, 8));

vec3 reflected(vec3 normal, vec3 toLight, vec3 albedo, float roughness) {
  vec3 halfway = normalize(toLight + vec3(0.0, 0.0, 1.0));
  float lit = max(dot(normal, toLight), 0.0);
  float a2 = pow(roughness, 4.0);
  float facing = max(dot(normal, halfway), 0.0);
  float spread = facing * facing * (a2 - 1.0) + 1.0;
  float k = (roughness + 1.0) * (roughness + 1.0) / 8.0;
  float visible = 0.25 / ((lit * (1.0 - k) + k) * (normal.z * (1.0 - k) + k));
  vec3 fresnel = 0.04 + 0.96 * vec3(pow(clamp(1.0 - halfway.z, 0.0, 1.0), 5.0));
  return ((1.0 - fresnel) * albedo / 3.14159 + fresnel * visible * a2 / (3.14159 * spread * spread)) * lit;
}

void main() {
  vec2 grid = 5.0 * gl_FragCoord.xy / resolution;
  vec2 local = 2.2 * (fract(grid) - 0.5);
  float radius = length(local);
  float edge = smoothstep(1.0, 1.0 - 2.2 * fwidth(grid.x), radius);
  vec3 background = vec3(0.1 + 0.03 * atan(grid.y - 2.5, grid.x - 2.5));
  if (radius >= 1.0) {
    colour = vec4(background, 1.0);
    return;
  }
  vec3 normal = vec3(local, sqrt(1.0 - radius * radius));
  vec3 sum = vec3(0.01);
  for (int i = 0; i < 4; i++) {
    vec3 toLight = LIGHTS[i] + vec3(sin(time), 0.0, 0.0) - vec3(grid - 2.5, 0.5 * normal.z);
    vec3 albedo = vec3(0.9, 0.2 + 0.15 * floor(grid.y), 0.2);
    sum += TINTS[i] * reflected(normal, normalize(toLight), albedo, 0.2 + 0.18 * floor(grid.x)) / dot(toLight, toLight);
  }
  colour = vec4(mix(background, pow(sum / (sum + 1.0), vec3(1.0 / 2.2)), edge), 1.0);
}

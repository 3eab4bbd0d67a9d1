// A ray-marched ring over a chequered floor, in Shadertoy's style.
#define TURN(a) mat2(cos(a + vec4(0, -1.571, 1.571, 0)))

float scene(vec3 p) {
  vec3 q = p - vec3(0, .3, 3);
  q.yz *= TURN(iTime);
  return min(length(vec2(length(q.xz) - .8, q.y)) - .25, p.y + 1.);
}

vec3 normalAt(vec3 p) {
  vec2 e = vec2(.01, 0);
  return normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
}

void mainImage(out vec4 color, in vec2 at) {
  vec2 uv = (2. * at - iResolution.xy) / iResolution.y;
  vec3 ray = normalize(vec3(uv, 1.5));
  float travelled = 0.;
  for (int i = 0; i < 48 && travelled < 12.; i++) travelled += scene(ray * travelled);
  vec3 p = ray * travelled;
  float tiles = smoothstep(-.3, .3, sin(p.x * 3.) * sin(p.z * 3.));
  vec3 lit = mix(vec3(.9, .4, .2), vec3(.2, .5, .9), tiles) * (.2 + max(0., dot(normalAt(p), vec3(.5, .7, -.5))));
  vec3 sky = vec3(.5, .7, .4 + 12. * dFdy(uv.y)) - .3 * uv.y;
  color = vec4(mix(lit, sky, smoothstep(4., 10., travelled)), 1);
}

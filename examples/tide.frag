// Glazed beads over still water at dusk, in Shadertoy's style.
//   nir render examples/tide.frag -o tide.png --size 720x360 --uniform time=2

const vec3 SUN = normalize(vec3(0.44, 0.11, 1.0));
const int BEADS = 9;

// The centre and the radius of a bead. They wind away from the eye.
vec4 bead(int index) {
  float along = float(index);
  float radius = 0.62 + 0.28 * cos(1.9 * along);
  float height = radius + 0.22 + 0.16 * sin(iTime + 1.3 * along);
  return vec4(2.6 * sin(0.85 * along - 1.0) - 0.25 * along, height, 1.35 * along, radius);
}

vec3 sky(vec3 ray) {
  float up = max(ray.y, 0.0);
  float toSun = max(dot(ray, SUN), 0.0);
  vec3 color = mix(vec3(1.0, 0.42, 0.2), vec3(0.03, 0.09, 0.28), pow(min(2.2 * up, 1.0), 0.45));
  vec2 overhead = ray.xz / (up + 0.12);
  float streaks = sin(2.1 * overhead.y + 1.4 * sin(0.6 * overhead.x)) * sin(0.5 * overhead.x + 0.9 * overhead.y);
  color += vec3(0.5, 0.16, 0.14) * smoothstep(0.2, 1.0, streaks) * smoothstep(0.0, 0.12, up) * exp(-3.0 * up);
  return color + vec3(1.0, 0.6, 0.25) * (0.5 * pow(toSun, 24.0) + 6.0 * smoothstep(0.9993, 0.9996, toSun));
}

vec3 waterNormal(vec3 at, float distance) {
  vec2 slope = vec2(0.0);
  for (int wave = 0; wave < 6; wave++) {
    float order = float(wave);
    vec2 heading = vec2(sin(2.4 * order), cos(2.4 * order));
    slope += heading * cos(dot(heading, at.xz) * (2.0 + 1.7 * order) + iTime * (1.0 + 0.3 * order));
  }
  slope *= 0.016 / (1.0 + 0.004 * distance * distance);
  return normalize(vec3(slope.x, 1.0, slope.y));
}

vec3 trace(vec3 origin, vec3 ray) {
  vec3 color = vec3(0.0), share = vec3(1.0);
  for (int bounce = 0; bounce < 4; bounce++) {
    float nearest = ray.y < 0.0 ? -origin.y / ray.y : 1e4;
    int found = -1;
    for (int index = 0; index < BEADS; index++) {
      vec4 ball = bead(index);
      vec3 toCentre = ball.xyz - origin;
      float middle = dot(toCentre, ray);
      float inside = ball.w * ball.w + middle * middle - dot(toCentre, toCentre);
      float distance = middle - sqrt(max(inside, 0.0));
      if (inside > 0.0 && distance > 0.0 && distance < nearest) {
        nearest = distance;
        found = index;
      }
    }
    if (nearest >= 1e4) break;

    origin += nearest * ray;
    vec3 normal = found < 0 ? waterNormal(origin, nearest) : normalize(origin - bead(found).xyz);
    vec3 glaze = found < 0 ? vec3(0.0, 0.03, 0.06) : 0.5 + 0.48 * cos(0.8 * float(found) + vec3(3.2, 1.2, 0.4));
    float mirror = mix(found < 0 ? 0.12 : 0.2, 1.0, pow(1.0 - max(dot(-ray, normal), 0.0), 4.0));
    vec3 light = vec3(0.2, 0.24, 0.36) * (0.9 + 0.8 * normal.y) + vec3(1.6, 0.9, 0.5) * max(dot(normal, SUN), 0.0);
    color += share * (1.0 - mirror) * glaze * glaze * light;
    share *= mirror;
    origin += 1e-3 * normal;
    ray = reflect(ray, normal);
  }
  return color + share * sky(ray);
}

void mainImage(out vec4 color, in vec2 pixel) {
  vec3 sum = vec3(0.0);
  for (int corner = 0; corner < 4; corner++) {
    vec2 place = pixel + 0.5 * vec2(corner & 1, corner >> 1) - 0.25;
    vec2 view = (2.0 * place - iResolution.xy) / iResolution.y;
    vec3 light = trace(vec3(-0.4, 1.1, -6.4), normalize(vec3(view.x, view.y - 0.12, 3.4)));
    sum += 1.0 - exp(-1.7 * light);
  }
  color = vec4(pow(sum / 4.0, vec3(1.0 / 2.0)), 1.0);
}

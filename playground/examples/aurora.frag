// Northern lights over a lake, in Shadertoy's style.
// Point at a line to see what becomes of it.

float wave(float x) {
  return 0.6 * sin(x) + 0.3 * sin(2.3 * x + 1.7) + 0.1 * sin(5.9 * x);
}

vec3 sky(vec2 p) {
  vec3 color = mix(vec3(0.02, 0.06, 0.13), vec3(0.0, 0.01, 0.04), p.y);
  for (int curtain = 0; curtain < 5; curtain++) {
    float n = float(curtain);
    float drift = p.x * (1.6 + 0.5 * n) + 2.1 * n + 0.25 * iTime;
    float above = p.y - (0.2 + 0.07 * n + 0.11 * wave(drift));
    if (above < -0.05) continue;

    float rays = 0.75 + 0.25 * wave(19.0 * drift + 3.0 * wave(drift));
    float glow = smoothstep(-0.05, 0.03, above) * exp(-9.0 * above);
    vec3 tint = mix(vec3(0.05, 1.0, 0.45), vec3(0.8, 0.15, 1.0),
                    clamp(3.0 * above + 0.12 * n, 0.0, 1.0));
    color += tint * glow * rays * (0.4 + 0.3 * sin(0.7 * drift + n));
  }
  return color;
}

void mainImage(out vec4 color, in vec2 pixel) {
  vec2 p = pixel / iResolution.y - vec2(0.9, 0.27);
  bool isWater = p.y < 0.0;
  if (isWater) {
    p.x += 0.05 * p.y * sin(9.0 / (0.08 - p.y) + iTime);
    p.y *= -1.5;
  }

  float ridge = 0.09 + 0.05 * wave(4.0 * p.x) + 0.008 * wave(31.0 * p.x);
  float clear = mix(0.06, 1.0, smoothstep(0.0, 0.006, p.y - ridge));
  vec3 light = sky(p) * clear * (isWater ? 0.45 : 1.0);
  color = vec4(pow(1.0 - exp(-1.8 * light), vec3(0.7)), 1.0);
}

// The slope of a sum of waves, each shorter than the last and turned from it.
vec2 slopeAt(vec2 point, float seconds) {
  vec2 slope = vec2(0.0);
  vec2 direction = vec2(1.0, 0.0);
  float frequency = 3.0;
  for (int wave = 0; wave < 8; wave++) {
    slope += 0.1 * direction * cos(frequency * dot(direction, point) + sqrt(frequency) * seconds);
    direction = mat2(-0.74, 0.68, -0.68, -0.74) * direction;
    frequency *= 1.3;
  }
  return slope;
}

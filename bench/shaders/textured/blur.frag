#version 300 es
// Thirteen look-ups on a spiral round a point that a first look-up displaces.
precision highp float;
uniform vec2 resolution;
uniform float time;
uniform sampler2D image;
out vec4 colour;

void main() {
  vec2 uv = mat2(0.9, 0.3, -0.3, 0.9) * gl_FragCoord.xy / resolution * time;
  uv += 0.02 * texture(image, 0.5 * uv).xy;
  vec4 sum = vec4(0.0);
  vec2 arm = vec2(0.002, 0.0);
  for (int i = 0; i < 12; i++) {
    sum += texture(image, uv + arm);
    arm = mat2(-0.85, 0.78, -0.78, -0.85) * arm;
  }
  colour = sum / 12.0;
}

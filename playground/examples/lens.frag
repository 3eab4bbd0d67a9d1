// A lens that splits colours, in WebGL 1's GLSL. Drag on the picture.
precision highp float;

uniform sampler2D image;
uniform vec2 resolution;
uniform vec2 mouse;
uniform float time;
varying vec2 uv;

const float RADIUS = 0.36;

void main() {
  vec2 aspect = vec2(resolution.x / resolution.y, 1.0);
  vec2 idle = vec2(0.5 + 0.2 * sin(0.6 * time), 0.55);
  vec2 centre = mouse.x > 0.0 ? mouse / resolution : idle;
  vec2 offset = (uv - centre) * aspect;
  float reach = length(offset) / RADIUS;
  float depth = sqrt(max(1.0 - reach * reach, 0.0));

  vec3 color;
  for (int channel = 0; channel < 3; channel++) {
    float bend = depth * (0.5 + 0.03 * float(channel));
    vec4 texel = texture2D(image, uv * aspect - bend * offset);
    color[channel] = texel[channel];
  }
  float outside = smoothstep(0.98, 1.0, reach);
  float shade = mix(0.55 + 0.6 * depth, 0.4, outside);
  gl_FragColor = vec4(color * shade, 1.0);
}

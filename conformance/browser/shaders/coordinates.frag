#version 300 es
// Shows all that depends on the coordinate system, over what the pass before drew.
precision highp float;
uniform sampler2D iChannel0;
in vec2 uv;
out vec4 color;

void main() {
  float rises = step(0.0, dFdy(uv.y));
  vec3 own = vec3(gl_FragCoord.y / 96.0, gl_FragCoord.z, 0.3 * rises + (gl_FrontFacing ? 0.6 : 0.1));
  color = vec4(mix(own, texture(iChannel0, uv * 0.9).rgb, 0.5), 1.0);
}

#version 450
#include "lighting.glsl"
layout(location = 0) in vec3 surfaceNormal;
layout(location = 0) out vec4 color;

void main() {
  color = vec4(vec3(diffuse(surfaceNormal)), 1.0);
#ifdef FOG
  color.rgb = mix(color.rgb, vec3(0.7), gl_FragCoord.z);
#endif
}

#version 450
layout(binding = 0) uniform Camera { mat4 viewProjection; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 surfaceNormal;

void main() {
  surfaceNormal = normal;
  gl_Position = viewProjection * vec4(position, 1.0);
}

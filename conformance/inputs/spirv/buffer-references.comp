#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(buffer_reference) buffer Node;
struct Payload { vec3 position; float weights[3]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Node { Node next; Payload payload; uint count; uint items[2]; };
layout(push_constant) uniform Push { Node head; uvec2 raw; uint64_t address; } push;
layout(binding = 0) buffer Out { Payload last; Node found; float total; };

Node advance(Node node, int steps) {
  for (int i = 0; i < steps; i++) node = node.next;
  return node;
}

void main() {
  Node node = push.head.count > 2u ? advance(push.head, 2) : Node(push.raw);
  while (uint64_t(node) != 0ul) {
    total += node.payload.position.y + node.payload.weights[node.count];
    atomicAdd(node.items[1], 1u);
    node.payload.position.xz = vec2(1);
    last = node.payload;
    node = node.next;
  }
  found = Node(push.address) + 2;
}

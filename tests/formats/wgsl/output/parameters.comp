// Pointers to parts, to the same variable twice and to globals, parameters that are assigned to, and names that WGSL keeps.
// input: 1 2 3 4
// expect: 108 3 11 6
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { uint data[4]; };
struct loop { uvec2 ref; uint array[2]; };
uint storage = 5u;

void var(inout uint let, inout uint fn) {
  if (let > 100u) return;
  let += fn;
  fn *= let + storage;
}

uint select(loop self) {
  if (self.ref.x == 0u) return 0u;
  self.array[0] += 7u;
  return self.array[0] + self.array[1];
}

void main() {
  loop vec4f = loop(uvec2(data[0], data[1]), uint[](data[2], data[3]));
  var(vec4f.ref.y, vec4f.array[data[0]]);
  var(storage, vec4f.ref.x);
  data[0] = select(vec4f) + select(vec4f);
  data[1] = vec4f.array[0];
  data[2] = vec4f.ref.x;
  data[3] = storage;
}

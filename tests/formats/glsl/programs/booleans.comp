// A bool in a buffer is a word, of which any but 0 is true; std140 pads the array.
// input: 5 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
// expect: 5 0 0 0 1 0 0 0 0 0 0 0 1 1 0 0
#version 450
layout(local_size_x = 1) in;
struct Flags { bool on[2]; };
layout(std140, binding = 0) buffer Data { bool first; Flags flags; bvec2 last; };

void main() {
  Flags copy = flags;
  copy.on[0] = first;
  flags = copy;
  last = bvec2(first, flags == copy);
}

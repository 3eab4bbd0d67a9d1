// A Julia set whose constant walks round the main cardioid.

@group(0) @binding(0) var<uniform> resolution: vec2f;
@group(0) @binding(1) var<uniform> time: f32;

override steps = 96;

fn square(z: vec2f) -> vec2f {
  return vec2f(z.x * z.x - z.y * z.y, 2 * z.x * z.y);
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  let corner = vec2f(f32(index & 1), f32(index >> 1));
  return vec4f(4 * corner - 1, 0, 1);
}

@fragment
fn paint(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  let angle = 2.5 + 0.1 * time;
  let turn = vec2f(cos(angle), sin(angle));
  let c = 0.52 * turn - 0.26 * square(turn);

  var z = (2 * pixel.xy - resolution) / resolution.y;
  for (var i = 0; i < steps; i++) {
    z = square(z) + c;
    if dot(z, z) > 256 {
      let escape = sqrt(max(f32(i) + 4 - log2(log2(dot(z, z))), 0));
      let color = 0.5 + 0.5 * cos(0.75 * escape + vec3f(2.2, 2.7, 3.5));
      return vec4f(color * min(0.3 * escape, 1), 1);
    }
  }
  return vec4f(0.02, 0.02, 0.06, 1);
}

/** What is the SIMD engine's own: its memory, its short cuts, and shaders at the limits of size. */
import { expect, test } from 'vitest';
import { dispatch, draw, Renderer } from '../../../src/run/index.ts';
import { compute, picture } from '../support.ts';

const onBoth = (run) => ['interpreter', 'simd'].map(run);

function glsl(body, data, declarations = '', options = {}) {
  const source = `#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(local_size_x = 6) in;
    layout(binding = 0) buffer Data { uint data[]; };
    ${declarations}
    void main() { uint i = gl_GlobalInvocationID.x; ${body} }`;
  const words = Uint32Array.from(data);
  dispatch(source, { from: 'glsl', ...options, resources: { '0.0': words, ...options.resources } });
  return [...words];
}

test('the edges of an odd-sized picture are painted, whatever kernel has the colour', () => {
  const fragment = '@fragment fn main() -> @location(0) vec4f { return vec4(1, 0.2, 0.4, 0.6); }';
  const { data } = draw({ fragment }, { from: 'wgsl', width: 3, height: 3 });
  expect([...data]).toEqual(new Array(9).fill([255, 51, 102, 153]).flat());
});

test.each([0.01, 0.3, 7])('work that neighbours share changes no pixel, at %d cells a pixel', (scale) => {
  const fragment = `#version 300 es
    precision highp float; uniform float scale; out vec4 colour;
    float hash(vec2 cell) {
      uint h = uint(int(cell.x)) * 7919u + uint(int(cell.y));
      for (int i = 0; i < 3; i++) h = (h ^ (h >> 13)) * 0x85ebca6bu;
      return float(h >> 24);
    }
    float noise(vec2 p) {
      vec2 cell = floor(p), f = fract(p);
      return (hash(cell) + f.x * hash(cell + vec2(1, 0))) * (hash(cell + vec2(0, 1)) + f.y * hash(cell + 1.0)) / 1e5;
    }
    void main() {
      vec2 p = scale * gl_FragCoord.xy;
      float warp = noise(p), sum = noise(p + warp);
      for (float i = 0.0; i < 3.0 * warp; i++) sum += noise(p * i);
      colour = vec4(warp, sum, p.x > p.y ? noise(p.yx) : 0.0, hash(floor(p)));
    }`;
  const options = { from: 'glsl', width: 21, height: 6, formats: ['rgba32f'], resources: { scale } };
  const [expected, actual] = onBoth((engine) => draw({ fragment }, { ...options, engine }).data);
  expect(actual).toEqual(expected);
});

test('one shader both paints and blends, as each draw needs', () => {
  const fragment = '@fragment fn main() -> @location(0) vec4f { return vec4(0.2, 0, 0.4, 1); }';
  const renderer = new Renderer({ fragment }, { from: 'wgsl', width: 1, height: 1 });
  const add = { srcFactor: 'one', dstFactor: 'one' };
  const reds = [undefined, { color: add, alpha: add }, undefined].map((blend) => {
    renderer.draw({ blend });
    return renderer.pixels().data[0];
  });
  expect(reds).toEqual([51, 102, 51]);
});

test('discarded pixels keep what they had', () => {
  const fragment = `@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
    if at.x > at.y { discard; } return vec4(1); }`;
  const { data } = draw({ fragment }, { from: 'wgsl', width: 3, height: 3 });
  expect(picture({ width: 3, height: 3, at: (x, y) => [data[4 * (3 * y + x)] / 255] })).toEqual(['1..', '11.', '111']);
});

test('out of bounds a load gives 0 and a store does nothing, and no neighbour is touched', () => {
  const body = `uint a[3] = uint[](1u, 2u, 3u), b[3] = uint[](4u, 5u, 6u);
    a[i] = 9u; b[data[0]] += 10u; data[i + 6u] = b[i] + data[i + 0x40000001u];`;
  expect(glsl(body, [0, 7, 7, 7, 7, 7, 1, 1, 1, 1]).slice(6)).toEqual([14, 5, 6, 0]);
});

test('lanes that lie in a row may straddle either end of a buffer', () => {
  const source = `#version 450
    layout(local_size_x = 4, local_size_y = 2) in;
    layout(binding = 0) buffer Data { uint data[]; };
    layout(binding = 1) buffer Given { uint given[]; };
    void main() {
      uvec2 id = gl_GlobalInvocationID.xy;
      if (id.x != 1u) data[8u * id.y + id.x - 1u] = given[id.x - 2u] + given[id.x + 3u] + 100u * given[id.y];
    }`;
  const data = new Uint32Array(13).fill(9);
  dispatch(source, { from: 'glsl', workgroups: 2, resources: { data, given: Uint32Array.of(1, 2, 3, 4, 5) } });
  expect([...data]).toEqual([9, 101, 102, 103, 104, 105, 100, 204, 9, 201, 202, 203, 204]);
});

test('narrow and wide scalars move through private, shared and buffer memory', () => {
  const declarations = `shared uint16_t halves[6]; const uint8_t bytes[3] = uint8_t[](uint8_t(1), uint8_t(200), uint8_t(7));
    layout(binding = 1) buffer Wide { u64vec2 pairs[]; };`;
  const body = `int8_t own[5]; double sums[2] = double[](0.5, 1.5);
    for (uint k = 0u; k < 5u; k++) own[(k + i) % 5u] = int8_t(k - i);
    halves[i] = uint16_t(1000u * i + bytes[i % 3u]); barrier();
    sums[i & 1u] *= double(own[i % 5u]);
    pairs[i] = pairs[i].yx << 31;
    data[i] = uint(halves[5u - i]) + uint(int(4.0 * (sums[0] + sums[1]))) + uint(pairs[i].x >> 30);`;
  const [expected, actual] = onBoth((engine) => {
    const wide = Uint32Array.from({ length: 24 }, (_, i) => i * i);
    return [glsl(body, new Array(6).fill(0), declarations, { engine, resources: { '0.1': wide } }), wide];
  });
  expect(actual).toEqual(expected);
});

test('atomics that WebAssembly lacks work too', () => {
  const body = 'atomicMax(data[0], 3u * i); atomicMin(data[1], 9u - i); atomicCompSwap(data[2], i, i + 1u);';
  expect(glsl(body, [4, 8, 0])).toEqual([15, 4, 6]);
});

test('small workgroups that run together keep their ids, and shared memory starts as zero in each', () => {
  const ids = compute('data[id.x + 6 * id.y] = 10 * id.y + id.x;', new Uint32Array(1800), {
    size: 3,
    workgroups: [2, 300],
  });
  expect(ids).toEqual(Array.from({ length: 1800 }, (_, i) => 10 * Math.floor(i / 6) + (i % 6)));
  const declarations = 'var<workgroup> seen: u32;';
  const seen = compute('seen += 1; data[id.x] = seen;', new Uint32Array(3), { declarations, workgroups: 3 });
  expect(seen).toEqual([1, 1, 1]);
});

test('a uniform loop that no lane enters does not run', () => {
  const body = 'if (data[i] > 0u) { for (uint k = 0u; k != data[6]; k += 2u) data[i]++; }';
  expect(glsl(body, [0, 0, 0, 0, 0, 0, 1], '', { maxSteps: 100 })).toEqual([0, 0, 0, 0, 0, 0, 1]);
});

test('in a chain of minima and maxima a NaN gives way, unless all are NaN', () => {
  const body = `let at = 4 * id.x; let least = min(min(data[at], data[at + 1]), min(data[at + 2], data[at + 3]));
    data[at + 1] = max(least, data[at + 3]); data[at] = least;`;
  const values = [3, Number.NaN, -Infinity, Infinity];
  const data = Float32Array.from({ length: 1024 }, (_, i) => values[(i >> (2 + 2 * (i & 3))) & 3]);
  const [expected, actual] = onBoth((engine) => compute(body, data.slice(), { engine, size: 64, workgroups: 4 }));
  expect(actual).toEqual(expected);
});

test('a bit field is divided by a constant exactly', () => {
  for (const divisor of [3, 255, 1023, 100.5]) {
    const body = `data[id.x] = f32(id.x & 1023) / ${divisor};`;
    const quotients = compute(body, new Float32Array(1024), { size: 64, workgroups: 16 });
    expect(quotients).toEqual(quotients.map((_, i) => Math.fround(i / divisor)));
  }
});

test('each lane samples the texture that it chooses from an array', () => {
  const texel = (red) => ({ width: 1, data: Uint8Array.of(red, 0, 0, 0) });
  const body = 'data[i] = uint(255.0 * textureLod(maps[(i + data[i]) % 3u], vec2(0.5), 0.0).r + 0.5);';
  const resources = { maps: [10, 20, 30].map(texel) };
  const reds = glsl(body, [0, 0, 0, 1, 1, 2], 'layout(binding = 1) uniform sampler2D maps[3];', { resources });
  expect(reds).toEqual([10, 20, 30, 20, 30, 20]);
});

test('a long sum and a chain of 2,000 arms compile', () => {
  const sum = Array.from({ length: 3000 }, (_, k) => `(i ^ ${k}u)`).join(' + ');
  expect(glsl(`data[i] = ${sum};`, [0, 0], '', { optimize: false })).toEqual([4_498_500, 4_498_500]);
  const chain = Array.from({ length: 2000 }, (_, k) => `if (x == ${k}u) data[i] = ${3 * k}u;`).join(' else ');
  expect(glsl(`uint x = data[i]; ${chain}`, [1, 1999, 700, 5000], '', { optimize: false })).toEqual([
    3, 5997, 2100, 5000,
  ]);
});

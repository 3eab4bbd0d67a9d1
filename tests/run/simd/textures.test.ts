/** Sampling in generated code, with its short cuts, against sampling in doubles: over kinds of texture, sampler states and look-ups. */
import { expect, test } from 'vitest';
import { draw } from '../../../src/run/index.ts';
import { SeededSource } from '../../../src/run/seeded/source.ts';

const LOOKUPS = {
  texture_1d: ['textureSample(t, s, p.x)'],
  texture_2d: [
    'textureSample(t, s, p.xy)',
    'textureSampleBias(t, s, p.xy, p.z, vec2(1, -2))',
    'textureSampleLevel(t, s, p.xy, 2 * p.z)',
    'textureSampleGrad(t, s, p.xy, 0.2 * p.yz, 0.1 * p.zx)',
    'textureGather(2, t, s, p.xy)',
    'textureLoad(t, vec2u(abs(p.xy)), u32(abs(p.z)) % 2)',
  ],
  texture_2d_array: ['textureSample(t, s, p.xy, i32(3 * p.z))'],
  texture_3d: ['textureSample(t, s, p)'],
  texture_cube: ['textureSample(t, s, p)', 'textureSampleLevel(t, s, p, 1.5)', 'textureGather(1, t, s, p)'],
  texture_cube_array: ['textureSampleLevel(t, s, p, i32(p.x > 0), 0)'],
  texture_depth_2d: ['vec4(textureSampleCompare(t, s, p.xy, 0.5))', 'textureGatherCompare(t, s, p.xy, 0.4)'],
  texture_depth_cube: ['vec4(textureSampleCompareLevel(t, s, p, 0.5))'],
};

const WRAPS = ['repeat', 'mirror-repeat', 'clamp-to-edge', 'clamp-to-border'];
const FILTERS = ['linear', 'linear', 'nearest'];

function resources(kind, seed) {
  const source = new SeededSource(seed);
  const width = [8, 6, 5][seed % 3];
  const height = kind.includes('cube') ? width : kind.endsWith('1d') ? 1 : source.choice('height', [4, 7]);
  const depth = kind.includes('cube') ? (kind.endsWith('array') ? 12 : 6) : /3d|array/.test(kind) ? 3 : 1;
  const bytes = Uint8Array.from({ length: 4 * width * height * depth }, (_, i) => 256 * source.fraction('texel', i));
  const sampler = {
    wrap: [0, 1, 2].map((axis) => WRAPS[(seed + axis * (seed >> 2)) % 4]),
    magFilter: source.choice('mag', FILTERS),
    minFilter: source.choice('min', FILTERS),
    mipFilter: source.choice('mip', [...FILTERS, 'none']),
    compare: source.choice('compare', ['less', 'greater-equal']),
    border: [0.25, 0.5, 0.75, 1],
    lodBias: source.choice('bias', [0, -0.6]),
  };
  return {
    t: { width, height, depth, data: bytes, format: seed % 2 ? 'rgba32f' : 'rgba8', mipmaps: true },
    s: sampler,
  };
}

const cases = Object.entries(LOOKUPS).flatMap(([kind, calls]) => calls.map((call) => [kind, call]));

test.each(cases)('%s: %s', (kind, call) => {
  const isDepth = kind.includes('depth');
  const fragment = `
    @group(0) @binding(0) var t: ${kind}${isDepth ? '' : '<f32>'};
    @group(0) @binding(1) var s: sampler${isDepth ? '_comparison' : ''};
    @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
      let q = at.xy - vec2(5.13, 3.71);
      let p = vec3(0.043 * q.x * abs(q.x), 0.071 * q.y * abs(q.y) + 0.03 * q.x, 0.13 * q.x - 0.19 * q.y);
      return ${call};
    }`;
  for (let seed = 0; seed < 6; seed++) {
    const options = {
      from: 'wgsl',
      width: 12,
      height: 8,
      formats: ['rgba32f'],
      resources: resources(kind, seed + call.length),
    };
    const [expected, actual] = ['interpreter', 'simd'].map((engine) => draw({ fragment }, { ...options, engine }).data);
    expect(new Set(expected).size).toBeGreaterThan(1);
    expect(Math.max(...expected.map((channel, i) => Math.abs(channel - actual[i]))), `seed ${seed}`).toBeLessThan(3e-4);
  }
});

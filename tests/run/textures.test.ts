import { describe, expect, test } from 'vitest';
import { compute, drawn, ENGINES, rounded } from './support.ts';

const ramp = (count) => Float32Array.from({ length: count }, (_, i) => i);
const MIPMAPPED = { width: 4, height: 4, data: new Array(16).fill(10), mipmaps: [[20, 20, 20, 20], [40]] };

describe.each(ENGINES)('on the %s engine', (engine) => {
  /** The values of WGSL expressions on the texture `t` and the sampler `s`. */
  const values = (type, t, s, ...expressions) => {
    const sampler = type.includes('depth') ? 'sampler_comparison' : 'sampler';
    const declarations = `@group(0) @binding(1) var t: ${type}; @group(0) @binding(2) var s: ${sampler};`;
    const body = expressions.map((expression, i) => `data[${i}] = f32(${expression});`).join('\n');
    return rounded(compute(body, new Float32Array(expressions.length), { engine, declarations, resources: { t, s } }));
  };
  const at = (coordinates, level = 0) => `textureSampleLevel(t, s, ${coordinates}, ${level}).x`;

  test.each([
    ['repeat', [3, 0, 1]],
    ['mirror-repeat', [0, 3, 2]],
    ['clamp-to-edge', [0, 3, 3]],
    ['clamp-to-border', [9, 9, 9]],
  ])('wraps by %s', (wrap, expected) => {
    const sampler = { filter: 'nearest', wrap, border: [9, 9, 9, 9] };
    const places = [-0.1, 1.1, 1.3].map((s) => at(`vec2f(${s}, 0.5)`));
    expect(values('texture_2d<f32>', { width: 4, data: ramp(4) }, sampler, ...places)).toEqual(expected);
  });

  test('filters in two and in three dimensions, but not between layers', () => {
    const block = { width: 2, height: 2, depth: 2, data: ramp(8) };
    expect(values('texture_3d<f32>', block, {}, at('vec3f(0.5)'), at('vec3f(0.375, 0.25, 0.75)'))).toEqual([3.5, 4.25]);
    expect(values('texture_2d_array<f32>', block, {}, at('vec2f(0.5), 1'), at('vec2f(0.5), 7'))).toEqual([5.5, 5.5]);
  });

  test('chooses and mixes levels', () => {
    const byGradient = 'textureSampleGrad(t, s, vec2f(0), vec2f(0.1, 0), vec2f(0.3, 0.4)).x';
    const levels = [at('vec2f(0)', 0.25), at('vec2f(0)', 1.75), at('vec2f(0)', 9), byGradient];
    expect(values('texture_2d<f32>', MIPMAPPED, {}, ...levels)).toEqual([12.5, 35, 40, 20]);
    expect(values('texture_2d<f32>', MIPMAPPED, { mipFilter: 'nearest', maxLod: 1 }, ...levels)).toEqual([
      10, 20, 20, 20,
    ]);
  });

  test('takes the level from derivatives and a bias', () => {
    const declarations = '@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;';
    const body =
      'let uv = in.position.xy / 2; return vec4f(textureSample(t, s, uv).x, textureSampleBias(t, s, uv, 1).x, 0, 0);';
    const attributes = { position: { data: [-1, -1, 3, -1, -1, 3], size: 2 } };
    const pixels = drawn(body, { engine, width: 2, height: 2, declarations, attributes, resources: { t: MIPMAPPED } });
    expect(rounded(pixels.at(1, 1))).toEqual([20, 40, 0, 0]);
  });

  test('makes mipmaps, fetches from them and tells their sizes', () => {
    const texture = { width: 4, height: 2, data: ramp(8), mipmaps: true };
    const queries = [
      'textureLoad(t, vec2(1, 0), 1).x',
      'textureLoad(t, vec2(0), 2).x',
      'textureDimensions(t, 1).x',
      'textureNumLevels(t)',
    ];
    expect(values('texture_2d<f32>', texture, {}, ...queries)).toEqual([4.5, 3.5, 2, 3]);
  });

  test('gathers counter-clockwise from the lower left, with an offset', () => {
    const gathered = [...'xyzw'].map((channel) => `textureGather(0, t, s, vec2f(0.25), vec2(1, 0)).${channel}`);
    expect(values('texture_2d<f32>', { width: 4, height: 4, data: ramp(16) }, {}, ...gathered)).toEqual([5, 6, 2, 1]);
  });

  test('compares before it filters', () => {
    const tests = [0.1, 0.5, 0.9].map((depth) => `textureSampleCompareLevel(t, s, vec2f(0.375, 0.5), ${depth})`);
    expect(values('texture_depth_2d', { width: 2, data: [0.25, 0.75] }, { compare: 'less' }, ...tests)).toEqual([
      1, 0.25, 0,
    ]);
  });

  test('finds the face of a cube, and filters across its edges and corners', () => {
    const cube = { width: 2, height: 2, data: ramp(24) };
    const centres = ['1, 0.5, 0.5', '-1, 0.5, 0.5', '0.5, 1, 0.5', '0.5, -1, 0.5', '0.5, 0.5, 1', '0.5, 0.5, -1'];
    const along = (direction) => at(`vec3f(${direction})`);
    expect(values('texture_cube<f32>', cube, {}, ...centres.map(along))).toEqual([0, 5, 11, 13, 17, 20]);
    expect(values('texture_cube<f32>', cube, {}, along('1, 0.5, 1'), along('1, 1, 1'))).toEqual([8.5, 9.333]);
  });

  test.each([
    ['rgba8unorm', new Uint8Array(8), 'vec4f(0.2, 2, -1, 1)', [51, 255, 0, 255]],
    ['rgba16float', new Float32Array(8), 'vec4f(2049, 0.5, -3, 1)', [2048, 0.5, -3, 1]],
    ['r32sint', new Int32Array(2), 'vec4i(-5)', [-5]],
  ])('a store to a %s image is rounded to it, and comes back', (format, data, texel, expected) => {
    const declarations = `@group(0) @binding(1) var image: texture_storage_2d<${format}, write>;`;
    const body = `textureStore(image, vec2(1, 0), ${texel}); textureStore(image, vec2(0, 1), ${texel});`;
    compute(body, new Uint32Array(1), { engine, declarations, resources: { image: { width: 2, data } } });
    expect([...data]).toEqual([...expected.map(() => 0), ...expected]);
  });
});

/** An array or a workgroup whose size depends on a specialisation constant, where that gives no size. */
import { describe, expect, test } from 'vitest';
import { compile } from '../../src/index.ts';

const wgsl = (overrides, length, workgroup = '1') => `${overrides}
  override other = 1u;
  @group(0) @binding(0) var<storage, read_write> data: array<u32>;
  var<workgroup> tile: array<u32, ${length}>;
  @compute @workgroup_size(${workgroup}) fn main() { tile[data[0]] = other; data[1] = tile[3]; }`;

const OPENGL = { from: 'wgsl', to: 'glsl', glslVersion: '450' };
const VULKAN = { from: 'wgsl', to: 'glsl', glslVersion: 'vulkan' };

describe.each([
  ['override n: u32;', 0],
  ['override n = -2;', -2],
  ['override n = 4294967295u;', 4294967295],
  ['override m: i32; override n = m - 1;', -1],
])('%s', (overrides, count) => {
  test('is refused where the default counts', () => {
    expect(() => compile(wgsl(overrides, 'n'), OPENGL)).toThrow(`an array length of ${count}`);
    expect(() => compile(wgsl(overrides, 'n'), { from: 'wgsl', to: 'tgsi' })).toThrow(`an array is ${count}`);
  });

  test.each([VULKAN, { to: 'spirv' }, { to: 'wgsl' }])('stays open in %j, while another is fixed', (options) => {
    const { code } = compile(wgsl(overrides, 'n'), { from: 'wgsl', ...options, constants: { other: 2 } });
    const constants = { n: 5, m: 6 };
    expect(compile(code, { from: options.to, to: 'nir', stage: 'compute', constants }).code).toContain('array<u32, 5>');
  });
});

test.each(['spirv', 'wgsl', 'glsl'])('a given constant must make a size, for %s', (to) => {
  const fixing = (source, n) => () => compile(source, { from: 'wgsl', to, constants: { n } });
  expect(fixing(wgsl('override n = 4;', 'n'), 0)).toThrow('the length of an array is 0');
  expect(fixing(wgsl('override n = 4;', '4', 'n'), -1)).toThrow('a workgroup size is -1');
});

test.each([0, -1, 4294967295])(
  'a workgroup size of %i by default is left to the pipeline, if there is one',
  (count) => {
    const source = wgsl(`override n: ${count < 0 ? 'i32' : 'u32'} = ${count};`, '4', 'n');
    expect(() => compile(source, OPENGL)).toThrow(`a workgroup size of ${count}`);
    expect(compile(source, VULKAN).code).toContain('local_size_x = 1, local_size_x_id = 0');
  },
);

test('Vulkan cannot compute a size from a float', () => {
  expect(() => compile(wgsl('override n = 4.0;', 'i32(n)'), VULKAN)).toThrow('fix its inputs with --constant');
  expect(() => compile(wgsl('override n = 4.0;', '4', 'i32(n)'), { from: 'wgsl' })).toThrow('fix its inputs');
});

test.each([
  ['layout(binding = 0) buffer B { uint a[n]; uint after; };', 9, 'outgrows its place in a buffer'],
  ['layout(binding = 0) buffer B { uint a[2][n]; };', 9, 'outgrows its place in a buffer'],
  ['shared uint a[n][n];', 100_000, 'more than 4294967296 values'],
])('%s cannot grow at will', (declaration, n, message) => {
  const source = `#version 450\nlayout(constant_id = 0) const int n = 8; ${declaration} void main() { a[0] = a[1]; }`;
  expect(() => compile(source, { filename: 'a.comp', constants: { n: 4 } })).not.toThrow();
  expect(() => compile(source, { filename: 'a.comp', constants: { n } })).toThrow(message);
});

test('a length that is a sum of 10,000 overrides', () => {
  const source = wgsl(`override one = 1; override n = ${Array(10_000).fill('one').join(' + ')};`, 'n');
  expect(compile(source, { from: 'wgsl', to: 'nir', optimize: false }).code).toContain('array<u32, 10000, %n>');
});

describe("glslang's two constants for one id", () => {
  const sharing = (width) => `nir 1
    specializations {
      %count: i32 = spec_constant 32 [specId=0]
      %width: u32 = spec_constant ${width} [specId=0]
    }
    entry compute main @main() size(%width, 1u, 1u)
    fn @main() {}`;

  test('become one', () => {
    expect(compile(sharing('32u'), { from: 'nir', to: 'wgsl' }).code).toMatch(
      /^@id\(0\) override count: i32 = 32;\s+@compute @workgroup_size\(count\)/,
    );
    expect(compile(sharing('32u'), { ...VULKAN, from: 'nir' }).code).toContain('local_size_x_id = 0');
  });

  test('get neither default in WGSL if those differ, and both in GLSL', () => {
    const { reflection } = compile(sharing('1u'), { from: 'nir', to: 'wgsl' });
    expect(reflection.overrides).toMatchObject([{ id: 0, required: true }]);
    expect(compile(sharing('1u'), { ...VULKAN, from: 'nir' }).code).toMatch(/local_size_x = 1, .*count = 32;/s);
  });

  test('are refused in GLSL if they differ and neither is a size', () => {
    const source = sharing('1u').replace('size(%width', 'size(1u');
    expect(() => compile(source, { ...VULKAN, from: 'nir' })).toThrow('constants that differ share the id 0');
  });
});

describe('a workgroup size with the id of another constant', () => {
  const source = `#version 450
    layout(local_size_x_id = 3) in;
    layout(constant_id = 3) const uint BLOCK = 32u;
    layout(binding = 0) buffer Data { uint sum; };
    void main() { sum = BLOCK + gl_WorkGroupSize.x; }`;
  const OPTIONS = { filename: 'a.comp', to: 'nir' };

  test('keeps its own default, as with glslang', () => {
    expect(compile(source, { ...OPTIONS, passes: ['fix_specializations{"all": true}'] }).code).toContain(
      'size(1u, 1u, 1u)',
    );
    expect(compile(source, OPTIONS).reflection.entryPoints[0].workgroupSize).toEqual(['3', 1, 1]);
  });

  test('is fixed by the name of the other', () => {
    const { code } = compile(source, { ...OPTIONS, constants: { BLOCK: 8 } });
    expect(code).toContain('size(8u, 1u, 1u)');
    expect(code).toContain('16u');
  });
});

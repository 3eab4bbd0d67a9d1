import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { bindGroupLayouts, compile, compileProgram } from '../../src/index.ts';
import { writeTypeScript } from '../../src/reflect/index.ts';

const FRAGMENT = `#version 300 es
  precision highp float;
  uniform Light { bool isOn; mat2 turn; float weights[2]; } light;
  uniform sampler2D maps[2];
  uniform highp sampler2DShadow shadow;
  uniform sampler2D idle;
  in vec2 uv;
  flat in int spare;
  out vec4 color;
  void main() {
    color = texture(maps[1], light.turn * uv) * light.weights[1] + texelFetch(maps[0], ivec2(0), 0);
    if (light.isOn) color *= texture(shadow, vec3(uv, 0.5));
  }`;

const reflectionOf = (source, options) => compile(source, { to: 'wgsl', ...options }).reflection;
const reflection = reflectionOf(FRAGMENT, { filename: 'a.frag' });

test('it is plain JSON with a version', () => {
  expect(JSON.parse(JSON.stringify(reflection))).toStrictEqual(reflection);
  expect(reflection.version).toBe(1);
});

test("a buffer has the source's types at the emitted offsets", () => {
  const f32 = { kind: 'scalar', scalar: 'f32' };
  expect(reflection.resources[0]).toMatchObject({
    name: 'light',
    kind: 'uniform-buffer',
    set: 0,
    binding: 0,
    size: 80,
  });
  expect(reflection.resources[0].type.members).toEqual([
    { name: 'isOn', offset: 0, size: 4, type: { kind: 'scalar', scalar: 'bool' } },
    {
      name: 'turn',
      offset: 16,
      size: 32,
      type: { kind: 'matrix', scalar: 'f32', columns: 2, rows: 2, stride: 16, rowMajor: false },
    },
    { name: 'weights', offset: 48, size: 32, type: { kind: 'array', element: f32, length: 2, stride: 16 } },
  ]);
});

test('it describes the output, not the source', () => {
  const describe = ({ resources }) =>
    resources.map(({ name, kind, binding, standsFor = '' }) => `${name} ${kind} ${binding} ${standsFor}`.trim());
  expect(describe(reflection).slice(1, 5)).toEqual([
    'maps_0 texture 1 maps[0]',
    'maps_0_sampler sampler 501 maps[0]',
    'maps_1 texture 31 maps[1]',
    'maps_1_sampler sampler 531 maps[1]',
  ]);
  expect(describe(reflectionOf(FRAGMENT, { filename: 'a.frag', to: 'spirv' }))[1]).toBe('maps combined 1');
});

test('inputs stay declared, and say whether they are used', () => {
  expect(reflection.entryPoints[0].inputs).toMatchObject([
    { name: 'uv', location: 0, used: true },
    { name: 'spare', location: 1, interpolation: 'flat', used: false },
  ]);
});

test('bind group layouts hold what is used, as it is used', () => {
  const texture = (sampleType) => ({ texture: { sampleType, viewDimension: '2d', multisampled: false } });
  const entries = [
    [0, { buffer: { type: 'uniform', minBindingSize: 80 } }],
    [1, texture('unfilterable-float')],
    [2, texture('depth')],
    [31, texture('float')],
    [501, { sampler: { type: 'filtering' } }],
    [502, { sampler: { type: 'comparison' } }],
    [531, { sampler: { type: 'filtering' } }],
  ];
  expect(reflection.bindGroupLayouts).toEqual([
    { entries: entries.map(([binding, slot]) => ({ binding, visibility: 2, ...slot })) },
  ]);
  expect(reflectionOf(FRAGMENT, { filename: 'a.frag', to: 'spirv' }).bindGroupLayouts).toBeNull();
});

test("the layouts of a program's stages merge, and a clash is refused", () => {
  const common = '#version 300 es\nprecision highp float; uniform sampler2D map;';
  const { vertex, fragment } = compileProgram(
    {
      vertex: `${common} void main() { gl_Position = texelFetch(map, ivec2(0), 0); }`,
      fragment: `${common} out vec4 color; void main() { color = texture(map, vec2(0.5)); }`,
    },
    { from: 'glsl', to: 'wgsl' },
  );
  const [{ entries }] = bindGroupLayouts(vertex.reflection, fragment.reflection);
  expect(entries[0]).toMatchObject({ visibility: 3, texture: { sampleType: 'float' } });
  expect(() => bindGroupLayouts(vertex.reflection, reflection)).toThrow('different resources at group 0, binding 0');
});

const COMPUTE = `
  struct Particles { count: u32, items: array<vec3f> }
  @group(1) @binding(0) var<storage, read_write> particles: Particles;
  @group(1) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;
  override width: u32;
  @id(7) override gain = 1.5;
  @compute @workgroup_size(width, 2) fn step() { textureStore(picture, vec2(particles.count), vec4(gain)); }`;

test('overrides, workgroup sizes, storage and empty groups', () => {
  const { entryPoints, overrides, bindGroupLayouts: layouts } = reflectionOf(COMPUTE, { from: 'wgsl' });
  expect(entryPoints).toMatchObject([{ name: 'step', workgroupSize: ['width', 2, 1], resources: [0, 1] }]);
  expect(overrides).toEqual([
    { name: 'width', scalar: 'u32', required: true },
    { name: 'gain', id: 7, scalar: 'f32', required: false, default: 1.5 },
  ]);
  expect(layouts.map(({ entries }) => entries.map(({ buffer, storageTexture }) => buffer ?? storageTexture))).toEqual([
    [],
    [
      { type: 'storage', minBindingSize: 32 },
      { access: 'write-only', format: 'rgba8unorm', viewDimension: '2d' },
    ],
  ]);
});

test('TypeScript types, in which any name stays text', () => {
  const described = reflectionOf(COMPUTE, { from: 'wgsl' });
  expect(writeTypeScript(described).split('export const')[0]).toMatchInlineSnapshot(`
    "/** The contents of each buffer and loose uniform. Matrices list their columns one after another. */
    export interface Resources {
      particles: {
        count: number;
        items: [number, number, number][];
      };
    }

    /** By id, or by name where there is none, as a pipeline names them. */
    export interface Overrides {
      width: number;
      7?: number;
    }

    "
  `);
  described.resources[0].name = '"}; throw 1; //\n';
  expect(transformSync(writeTypeScript(described), { loader: 'ts' }).code).toMatch(/^export const reflection = /);
});

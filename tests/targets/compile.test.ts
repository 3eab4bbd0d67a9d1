import { expect, test } from 'vitest';
import { readNir } from '../../src/formats/nir/index.ts';
import { readWgsl } from '../../src/formats/wgsl/index.ts';
import { compile, UsageError } from '../../src/index.ts';
import { dispatch } from '../../src/run/index.ts';
import { checkTarget, lowerForTarget } from '../../src/targets/index.ts';
import { expectSameResults } from '../support/prove.ts';

const WATER = `#version 450
layout(binding = 0) uniform sampler2D waves;
layout(binding = 1) uniform Light { vec3 direction; int bands; };
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 color;
void main() {
  vec3 normal = normalize(textureProj(waves, at).xyz);
  int band = int(length(at) * 40.0) % (bands + 1);
  color = vec4(normal * dot(normal, direction) / at.z, band);
}`;

const lowered = (source, target, filename = 'water.frag') =>
  compile(source, { filename, target, to: 'nir', validate: true }).code;

const original = () => readNir(compile(WATER, { filename: 'water.frag', to: 'nir', optimize: false }).code);

test('a comparison of doubles that is too wide for a vector target becomes a chain', () => {
  const source = `#version 450
    layout(location = 0) in dvec2 a; layout(location = 1) in dvec2 b; void main() { gl_PointSize = float(a != b); }`;
  const [original, module] = [0, 1].map(() => readNir(compile(source, { filename: 'a.vert', to: 'nir' }).code));
  lowerForTarget(module, 'midgard');
  expect(checkTarget(module, 'midgard')).toEqual([]);
  expectSameResults(original, module);
});

test('the toy GPU of the guide', () => {
  const toy = {
    name: 'toy',
    hardware: 'A toy GPU',
    stages: ['vertex', 'fragment'],
    width: 2,
    widths: { frcp: 1, frsq: 1 },
    bool: 'b32',
    sizes: [32],
    lacks: ['division', 'fsqrt', 'fdot', 'ffma'],
    indirect: { uniforms: true },
    textures: { txp: true, txd: true },
    form: 'ssa',
  };
  const text = lowered(WATER, toy);
  expect(text).not.toMatch(/div|mod|irem|fsqrt|fdot|projector|x[34] = f(mul|add)/);
  expect(checkTarget(readNir(text), toy)).toEqual([]);
  expectSameResults(original(), readNir(text));
});

test('the shader applies the state of its textures', () => {
  const module = original();
  lowerForTarget(module, 'vc4', { textureState: { swizzle: { waves: 'zyx1' } } });
  const swizzled = WATER.replace('at).xyz', 'at).zyx');
  expectSameResults(readNir(compile(swizzled, { filename: 'water.frag', to: 'nir' }).code), module);
});

test.each([
  ['lima-gp', WATER, 'water.frag: error: lima-gp has no fragment shaders'],
  [
    'a2xx',
    WATER.replace('% (bands + 1)', '& bands'),
    /water.frag:8:\d+: error: the target has no integers, which iand needs/,
  ],
  ['v3d', WATER.replace('length(at)', 'length(dvec3(at))'), /water.frag:8:\d+: error: v3d has no 64-bit floats/],
])('%s refuses with a reason, at the line', (target, source, message) => {
  expect(() => lowered(source, target)).toThrow(message);
});

test('an unknown target or operation is wrong usage', () => {
  expect(() => lowered(WATER, 'constructor')).toThrow(/there is no target 'constructor'; there are .*v3d/);
  const profile = { name: 'typo', width: 1, bool: 'b1', sizes: [32], lacks: ['fsqr'], indirect: {}, textures: {} };
  expect(() => lowered(WATER, profile)).toThrow(UsageError);
});

test.each(['glsl', 'wgsl', 'spirv'])('what only the IR can say is refused as %s', (to) => {
  expect(() => compile(WATER, { filename: 'water.frag', target: 'v3d', to })).toThrow(UsageError);
});

test("WGSL's guards hold without compile too", () => {
  const module = readWgsl(`@group(0) @binding(0) var<storage, read_write> words: array<i32, 2>;
    @compute @workgroup_size(1) fn main() { words[0] /= words[1]; }`);
  lowerForTarget(module, 'gallivm');
  const words = Int32Array.of(7, 0);
  dispatch(module, { engine: 'interpreter', resources: { '0.0': words } });
  expect(module.origin.needsGuards).toBeUndefined();
  expect(words[0]).toBe(7);
});

test('zink ends in SPIR-V', () => {
  const { code } = compile(WATER, { filename: 'water.frag', target: 'zink' });
  expectSameResults(original(), readNir(compile(code, { to: 'nir', optimize: false }).code));
});

test('a return at the very end goes too', () => {
  expect(lowered(WATER.replace(/}$/, 'return; }'), 'v3d')).not.toContain('return');
});

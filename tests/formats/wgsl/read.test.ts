import { describe, expect, test } from 'vitest';
import { readSpirv } from '../../../src/formats/spirv/index.ts';
import { readWgsl } from '../../../src/formats/wgsl/index.ts';
import { compile } from '../../../src/index.ts';
import { CompileError, printModule, validate } from '../../../src/ir/index.ts';
import { lowerDefinedBehaviour } from '../../../src/passes/lower/defined-behaviour.ts';
import { dispatch } from '../../../src/run/index.ts';
import { programs, verdicts } from '../../support/wgsl.ts';

function errorsOf(source) {
  try {
    const module = readWgsl(source, { filename: 'a.wgsl' });
    validate(module);
    lowerDefinedBehaviour(module);
    validate(module);
    return [];
  } catch (error) {
    if (error instanceof CompileError) return error.diagnostics;
    throw error;
  }
}

const placed = ({ line, column, message }) => `${line}:${column}: ${message}`;
const repeat = (count, make, separator = '') => Array.from({ length: count }, (_, i) => make(i)).join(separator);

test.each(verdicts())('the verdicts of %s', (_, cases) => {
  for (const { line, source, error } of cases) {
    const [first] = errorsOf(source);
    expect.soft(first ? `${first.column}: ${first.message}` : null, line).toBe(error);
  }
});

describe.each([true, false])('with optimize: %s', (optimize) => {
  test.each(programs())('$name gives its words', ({ source, input, expected }) => {
    const data = Uint32Array.from(input);
    dispatch(source, { from: 'wgsl', optimize, resources: { '0.0': data } });
    expect([...data]).toEqual(expected);
  });
});

test('the interface becomes separate variables', () => {
  const module = readWgsl(`
    struct Light { direction: vec3f, @align(32) turn: mat2x2f }
    struct Out { @location(1) color: vec4f, @builtin(sample_mask) mask: u32 }
    @id(3) override gain = 2.0;
    @group(1) @binding(2) var<uniform> light: Light;
    @group(0) @binding(0) var<storage> weights: array<f32>;
    var<private> unused: f32;
    fn uncalled() {}
    @fragment fn main(@builtin(position) at: vec4f, @location(0) @interpolate(flat) i: u32) -> Out {
      return Out(at * weights[i] * gain, i);
    }`);
  expect(printModule(module)).toMatchInlineSnapshot(`
    "nir 1 [language=wgsl needsGuards]

    specializations {
      %gain: f32 = spec_constant 2.0 [specId=3]
    }

    struct $Light [block] {
      direction: f32x3 [offset=0]
      turn: f32x2x2 [matrixStride=8 offset=32]
    }
    struct $weights_block [block] {
      weights: array<f32 [stride=4]> [offset=0]
    }

    var @light: ubo $Light [binding=2 set=1]
    var @weights: ssbo $weights_block [binding=0 readonly set=0 wrapped]
    var @at: system_value f32x4 [builtin=FragCoord]
    var @i: shader_in u32 [flat location=0]
    var @color: shader_out f32x4 [location=1]
    var @mask: shader_out array<u32, 1> [builtin=SampleMask]

    entry fragment main @main(@at, @i, @color, @mask) OriginUpperLeft

    fn @main() {
      %1: f32x4 = load_deref @at
      %2: u32 = load_deref @i
      %3: array<f32 [stride=4]> = deref_member @weights, 0
      %4: f32 = deref_array %3, %2
      %5: f32 = load_deref %4
      %6: f32x4 = fmul %1, %5.xxxx
      %7: f32x4 = fmul %6, %gain.xxxx
      store_deref @color, %7
      %8: u32 = deref_array @mask, 0
      store_deref %8, %2
    }
    "
  `);
});

test.each([true, false])('a uniform buffer that breaks std140 keeps its bytes in SPIR-V, optimize: %s', (optimize) => {
  const source = `
    struct Inner { a: f32 }
    struct U { first: f32, inner: Inner, turns: array<mat3x2f, 2>, weights: array<f32, 3> }
    @group(0) @binding(0) var<storage, read_write> data: array<f32>;
    @group(0) @binding(1) var<uniform> u: U;
    fn corner(turn: ptr<uniform, mat3x2f>) -> f32 { return turn[2].y; }
    @compute @workgroup_size(1) fn main() {
      let i = u32(data[0]);
      let all = u;
      data[0] = all.inner.a;
      data[1] = u.turns[i][i].x;
      data[2] = corner(&u.turns[0]);
      data[3] = all.weights[i];
    }`;
  const data = Float32Array.of(1, 0, 0, 0);
  const uniforms = Float32Array.from({ length: 20 }, (_, i) => i);
  dispatch(compile(source, { from: 'wgsl', optimize }).code, { resources: { '0.0': data, '0.1': uniforms } });
  expect([...data]).toEqual([1, 10, 7, 15]);
});

test('SPIR-V leaves the format of a bgra8unorm texture to the image that is bound', () => {
  const source = `@group(0) @binding(0) var t: texture_storage_2d<bgra8unorm, write>;
    @fragment fn main() { textureStore(t, vec2(0), vec4f()); }`;
  const { origin } = readSpirv(compile(source, { from: 'wgsl' }).code);
  expect(origin.capabilities).toContain('StorageImageWriteWithoutFormat');
});

test('a binding that is only mentioned counts as used', () => {
  const { entry } = readWgsl(`
    @group(0) @binding(0) var a: sampler;
    @group(0) @binding(1) var b: sampler;
    @fragment fn main() { _ = b; }`);
  expect([...entry.keptResources].map(({ name }) => name)).toEqual(['b']);
});

test('constant tables that differ in the sign of a zero stay apart', () => {
  const { variables } = readWgsl(
    'fn f(i: i32) -> f32 { return array(0.0, 1)[i] + array(-0.0, 1)[i] + array(0.0, 1)[i]; }',
  );
  expect(variables).toHaveLength(2);
});

describe('diagnostics', () => {
  test('several errors are reported, in order, and none that only follows from another', () => {
    const source = [
      'fn main() {',
      '  let a = missing;',
      '  let b = a + broken();',
      '  let c: u32 = 1.5;',
      '  if c { return c; }',
      '}',
      'fn broken() -> vec5f {}',
    ].join('\n');
    expect(errorsOf(source).map(placed)).toMatchInlineSnapshot(`
      [
        "2:11: unknown name 'missing'",
        "4:16: the value of 'c' must be u32, but is abstract-float",
        "5:6: a condition must be bool, but is u32",
        "5:10: 'main' returns no value",
        "7:16: unknown type 'vec5f'; did you mean 'vec2f'?",
      ]
    `);
  });

  test('a uniformity error shows the call that leads to it, and its cause', () => {
    const source = 'fn g() { _ = dpdx(1.0); }\n@fragment fn f(@location(0) v: f32) {\n  if v > 0 { g(); }\n}';
    const [error] = errorsOf(source);
    expect([error, ...error.notes].map(placed)).toMatchInlineSnapshot(`
      [
        "1:14: 'dpdx' must be called in uniform control flow",
        "3:14: it is reached through this call",
        "2:29: the input 'v' may differ between invocations",
      ]
    `);
  });

  test('a filter turns an error into a warning', () => {
    const { warnings } = readWgsl(`diagnostic(warning, derivative_uniformity); diagnostic(off, derivative_uniformty);
      @fragment fn f(@location(0) v: f32) { if v > 0 { _ = dpdx(v); } }`);
    expect(warnings.map(placed)).toMatchInlineSnapshot(`
      [
        "1:61: unknown diagnostic rule 'derivative_uniformty'; did you mean 'derivative_uniformity'?",
        "2:60: 'dpdx' must be called in uniform control flow",
      ]
    `);
  });

  test('line ends, a byte order mark and accents change nothing', () => {
    const clean = '// Größe\nfn f() -> f32 {\n  return 1; /* é */\n}\n';
    const saved = new TextEncoder().encode(`\uFEFF${clean.trimEnd().replaceAll('\n', '\r\n')}`);
    expect(printModule(readWgsl(saved))).toBe(printModule(readWgsl(clean)));
  });
});

describe('size', () => {
  const inBranch = (body) => `var<private> p: f32; @group(0) @binding(0) var<uniform> u: f32;
    @fragment fn main() { var x = u; ${body} if x > 0 { p = dpdx(x); } }`;

  test.each([
    ['a sum of 20,000 terms', inBranch(`x = ${repeat(20_000, () => 'x', ' + ')};`)],
    ['a constant of 20,000 terms', `const a = ${repeat(20_000, () => '1', ' + ')};`],
    ['5,000 conditions', inBranch(`x = f32(${repeat(5000, (i) => `sin(x) > ${i}`, ' && ')});`)],
    ['3,000 arms', inBranch(repeat(3000, (i) => `if x == ${i} { x = 1; }`, ' else '))],
    ['5,000 nested calls', `${repeat(5000, (i) => `fn f${i}() { f${i + 1}(); }`)} fn f5000() {}`],
    ['390 parentheses', inBranch(`x = ${'('.repeat(390)}x${' + 1)'.repeat(390)};`)],
    ['390 calls', inBranch(`x = ${'sin('.repeat(390)}x${')'.repeat(390)};`)],
    ['390 loops', inBranch(`${'while x > 0 {'.repeat(390)}${'}'.repeat(390)}`)],
  ])('%s is read', (_, source) => {
    expect(readWgsl(source).warnings).toEqual([]);
  });

  test.each([
    ['parentheses', `const a = ${'('.repeat(100_000)}`, 'nested more than 400 deep'],
    ['blocks', `fn f() ${'{'.repeat(100_000)}`, 'nested more than 400 deep'],
    ['negations', `const a = ${'!'.repeat(100_000)}true;`, 'nested more than 400 deep'],
    ['swizzles', `const a = vec2(1)${'.xy'.repeat(100_000)};`, 'nested more than 400 deep'],
    [
      'aliases',
      `alias A0 = f32; ${repeat(300, (i) => `alias A${i + 1} = array<A${i}, 1>;`)}`,
      'nested more than 255 deep',
    ],
    [
      'doublings',
      `const a0 = 1f; ${repeat(29, (i) => `const a${i + 1} = array(a${i}, a${i});`)}`,
      'at most 262144 values',
    ],
  ])('too many %s are refused', (_, source, message) => {
    expect(() => readWgsl(source)).toThrow(message);
  });
});

/** Runs lowered blending in the interpreter, beside the formulas of the Vulkan specification. */
import { describe, expect, test } from 'vitest';
import { compile } from '../../../src/index.ts';
import { decodeFloat, encodeFloat, validate } from '../../../src/ir/index.ts';
import { lowerBlend, lowerIo } from '../../../src/passes/index.ts';
import { LOGIC_OPS } from '../../../src/passes/lower/blend/state.ts';
import { runSeeded } from '../../../src/run/index.ts';
import { checkTarget, lowerForTarget } from '../../../src/targets/index.ts';
import { parse, show } from '../../support/text.ts';

/** The second source is stored after the first. */
const shader = (type) => `var @a: shader_in ${type}x4 [flat location=0]
var @b: shader_in ${type}x4 [flat location=1]
var @color: shader_out ${type}x4 [location=0]
var @second: shader_out ${type}x4 [index=1 location=0]
entry fragment main @main(@a, @b, @color, @second)
fn @main() {
  %1: ${type}x4 = load_deref @a
  store_deref @color, %1
  %2: ${type}x4 = load_deref @b
  store_deref @second, %2
}`;

function lowered(state, { type = 'f32', text = shader(type), target } = {}) {
  const module = parse(text);
  if (target !== undefined) lowerForTarget(module, target, { blend: state });
  else {
    lowerIo(module);
    lowerBlend(module, state);
  }
  validate(module);
  return module;
}

function run(module, { src, src1 = [0, 0, 0, 0], dst }, isFloat = true) {
  const word = (value) => (isFloat ? encodeFloat(value, 32) : value >>> 0);
  const inputs = [...src, ...src1];
  const adapt = () => ({
    count: 4,
    input: (_, row) => word(inputs[row] ?? 0),
    destination: (_, row) => word(dst[row]),
  });
  const written = [...runSeeded(module, { adapt, exact: true }).written].filter(([name]) =>
    name.startsWith('invocation 0, location'),
  );
  return written.map(([, { bits }]) => (isFloat ? decodeFloat(bits, 32) : bits));
}

const closeTo = (values) => values.map((value) => expect.closeTo(value, 5));

const RANGES = { rgba8: [0, 1], rgba8snorm: [-1, 1], rgba32f: [-Infinity, Infinity] };
const OPERANDS = ['src', 'src1', 'dst', 'constant'].flatMap((color) => [color, `${color}-alpha`]);
const FACTORS = [
  'zero',
  'one',
  'src-alpha-saturated',
  ...OPERANDS,
  ...OPERANDS.map((operand) => `one-minus-${operand}`),
];
const OPERATIONS = {
  add: (s, d, fs, fd) => s * fs + d * fd,
  subtract: (s, d, fs, fd) => s * fs - d * fd,
  'reverse-subtract': (s, d, fs, fd) => d * fd - s * fs,
  min: (s, d) => Math.min(s, d),
  max: (s, d) => Math.max(s, d),
};
const COLORS = {
  src: [0.25, 1.5, -0.75, 0.625],
  src1: [-2, 0.5, 0.125, -0.375],
  dst: [0.5, 0.75, 0.1, 0.8],
  constant: [0.3, -1, 3, -0.5],
};

function specified(format, { operation, srcFactor, dstFactor }, i) {
  const clamp = (value) => Math.min(Math.max(value, RANGES[format][0]), RANGES[format][1]);
  const factor = (name) => {
    if (name === 'zero' || name === 'one') return Number(name === 'one');
    if (name === 'src-alpha-saturated') return i === 3 ? 1 : Math.min(clamp(COLORS.src[3]), 1 - COLORS.dst[3]);
    if (name.startsWith('one-minus-')) return clamp(1 - factor(name.slice('one-minus-'.length)));
    return clamp(COLORS[name.replace('-alpha', '')][name.endsWith('-alpha') ? 3 : i]);
  };
  if (operation === 'add' && srcFactor === 'one' && dstFactor === 'zero') return COLORS.src[i];
  return OPERATIONS[operation](clamp(COLORS.src[i]), COLORS.dst[i], factor(srcFactor), factor(dstFactor));
}

describe.each(Object.keys(RANGES))('%s', (format) => {
  test.each(Object.keys(OPERATIONS))('%s, with each factor on each side', (operation) => {
    FACTORS.forEach((srcFactor, i) => {
      const color = { operation, srcFactor, dstFactor: FACTORS[(i + 7) % FACTORS.length] };
      const alpha = { operation, srcFactor: color.dstFactor, dstFactor: srcFactor };
      const module = lowered({ targets: [{ format, blend: { color, alpha, constant: COLORS.constant } }] });
      expect(run(module, COLORS)).toEqual(
        closeTo([0, 1, 2, 3].map((c) => specified(format, c === 3 ? alpha : color, c))),
      );
    });
  });
});

test('S12: zero is inverted one, and one minus an snorm constant of -1 is 1', () => {
  const color = { srcFactor: 'zero', dstFactor: 'one-minus-constant' };
  const module = lowered({ targets: [{ format: 'r8snorm', blend: { color, constant: [-1, 0, 0, 0] } }] });
  expect(run(module, { src: [0.25, 0, 0, 0], dst: [0.5] })).toEqual([0.5]);
});

describe('logic operations', () => {
  const [S, D] = [0xc3a5f00f, 0x96ff5a33];
  const bitByBit = (op, s, d) => {
    let result = 0;
    for (let bit = 0; bit < 32; bit++) result |= ((op >> (2 * ((s >> bit) & 1) + ((d >> bit) & 1))) & 1) << bit;
    return result;
  };
  const cut = (value, width, isSigned) =>
    isSigned ? (value << (32 - width)) >> (32 - width) : (value << (32 - width)) >>> (32 - width);

  test.each(LOGIC_OPS)('%s on integers of every width', (logicOp) => {
    for (let first = 1; first <= 32; first += 4) {
      const bits = [first, first + 1, first + 2, first + 3];
      for (const isSigned of [false, true]) {
        const state = { logicOp, targets: [{ format: { kind: isSigned ? 'sint' : 'uint', bits } }] };
        const colors = { src: [S, S, S, S], dst: bits.map((width) => cut(D, width, isSigned)) };
        const expected = bits.map((width) => cut(bitByBit(LOGIC_OPS.indexOf(logicOp), S, D), width, isSigned) >>> 0);
        expect(run(lowered(state, { type: isSigned ? 'i32' : 'u32' }), colors, false)).toEqual(expected);
      }
    }
  });

  test.each(LOGIC_OPS)('%s on normalised channels, and not on float or sRGB ones', (logicOp) => {
    const op = LOGIC_OPS.indexOf(logicOp);
    const result = (format, src, dst) =>
      run(lowered({ logicOp, targets: [{ format }] }), { src: [src, 0, 0, 0], dst: [dst] });
    expect(result('r8', 0.4, 51 / 255)).toEqual(closeTo([cut(bitByBit(op, 102, 51), 8, false) / 255]));
    expect(result('r8snorm', -3, 5 / 127)).toEqual(closeTo([Math.max(-1, cut(bitByBit(op, -127, 5), 8, true) / 127)]));
    for (const format of ['r16f', 'r8srgb']) expect(result(format, 0.25, 0.5)).toEqual([0.25]);
  });

  test('S11: on r32ui the mask is all 32 bits', () => {
    const module = lowered({ logicOp: 'set', targets: [{ format: 'r32ui' }] }, { type: 'u32' });
    expect(run(module, { src: [1, 0, 0, 0], dst: [2] }, false)).toEqual([0xffffffff]);
  });
});

test('masked channels keep the destination, and a missing destination alpha is 1', () => {
  const blend = { color: { srcFactor: 'dst-alpha', dstFactor: 'one' } };
  expect(run(lowered({ targets: [{ format: 'rg32f', blend, writeMask: 2 }] }), COLORS)).toEqual([0.5, 2.25]);
});

test('replace reads no destination, an empty mask stores nothing, and no format leaves the shader alone', () => {
  const text = (target) => show(lowered({ targets: [target] }));
  expect(text({ format: 'rgba8', blend: { color: {} } })).not.toMatch(/framebufferFetch|dualSource/);
  expect(text({ format: 'rgba8', writeMask: 0 })).not.toContain('store_output');
  expect(text(null)).toContain('dualSource');
});

test('a second source that is never stored is zero', () => {
  const text = shader('f32').replace('store_deref @second, %2', '');
  const blend = { color: { srcFactor: 'src1', dstFactor: 'one' } };
  expect(run(lowered({ targets: [{ format: 'rgba32f', blend }] }, { text }), COLORS)).toEqual(closeTo(COLORS.dst));
});

test.each(['asahi', 'vc4', 'bifrost', 'midgard'])('%s blends in its own instructions', (target) => {
  const color = { operation: 'subtract', srcFactor: 'src1-alpha', dstFactor: 'one-minus-src' };
  const module = lowered({ targets: [{ format: 'rgba8', blend: { color } }] }, { target });
  expect(checkTarget(module, target)).toEqual([]);
  expect(run(module, COLORS)).toEqual(closeTo([0, 1, 2, 3].map((i) => specified('rgba8', color, i))));
});

test('a target leaves to fixed function what that can do', () => {
  const blend = { targets: [{ format: 'rgba8', blend: { color: { dstFactor: 'one' } } }] };
  const fetches = (target, state) =>
    compile(`nir 1 ${shader('f32')}`, { from: 'nir', to: 'nir', target, blend: state }).code.includes('Fetch');
  expect([fetches('v3d', blend), fetches('bifrost', blend), fetches('v3d', { ...blend, logicOp: 'xor' })]).toEqual([
    false,
    false,
    true,
  ]);
  expect(() => fetches('intel', blend)).toThrow('intel blends outside the shader');
});

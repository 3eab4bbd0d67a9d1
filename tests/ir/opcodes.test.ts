import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, decodeFloat, formatFloat, evaluator as m, numericType, Op, roundFloat } from '../../src/ir/index.ts';
import * as math from '../../src/ir/math.ts';

const of =
  (base, bits) =>
  (...values) =>
    m.literal(numericType(base, bits, values.length), ...values);
const [f32, i32, u32, i64] = [of('float', 32), of('int', 32), of('uint', 32), of('int', 64)];
const routines = { ...math };
const numbers = ({ type, constant }) => constant.map((bits) => decode(bits, type));

test('each opcode is exported under its name', () => {
  for (const [name, op] of Object.entries(Op)) expect(name.replace('jump_', '')).toBe(op.name);
});

test.each([
  ['fmin drops a NaN', () => m.fmin(f32(Number.NaN, 1), f32(2, Number.NaN)), [2, 1]],
  ['fround_even', () => m.fround_even(f32(0.5, 1.5, -2.5, 2.6)), [0, 2, -2, 3]],
  ['fmod and frem', () => m.vec([m.fmod(f32(-1), 3), m.frem(f32(-1), 3)]), [2, -1]],
  ['imod and irem', () => m.vec([m.imod(i32(-7), 3), m.irem(i32(-7), 3), m.imod(i32(7), -3)]), [2, -1, -2]],
  ['division by zero, and overflow', () => m.idiv(i32(5, -(2 ** 31)), i32(0, -1)), [0, -(2 ** 31)]],
  ['shift counts wrap', () => m.ishl(u32(1), 33), [2]],
  ['f2i saturates', () => m.convert(Op.f2i, f32(1e20, -1e20, Number.NaN, -1.9)), [2 ** 31 - 1, -(2 ** 31), 0, -1]],
  ['i2f rounds once', () => m.convert(Op.i2f, i64(2n ** 62n + 2n ** 38n + 1n)), [2 ** 62 + 2 ** 39]],
  ['ifind_msb', () => m.ifind_msb(i32(0, -1, -2, 256)), [-1, -1, 0, 8]],
  ['ibitfield_extract', () => m.ibitfield_extract(i32(0xf0), 4, 4), [-1]],
  ['frexp', () => m.vec([m.frexp_sig(f32(-12)), m.convert(Op.i2f, m.frexp_exp(f32(-12)))]), [-0.75, 4]],
  ['pack_snorm_4x8', () => m.pack_snorm_4x8(f32(1, -1, 0.5, 2)), [0x7f40817f]],
  ['udot_4x8', () => m.udot_4x8(u32(0x0102_03ff), u32(0xfe01_0102)), [254 + 2 + 3 + 510]],
  ['sudot_4x8', () => m.sudot_4x8(u32(0x0102_03ff), u32(0xfe01_0102)), [254 + 2 + 3 - 2]],
  ['sdot_4x8', () => m.sdot_4x8(u32(0x0102_03ff), u32(0xfe01_0102)), [-2 + 2 + 3 - 2]],
  ['unpack_half_2x16', () => m.unpack_half_2x16(u32(0xc0003c00)), [1, -2]],
  ['inverse', () => m.inverse(m.mat([f32(1, 3), f32(2, 4)])), [-2, 1.5, 1, -0.5]],
  ['mat_times_vec', () => m.mat_times_vec(m.mat([f32(1, 2, 3), f32(4, 5, 6)]), f32(10, 1)), [14, 25, 36]],
  ['cross', () => m.cross(f32(1, 0, 0), f32(0, 1, 0)), [0, 0, 1]],
])('%s', (_, compute, expected) => {
  expect(numbers(compute())).toEqual(expected);
});

test.each('sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log log2'.split(' '))(
  "the project's %s agrees with the engine's",
  (name) => {
    const agrees = (x) => Object.is(Math.fround(routines[name](x)), Math.fround(Math[name](x)));
    const floats = fc.oneof(
      fc.integer({ min: -4000, max: 4000 }).map((n) => n / 1000),
      fc.float({ min: -1e5, max: 1e5 }),
    );
    fc.assert(
      fc.property(
        floats.filter((x) => x !== 0),
        agrees,
      ),
      { seed: 1, numRuns: 300 },
    );
  },
);

test('a printed float reads back as itself', () => {
  const readsBack = (bits) => {
    const value = decodeFloat(bits >>> 0, 32);
    return !Number.isFinite(value) || Object.is(roundFloat(Number(formatFloat(value, 32)), 32), value);
  };
  fc.assert(fc.property(fc.integer(), readsBack), { seed: 1, numRuns: 1000 });
  expect([Math.fround(0.1), 1e10, 3].map((value) => formatFloat(value, 32))).toEqual(['0.1', '1e10', '3.0']);
});

/** Every per-component operation, at every size that it takes, against its meaning in the opcode table. */
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeFloat, encodeFloat, encodeInt } from '../../../src/ir/bits.ts';
import { Builder } from '../../../src/ir/builder.ts';
import { evaluate, evaluator } from '../../../src/ir/evaluate.ts';
import { Flag } from '../../../src/ir/instr.ts';
import { Module } from '../../../src/ir/module.ts';
import { alu, composite, FREE, TIED, Trait } from '../../../src/ir/ops/define.ts';
import * as Op from '../../../src/ir/ops.ts';
import { numericType, structType, U32, vectorOf } from '../../../src/ir/types.ts';
import { Heap } from '../../../src/run/heap.ts';
import { bindingKey } from '../../../src/run/resources.ts';
import { readScalar, writeScalar } from '../../../src/run/scalars.ts';
import { simd } from '../../../src/run/simd/engine.ts';

const FLOATS = [0, -0, 1, -1, 0.5, -2.5, 3.5, 0.1, -0.7, 1e-6, 6e-5, 100.25, 65519, 65520, -3e9, 5e9, 1e19, 1e-40];
const INTEGERS = [0n, 1n, -1n, 2n, 3n, -7n, 8n, 31n, 33n, 127n, -128n, 40000n, 0x01ff_ffffn, 0x1234_5678_9abc_def1n];
const CELL = 8;

function samples({ base }, bits) {
  if (base === 'bool' || bits === 1) return [0, encodeInt(-1, bits)];
  if (base === 'float') return [...FLOATS, Infinity, -Infinity, Number.NaN].map((x) => encodeFloat(x, bits));
  const sign = 1n << BigInt(bits - 1);
  return [...INTEGERS, sign, sign - 1n].map((x) => encodeInt(x, bits));
}

/** Every pair of the first two sources, with the others going round. */
function combinations(lists) {
  const [first, second = [0]] = lists;
  return Array.from({ length: first.length * second.length }, (_, i) =>
    lists.map(
      (list, k) => list[(k === 0 ? i : k === 1 ? Math.floor(i / first.length) : 7 * i + (i >> k)) % list.length],
    ),
  );
}

/** Runs one invocation for each row of sources, and returns the results. `op` may be a function that builds one. */
function runOnSimd(op, types, resultType, rows, flags = Flag.Exact) {
  const module = new Module();
  const b = new Builder(module.addFunction('main'));
  const data = module.addVariable('data', structType('Data', [], true), 'ssbo', { binding: 0 });
  const id = module.addVariable('id', vectorOf(U32, 3), 'system_value', { builtin: 'GlobalInvocationId' });
  module.addEntryPoint('main', 'compute', b.fn).interface.push(id);
  const stride = CELL * (types.length + 1);
  const start = b.imul(b.channel(b.load(id), 0), stride);
  const sources = types.map((type, i) => {
    const value = b.intrinsic(Op.load_ssbo, type.bits === 1 ? U32 : type, [data.deref, b.iadd(start, CELL * (i + 1))]);
    return type.bits === 1 ? b.ine(value, 0) : value;
  });
  b.flags = flags;
  const result = typeof op === 'function' ? op(b, ...sources) : b.emit(op, resultType, ...sources);
  const stored = resultType.bits === 1 ? b.convert(Op.b2i, result) : result;
  b.intrinsic(Op.store_ssbo, b.fn.returnType, [data.deref, start, stored]).imm = 1;

  const heap = Heap.create();
  const buffer = { address: heap.allocate(stride * rows.length), size: stride * rows.length };
  const cell = (row, column) => buffer.address + stride * row + CELL * column;
  for (const [i, row] of rows.entries()) {
    for (const [k, bits] of row.entries()) writeScalar(heap.views.data, cell(i, k + 1), types[k].bits, bits);
  }
  const bindings = new Map([[bindingKey(data), [{ buffer }]]]);
  simd.compile(module).bind({ heap, bindings, maxSteps: 1000 }).dispatch([rows.length, 1, 1], 0, rows.length);
  return rows.map((_, i) => readScalar(heap.views.data, cell(i, 0), resultType.bits));
}

const sizesOf = ({ base }) => (base === 'float' ? [16, 32, 64] : base === 'bool' ? [1, 32] : [8, 16, 32, 64]);
const typeOf = ({ base }, bits) => numericType(['float', 'int', 'bool'].includes(base) ? base : 'uint', bits);

function signaturesOf({ inputs, output, name }) {
  const tied = inputs.find(({ bits }) => bits === TIED);
  const isConversion = /^[fiub]2[fiu]$/.test(name);
  const onBools = ['inot', 'iand', 'ior', 'ixor', 'ieq', 'ine', 'bcsel'].includes(name) ? [1] : [];
  return (tied === undefined ? [0] : [...onBools, ...sizesOf(tied)]).flatMap((size) => {
    const bitsOf = (operand) =>
      operand.bits === TIED ? size : operand.bits !== FREE ? operand.bits : operand.base === 'bool' ? 1 : 32;
    const types = inputs.map((input) => typeOf(input, bitsOf(input)));
    return (isConversion ? sizesOf(output) : [bitsOf(output)]).map((bits) => [types, typeOf(output, bits)]);
  });
}

const INEXACT = /^(frsq|fexp2?|flog2?|fpow|fa?(sin|cos|tan)h?|fatan2|ffma)$/;
const isNaNBits = (bits, type) => type.base === 'float' && Number.isNaN(decodeFloat(bits, type.bits));
const exactOps = Object.values(Op).filter((op) => op.has(Trait.PerComponent) && op.meaning && !INEXACT.test(op.name));

test.each(exactOps.map((op) => [op.name, op]))('%s is exact at every size', (_, op) => {
  for (const [types, resultType] of signaturesOf(op)) {
    const rows = combinations(types.map((type, i) => samples(op.inputs[i], type.bits)));
    const actual = runOnSimd(op, types, resultType, rows);
    const wrong = rows.flatMap((row, i) => {
      const sources = row.map((bits, k) => ({ type: types[k], constant: [bits] }));
      const [expected] = evaluate(op, resultType, sources);
      const agree = expected === actual[i] || (isNaNBits(expected, resultType) && isNaNBits(actual[i], resultType));
      return agree ? [] : `${types[0].bits} to ${resultType.bits} bits: ${row} gives ${actual[i]}, not ${expected}`;
    });
    expect(wrong.slice(0, 3)).toEqual([]);
  }
});

const F32 = numericType('float', 32);

/** The first rows in which the engine and the opcode table give other results for what `build` makes. */
function disagreements(build, type, lists) {
  const rows = combinations(lists);
  const actual = runOnSimd(build, new Array(lists.length).fill(type), type, rows);
  const isWrong = (row, i) => {
    const [expected] = build(evaluator, ...row.map((bits) => ({ type, constant: [bits] }))).constant;
    return expected !== actual[i] && !(isNaNBits(expected, type) && isNaNBits(actual[i], type));
  };
  return rows.filter(isWrong).slice(0, 3);
}

test('a new opcode runs with nothing but its expansion or its meaning', () => {
  const cube = composite('fcube', 'f -> f', (m, x) => m.fmul(m.fmul(x, x), x));
  const third = alu('fthird', 'f -> f', (x) => x / 3);
  expect(disagreements((m, x) => m.alu(third, m.alu(cube, x)), F32, [samples(F32, 32)])).toEqual([]);
});

test.each(['idiv', 'udiv', 'irem', 'imod', 'umod'])('%s by a constant is exact', (name) => {
  for (const divisor of [0, 1, -1, 3, 7, -7, 64, -64, 641, 2 ** 31 - 1, -(2 ** 31), 1 - 2 ** 31]) {
    const multiples = [1, -1, Math.floor(2 ** 31 / divisor), Math.floor(2 ** 32 / divisor)].map((n) => n * divisor);
    const dividends = [...samples(U32, 32), ...multiples.flatMap((n) => [(n - 1) >>> 0, n >>> 0])];
    const build = (m, x) => m.ixor(m[name](x, divisor), m[name](m.ushr(x, 1), divisor));
    expect([divisor, disagreements(build, U32, [dividends])]).toEqual([divisor, []]);
  }
});

test('what is known of a range takes nothing from infinities, NaNs and zeros', () => {
  const steps = [
    ...['fadd', 'fsub', 'fmul', 'fdiv', 'fmin', 'fmax'].map((name) => (m, x, y) => m[name](x, y)),
    ...['fneg', 'fabs', 'fsat', 'fsqrt', 'ffloor', 'ffract'].map((name) => (m, x) => m[name](x)),
    ...[0, 1, -1.5, 3e38].flatMap((k) => ['fmin', 'fmax', 'fmul'].map((name) => (m, x) => m[name](x, k))),
    ...['fmin', 'fmax', 'fmul'].map((name) => (m, x, y) => m[name](m.fabs(x), m.fabs(y))),
    (m, x, y) => m.fadd(m.fmul(m.fneg(x), y), m.fmul(m.fneg(y), 3)),
    (m, x, y) => m.bcsel(m.flt(x, y), x, y),
    (m, x, y) => m.bcsel(m.flt(y, 0), m.fsub(x, y), x),
    (m, x) => m.convert(Op.i2f, m.convert(Op.f2i, x)),
    (m, x) => m.convert(Op.u2f, m.convert(Op.f2u, x)),
  ];
  const step = fc.tuple(fc.nat(steps.length - 1), fc.nat(2), fc.nat(3));
  const isKept = (program) => {
    const build = (m, ...values) => {
      for (const [kind, first, second] of program) {
        values.unshift(steps[kind](m, values[first % 2], values[second] ?? values[0]));
      }
      return values[0];
    };
    expect(disagreements(build, F32, [samples(F32, 32), samples(F32, 32)])).toEqual([]);
  };
  fc.assert(fc.property(fc.array(step, { minLength: 3, maxLength: 8 }), isKept), {
    seed: 1,
    numRuns: Number(process.env.PROGRAMS ?? 100),
  });
});

describe('transcendental functions', () => {
  const apply = (op, ...columns) => {
    const rows = columns[0].map((_, i) => columns.map((column) => encodeFloat(column[i], 32)));
    const types = columns.map(() => F32);
    return runOnSimd(op, types, F32, rows, Flag.None).map((bits) => decodeFloat(bits, 32));
  };

  const exactly = (name) => (b, x) => {
    b.flags = Flag.Exact;
    return b[name](x);
  };

  // The error is relative to the result, or to `floor` where the result is smaller.
  test.each([
    [exactly('fsin'), Math.sin, -1000, 1000, 3e-7, 1],
    [exactly('fcos'), Math.cos, -1000, 1000, 3e-7, 1],
    [exactly('fsin'), Math.sin, -0.01, 0.01, 3e-7, 0],
    [(b, x) => b.fdiv(b.fmul(b.fsin(x), 4096), 4096), Math.sin, -1000, 1000, 3e-7, 1],
    [Op.fsin, Math.sin, -Math.PI, Math.PI, 1.5e-6, 1],
    [Op.fcos, Math.cos, -Math.PI, Math.PI, 1.5e-6, 1],
    [Op.fsin, Math.sin, -1000, 1000, 1e-4, 1],
    [Op.fcos, Math.cos, -1000, 1000, 1e-4, 1],
    [Op.fsin, Math.sin, -0.01, 0.01, 4e-6, 0],
    [Op.fexp2, (x) => 2 ** x, -125, 127.9, 3e-7, 0],
    [Op.flog2, Math.log2, 0.5, 2, 4e-7, 0.1],
    [Op.flog2, Math.log2, 1e-3, 1e30, 2e-7, 0],
    [(b, x) => b.fpow(x, 0.375), (x) => x ** 0.375, 0, 4, 1e-6, 0],
    [(b, x) => b.fpow(x, 2.25), (x) => x ** 2.25, 0, 4, 3e-6, 0],
    [Op.fexp, Math.exp, -10, 10, 2e-6, 0],
    [exactly('ftan'), Math.tan, -1.4, 1.4, 2e-6, 1],
    [Op.ftan, Math.tan, -1.4, 1.4, 1e-5, 1],
    [Op.fatan, Math.atan, -20, 20, 2e-5, 1],
    [Op.fasin, Math.asin, -1, 1, 2e-5, 1],
    [Op.ftanh, Math.tanh, -12, 12, 2e-6, 1],
  ])('function %# is close to the exact one', (op, exact, low, high, bound, floor) => {
    const points = Array.from({ length: 2000 }, (_, i) => Math.fround(low + ((high - low) * (i + 0.5)) / 2000));
    const errorOf = (result, i) => Math.abs(result - exact(points[i])) / Math.max(floor, Math.abs(exact(points[i])));
    expect(Math.max(...apply(op, points).map(errorOf))).toBeLessThan(bound);
  });

  test.each([0.001, 1 / 2.2, 0.999, 1.001, 2.2, 300.5])('a power with the constant exponent %d keeps its ends', (y) => {
    const ends = [0, -0, 1, Infinity, Number.NaN, -1e-3, -Infinity];
    expect(apply((b, x) => b.fpow(x, y), ends)).toEqual([0, 0, 1, Infinity, Number.NaN, Number.NaN, Number.NaN]);
  });

  test('they are exact where shaders rely on it', () => {
    const { NaN: nan } = Number;
    expect(apply(Op.fsin, [0, Infinity])).toEqual([0, nan]);
    expect(apply(Op.fcos, [0, Math.PI])).toEqual([1, -1]);
    expect(apply(Op.fsin, [1e8, -3e12, 1e20]).every((sine) => Math.abs(sine) <= 1)).toBe(true);
    const nearPeak = Array.from({ length: 2000 }, (_, i) => Math.PI / 2 - 1e-6 * i);
    expect(Math.max(...apply(Op.fsin, nearPeak))).toBe(1);
    expect(apply(Op.fexp2, [0, 3, -2, 128, -Infinity, nan])).toEqual([1, 8, 0.25, Infinity, 0, nan]);
    expect(apply(Op.flog2, [1, 8, 0, -0, -1, Infinity, nan])).toEqual([0, 3, -Infinity, -Infinity, nan, Infinity, nan]);
    expect(apply(Op.fpow, [0, 0, 2, 1, -1], [0.45, 0, 10, 77, 2])).toEqual([0, 1, 1024, 1, nan]);
  });
});

/** Evaluates each operation before and after it is lowered, on edge values and on random ones. */
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeFloat, encodeFloat, encodeInt } from '../../../src/ir/bits.ts';
import { evaluate, swizzleDatum } from '../../../src/ir/evaluate.ts';
import { Op, validate } from '../../../src/ir/index.ts';
import { lowerAlu, lowerBitSize, lowerIdiv, lowerInt64, lowerPack } from '../../../src/passes/index.ts';
import { parse, show } from '../../support/text.ts';

/** A function of one instruction, from a signature such as `u32 u32 -> bool`. */
function oneInstruction(name, signature) {
  const [sources, result] = signature.split(' -> ');
  const params = sources.split(' ').map((type, i) => [`%p${i}`, type]);
  return parse(`fn @f(${params.map((param) => param.join(': ')).join(', ')}): ${result} {
    %r: ${result} = ${name} ${params.map(([param]) => param).join(', ')}
    return %r
  }`);
}

function call(module, args) {
  const [fn] = module.functions;
  const known = new Map(fn.params.map((param, i) => [param, { type: param.type, constant: args[i] }]));
  const read = ({ def, swizzle }) => swizzleDatum(known.get(def) ?? def, swizzle);
  for (let instr = fn.start.first; ; instr = instr.next) {
    const sources = instr.sources().map(read);
    if (instr.op === Op.jump_return) return sources[0].constant;
    known.set(instr, { type: instr.type, constant: evaluate(instr.op, instr.type, sources) });
  }
}

function edgeBits({ base, bits }) {
  if (base === 'bool') return [0, 1];
  if (base === 'float') {
    const values = [
      0,
      0.5,
      1,
      1.5,
      2.5,
      1e-7,
      1e-40,
      5e-320,
      2 ** 23 + 1,
      2 ** 32,
      2 ** 63,
      2 ** 64,
      Infinity,
      Number.NaN,
    ];
    return values.flatMap((value) => [encodeFloat(value, bits), encodeFloat(-value, bits)]);
  }
  const top = 1n << BigInt(bits - 1);
  const values = [0n, 1n, 2n, 3n, 31n, 32n, 33n, 64n, top >> BigInt(bits / 2 - 1), top - 1n, top, -1n, -2n, -top / 3n];
  return values.map((value) => encodeInt(value, bits));
}

/** Random bits of every magnitude. */
const anyBits = ({ bits }) =>
  fc
    .tuple(fc.noBias(fc.bigInt(0n, (1n << BigInt(bits)) - 1n)), fc.nat(bits - 1), fc.boolean())
    .map(([value, shift, whole]) => encodeInt(whole ? value : value >> BigInt(shift), bits));

function argumentLists(params, count, scalar = anyBits) {
  const vector = (type) => fc.array(scalar(type), { minLength: type.components, maxLength: type.components });
  const random = fc.sample(fc.tuple(...params.map(({ type }) => vector(type))), { seed: 1, numRuns: count });
  if (scalar !== anyBits) return random;
  const [first, second = [null]] = params.map(({ type }) =>
    edgeBits(type).map((bits) => Array(type.components).fill(bits)),
  );
  const pairs = first.flatMap((x) => second.map((y) => [x, y].slice(0, params.length)));
  return [...pairs.map((pair, i) => [...pair, ...random[i % count].slice(2)]), ...random];
}

/** Calls `judge` with the results before and after, and the arguments, and expects it to find nothing wrong. */
function compare(name, signature, lower, judge, { count = 60, scalar = anyBits } = {}) {
  const [before, after] = [oneInstruction(name, signature), oneInstruction(name, signature)];
  expect(lower(after)).toBe(true);
  validate(after);
  const wrong = argumentLists(before.functions[0].params, count, scalar)
    .map((args) => ({ args, expected: call(before, args), actual: call(after, args) }))
    .find(({ args, expected, actual }) => !expected.every((bits, i) => judge(bits, actual[i], args)));
  expect(wrong, `${name} ${signature}`).toBeUndefined();
  return show(after);
}

const identical = (expected, actual) => expected === actual;
const identicalFloats = (bits) => (x, y) => Object.is(decodeFloat(x, bits), decodeFloat(y, bits));
const unlessByZero = (expected, actual, [, [divisor]]) => Number(divisor) === 0 || expected === actual;
const without =
  (...lacks) =>
  (module) =>
    lowerAlu(module, { lacks });

const DIVISIONS = ['udiv', 'umod', 'idiv', 'irem', 'imod'];
const INTEGER_SHAPES = {
  'T -> T': 'ineg iabs isign inot bitfield_reverse',
  'T -> i32': 'bit_count find_lsb ufind_msb ifind_msb',
  'T T -> T': 'isub imin imax umin umax uadd_carry usub_borrow umul_high imul_high uadd_sat usub_sat',
  'T u32 -> T': 'urol uror',
};
const BASIC_SHAPES = {
  'T T -> T': 'iadd imul iand ior ixor',
  'T T -> bool': 'ieq ine ilt ige ult uge',
  'T u32 -> T': 'ishl ishr ushr',
  'bool T T -> T': 'bcsel',
};
const operations = (shapes, type) =>
  Object.entries(shapes).flatMap(([shape, names]) =>
    names.split(' ').map((name) => [name, shape.replaceAll('T', type)]),
  );

describe('integer division is exact', () => {
  test.each(DIVISIONS.flatMap((name) => ['u8', 'u16', 'u32'].map((type) => [name, type])))('%s on %s', (name, type) => {
    const text = compare(name, `${type} ${type} -> ${type}`, lowerIdiv, unlessByZero, { count: 300 });
    expect(text).not.toMatch(/div|mod|rem/);
  });

  test('bytes as half floats', () => {
    const lower = (module) => lowerIdiv(module, { halfFloatDivision: true });
    expect(compare('udiv', 'u8 u8 -> u8', lower, unlessByZero, { count: 1000 })).toContain('f16');
  });

  test.each(DIVISIONS)('%s on 64 bits', (name) => {
    compare(name, 'u64 u64 -> u64', without(...DIVISIONS), unlessByZero, { count: 200 });
  });
});

describe('64-bit integers on halves are exact', () => {
  const conversions = [
    ...['i2i', 'u2u'].flatMap((name) => ['u64 -> u16', 'u16 -> u64', 'u32 -> u64'].map((shape) => [name, shape])),
    ...['f16', 'f32', 'f64'].flatMap((float) => [
      ...['i2f', 'u2f'].map((name) => [name, `u64 -> ${float}`]),
      ...['f2i', 'f2u'].map((name) => [name, `${float} -> u64`]),
    ]),
    ['b2i', 'bool -> u64'],
  ];
  const all = [...operations(INTEGER_SHAPES, 'u64'), ...operations(BASIC_SHAPES, 'u64'), ...conversions];
  test.each([...all, ['udiv', 'u64 u64 -> u64']])('%s: %s', (name, signature) => {
    const text = compare(name, signature, lowerInt64, name === 'udiv' ? unlessByZero : identical);
    expect(text).not.toMatch(/[iu]64 = (?!pack_64)/);
  });
});

describe('other integer operations are exact', () => {
  test.each(operations(INTEGER_SHAPES, 'u32'))('without %s', (name, signature) => {
    compare(name, signature, without(name), identical);
  });

  test('without any search for bits', () => {
    compare('find_lsb', 'u32x2 -> i32x2', without('find_lsb', 'ufind_msb', 'ifind_msb'), identical);
  });

  test.each(['ubitfield_extract', 'ibitfield_extract', 'bitfield_insert'])('without %s', (name) => {
    for (const [type, limit] of [
      ['u32x2', 34],
      ['u64', 66],
    ]) {
      const signature = `${name === 'bitfield_insert' ? `${type} ` : ''}${type} i32 i32 -> ${type}`;
      const scalar = (operand) => (operand.base === 'int' ? fc.nat(limit) : anyBits(operand));
      compare(name, signature, without(name), identical, { count: 200, scalar });
    }
  });

  test.each([...operations(INTEGER_SHAPES, 'u8'), ...operations(BASIC_SHAPES, 'u16')])(
    'widened %s: %s',
    (name, signature) => {
      expect(compare(name, signature, lowerBitSize, identical)).not.toMatch(/[iu](8|16) = (?![iu]2[iu]|b2i)/);
    },
  );

  test.each(['u64 -> u8x8', 'u8x4 -> u32', 'u16x4 -> u64', 'u64x2 -> u32x4'])(
    'bitcast %s in split forms, and back',
    (signature) => {
      expect(compare('bitcast', signature, lowerPack, identical)).not.toContain('bitcast');
      const splits = Object.keys(Op).filter((name) => name.includes('_split'));
      compare('bitcast', signature, (module) => lowerPack(module) && lowerAlu(module, { lacks: splits }), identical);
    },
  );
});

describe('float operations', () => {
  const exact = 'fneg fabs fceil ftrunc fround_even fsat fsign.exact frexp_sig'.split(' ');
  test.each(exact.flatMap((name) => [16, 32, 64].map((bits) => [name, bits])))(
    '%s keeps every one of %i bits',
    (name, bits) => {
      compare(name, `f${bits} -> f${bits}`, without(name.split('.')[0]), identicalFloats(bits));
    },
  );

  test.each([16, 32, 64])('frexp_exp and ldexp keep every one of %i bits', (bits) => {
    compare('frexp_exp', `f${bits} -> i32`, without('frexp_exp'), identical);
    compare('ldexp', `f${bits} i32 -> f${bits}`, without('ldexp'), identicalFloats(bits));
  });

  test('fquantize16 and the half packs keep every bit', () => {
    compare('fquantize16', 'f32 -> f32', without('fquantize16'), identicalFloats(32));
    compare('pack_half_2x16', 'f32x2 -> u32', lowerPack, identical);
    compare('unpack_half_2x16', 'u32 -> f32x2', lowerPack, identical);
  });

  const close = (expected, actual) => {
    const [x, y] = [decodeFloat(expected, 32), decodeFloat(actual, 32)];
    return !Number.isFinite(x) || Math.abs(x - y) <= 2e-6 * (1 + Math.abs(x));
  };
  const within = (reach) => () =>
    fc.noBias(fc.integer({ min: -999, max: 999 })).map((n) => encodeFloat((n * reach) / 999, 32));
  test.each([
    ...'fexp flog fsin fcos fatan fsinh fcosh ftanh fasinh facosh fsqrt ffract'
      .split(' ')
      .map((name) => [name, 'f32', 8]),
    ...'fasin facos fatanh ftan'.split(' ').map((name) => [name, 'f32', 1]),
    ...'fatan2 fpow fdiv fmod frem fsub'.split(' ').map((name) => [name, 'f32 f32', 4]),
    ['ffma', 'f32 f32 f32', 2],
  ])('%s stays within rounding', (name, sources, reach) => {
    compare(name, `${sources} -> f32`, without(name), close, { count: 200, scalar: within(reach) });
  });

  test.each(['fatan', 'ftanh'])('%s holds at the extremes', (name) => {
    compare(name, 'f32 -> f32', without(name), close);
  });
});

/** Integer operations in terms of simpler ones of the same size. All are exact. */
import type { Builder } from '../../../ir/builder.ts';
import type { Value } from '../../../ir/instr.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { withBase } from '../../../ir/types.ts';
import { DOUBLE_WORD_RECIPES } from './double-word.ts';
import { resize, signMask } from './helpers.ts';
import type { Recipe, Recipes } from './lacks.ts';

/** A constant like `model` with alternating runs of ones and zeros, the lowest run being ones: 0x5555, 0x3333. */
function stripes(b: Builder, model: Value, run: number): Value {
  const all = (1n << BigInt(model.type.bits)) - 1n;
  return b.literal(withBase(model.type, 'uint'), all / ((1n << BigInt(run)) + 1n));
}

const extractField =
  (shiftDown: Opcode): Recipe =>
  (b, [x, ...field]) => {
    const [offset, width] = field.map((value) => resize(b, Op.u2u, value, 32));
    const { bits } = x.type;
    const room = b.isub(bits, offset);
    const fits = b.iand(b.ult(offset, bits), b.ult(b.isub(width, 1), room));
    return b.bcsel(fits, b.alu(shiftDown, b.ishl(x, b.isub(room, width)), b.isub(bits, width)), 0);
  };

const insertField: Recipe = (b, [base, value, ...field]) => {
  const [offset, width] = field.map((part) => resize(b, Op.u2u, part, 32));
  const { bits } = base.type;
  const ones = b.ushr(b.literal(withBase(base.type, 'uint'), -1), b.isub(bits, width));
  const mask = b.bcsel(b.ieq(width, 0), 0, b.ishl(ones, offset));
  const fits = b.iand(b.uge(bits, offset), b.uge(b.isub(bits, offset), width));
  return b.bcsel(fits, b.ixor(base, b.iand(b.ixor(base, b.ishl(value, offset)), mask)), 0);
};

/** Sums neighbouring fields of 1, 2 and 4 bits, and then all four bytes. */
const countBits: Recipe = (b, [x]) => {
  let sums = resize(b, Op.u2u, x, 32);
  for (const run of [1, 2, 4]) {
    const mask = stripes(b, sums, run);
    sums = b.iadd(b.iand(sums, mask), b.iand(b.ushr(sums, run), mask));
  }
  return b.ushr(b.imul(sums, 0x0101_0101), 24);
};

const reverseBits: Recipe = (b, [x]) => {
  let reversed = x;
  for (let run = 1; run < x.type.bits; run *= 2) {
    const mask = stripes(b, x, run);
    reversed = b.ior(b.ishl(b.iand(reversed, mask), run), b.iand(b.ushr(reversed, run), mask));
  }
  return reversed;
};

const highestBit: Recipe = (b, [x], _, lacks) => {
  let rest = resize(b, Op.u2u, x, 32);
  if (!lacks.includes(Op.ifind_msb, 32)) return b.bcsel(b.ilt(rest, 0), 31, b.ifind_msb(rest));
  let position = b.bcsel(b.ieq(rest, 0), b.int(-1), 0);
  for (const run of [16, 8, 4, 2, 1]) {
    const step = b.bcsel(b.ult(rest, 1 << run), b.int(0), run);
    position = b.iadd(position, step);
    rest = b.ushr(rest, step);
  }
  return position;
};

export const INTEGER_RECIPES: Recipes = {
  ineg: (b, [x], _, lacks) => (lacks.includes(Op.isub, x.type.bits) ? b.iadd(b.inot(x), 1) : b.isub(0, x)),
  isub: (b, [x, y]) => b.iadd(x, b.ineg(y)),
  inot: (b, [x]) => b.ixor(x, -1),
  iabs: (b, [x]) => b.imax(x, b.ineg(x)),
  isign: (b, [x]) => b.imin(b.imax(x, -1), 1),
  imin: (b, [x, y]) => b.bcsel(b.ilt(x, y), x, y),
  imax: (b, [x, y]) => b.bcsel(b.ilt(x, y), y, x),
  umin: (b, [x, y]) => b.bcsel(b.ult(x, y), x, y),
  umax: (b, [x, y]) => b.bcsel(b.ult(x, y), y, x),
  ...DOUBLE_WORD_RECIPES,
  ubitfield_extract: extractField(Op.ushr),
  ibitfield_extract: extractField(Op.ishr),
  bitfield_insert: insertField,
  bit_count: countBits,
  bitfield_reverse: reverseBits,
  find_lsb: (b, [x]) => b.ufind_msb(b.iand(x, b.ineg(x))),
  ifind_msb: (b, [x]) => b.ufind_msb(b.ixor(x, signMask(b, x))),
  ufind_msb: highestBit,
};

/** Integer operations whose bits leave the word: carries, upper halves of products, and rotations. All are exact. */
import type { Builder } from '../../../ir/builder.ts';
import type { Value } from '../../../ir/instr.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { signMask } from './helpers.ts';
import type { Recipes } from './lacks.ts';

/** These lean on nothing that a target could lack. */
type Recipe = (b: Builder, sources: Value[]) => Value;

/** The upper half of a product of narrow integers, which 32 bits hold whole. */
function narrowHighProduct(b: Builder, extend: Opcode, x: Value, y: Value): Value {
  const { bits } = x.type;
  return b.convert(Op.u2u, b.ushr(b.imul(b.convert(extend, x), b.convert(extend, y)), bits), bits);
}

/** Long multiplication, with digits of half the size. */
const unsignedHighProduct: Recipe = (b, [x, y]) => {
  if (x.type.bits < 32) return narrowHighProduct(b, Op.u2u, x, y);
  const half = x.type.bits / 2;
  const low = (value: Value): Value => b.iand(value, 2 ** half - 1);
  const high = (value: Value): Value => b.ushr(value, half);
  const [x0, x1, y0, y1] = [low(x), high(x), low(y), high(y)];
  const first = b.iadd(b.imul(x1, y0), high(b.imul(x0, y0)));
  const second = b.iadd(b.imul(x0, y1), low(first));
  return b.iadd(b.iadd(b.imul(x1, y1), high(first)), high(second));
};

/** Read as unsigned, a negative factor is 2^size too large, which adds the other factor to the upper half. */
const signedHighProduct: Recipe = (b, [x, y]) => {
  if (x.type.bits < 32) return narrowHighProduct(b, Op.i2i, x, y);
  return b.isub(b.umul_high(x, y), b.iadd(b.iand(signMask(b, x), y), b.iand(signMask(b, y), x)));
};

const rotate =
  (forwards: Opcode, backwards: Opcode): Recipe =>
  (b, [x, count]) => {
    const wrapped = (value: Value): Value => b.iand(value, x.type.bits - 1);
    return b.ior(b.alu(forwards, x, wrapped(count)), b.alu(backwards, x, wrapped(b.ineg(count))));
  };

export const DOUBLE_WORD_RECIPES: Partial<Record<keyof Recipes, Recipe>> = {
  uadd_carry: (b, [x, y]) => b.convert(Op.b2i, b.ult(b.iadd(x, y), x), x.type.bits),
  usub_borrow: (b, [x, y]) => b.convert(Op.b2i, b.ult(x, y), x.type.bits),
  umul_high: unsignedHighProduct,
  imul_high: signedHighProduct,
  urol: rotate(Op.ishl, Op.ushr),
  uror: rotate(Op.ushr, Op.ishl),
};

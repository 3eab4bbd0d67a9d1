/** Exact integer division through a float reciprocal. What a division by zero gives is unspecified. */
import type { Builder } from '../../../ir/builder.ts';
import { Flag, type Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { signMask } from './helpers.ts';
import type { Recipes } from './lacks.ts';

/**
 * The quotient of floats that hold whole numbers, at least two bits narrower than their significand. The added half
 * keeps the result away from every whole number by more than the reciprocal can be off.
 */
export function wholeQuotient(b: Builder, dividend: Value, divisor: Value): Value {
  b.flags = (b.flags | Flag.Exact) & ~Flag.Relaxed;
  return b.fmul(b.fadd(dividend, 0.5), b.frcp(divisor));
}

function divideNarrow(b: Builder, dividend: Value, divisor: Value, floatBits: number): [Value, Value] {
  const toFloat = (value: Value): Value => b.convert(Op.u2f, value, floatBits);
  const quotient = b.convert(Op.f2u, wholeQuotient(b, toFloat(dividend), toFloat(divisor)), dividend.type.bits);
  return [quotient, b.isub(dividend, b.imul(quotient, divisor))];
}

/**
 * Estimates 2^size ÷ divisor from below, and doubles the estimate's 21 good bits by Newton's method until they fill
 * the size. The quotient that follows is at most 2 too small.
 */
function divideWide(b: Builder, dividend: Value, divisor: Value): [Value, Value] {
  const { bits } = dividend.type;
  b.flags |= Flag.Exact;
  const scale = 2 ** bits * (1 - 2 ** -22);
  let reciprocal = b.convert(Op.f2u, b.fmul(b.frcp(b.convert(Op.u2f, divisor)), scale), bits);
  const negated = b.ineg(divisor);
  for (let good = 21; good < bits; good *= 2) {
    reciprocal = b.iadd(reciprocal, b.umul_high(reciprocal, b.imul(reciprocal, negated)));
  }
  let quotient = b.umul_high(dividend, reciprocal);
  let remainder = b.isub(dividend, b.imul(quotient, divisor));
  for (let correction = 0; correction < 2; correction++) {
    const isShort = b.uge(remainder, divisor);
    quotient = b.bcsel(isShort, b.iadd(quotient, 1), quotient);
    remainder = b.bcsel(isShort, b.isub(remainder, divisor), remainder);
  }
  return [quotient, remainder];
}

const negatedBy = (b: Builder, mask: Value, value: Value): Value => b.isub(b.ixor(value, mask), mask);

/** @param halfFloats Divides 8-bit integers as 16-bit floats. */
export function divisionRecipes(halfFloats: boolean): Recipes {
  const divide = (b: Builder, x: Value, y: Value): [quotient: Value, remainder: Value] =>
    x.type.bits >= 32 ? divideWide(b, x, y) : divideNarrow(b, x, y, halfFloats && x.type.bits === 8 ? 16 : 32);
  return {
    udiv: (b, [x, y]) => divide(b, x, y)[0],
    umod: (b, [x, y]) => divide(b, x, y)[1],
    idiv: (b, [x, y]) => negatedBy(b, signMask(b, b.ixor(x, y)), b.udiv(b.iabs(x), b.iabs(y))),
    irem: (b, [x, y]) => negatedBy(b, signMask(b, x), b.umod(b.iabs(x), b.iabs(y))),
    imod: (b, [x, y]) => {
      const remainder = b.irem(x, y);
      const hasWrongSign = b.iand(b.ine(remainder, 0), b.ilt(b.ixor(remainder, y), 0));
      return b.bcsel(hasWrongSign, b.iadd(remainder, y), remainder);
    },
  };
}

/** Transcendental functions in terms of exp2, log2 and polynomials, at the precision of 32 bits. */
import type { Builder } from '../../../ir/builder.ts';
import type { Value } from '../../../ir/instr.ts';
import { widened } from './float.ts';
import type { Recipe, Recipes } from './lacks.ts';

// The coefficients of x, x³, x⁵ and so on, from interpolation at Chebyshev nodes.
/** atan(x) on [0, 1], within 7e-8. */
const ARCTANGENT = [
  0.999999882, -0.333318127, 0.199669618, -0.140032902, 0.0986886546, -0.0588297531, 0.0237805186, -0.00455979199,
];
/** sin(2πx) on [-0.5, 0.5], within 5e-9. */
const SINE_OF_TURNS = [2 * Math.PI, -41.3417004, 81.6051308, -76.7030056, 42.0258515, -14.8995784, 3.23778009];

function oddPolynomial(b: Builder, x: Value, coefficients: readonly number[]): Value {
  const square = b.fmul(x, x);
  const [highest, ...rest] = coefficients.toReversed();
  const sum = rest.reduce(
    (higher, coefficient) => b.fadd(b.fmul(higher, square), coefficient),
    b.literal(x.type, highest),
  );
  return b.fmul(sum, x);
}

function sineOfTurns(b: Builder, turns: Value): Value {
  return oddPolynomial(b, b.fsub(turns, b.ffloor(b.fadd(turns, 0.5))), SINE_OF_TURNS);
}

const toTurns = (b: Builder, radians: Value): Value => b.fmul(radians, 0.5 / Math.PI);

/** The angle of a point in the first quadrant other than the origin. */
function quadrantAngle(b: Builder, y: Value, x: Value): Value {
  const angle = oddPolynomial(b, b.fdiv(b.fmin(x, y), b.fmax(x, y)), ARCTANGENT);
  return b.bcsel(b.flt(x, y), b.fsub(Math.PI / 2, angle), angle);
}

const withSignOf = (b: Builder, x: Value, magnitude: Value): Value =>
  b.bcsel(b.flt(x, 0), b.fneg(magnitude), magnitude);

const mirroredFor = (b: Builder, x: Value, angle: Value): Value => b.bcsel(b.flt(x, 0), b.fsub(Math.PI, angle), angle);

/** The other side of a right triangle whose hypotenuse is 1. */
const otherSide = (b: Builder, x: Value): Value => b.fsqrt(b.fmul(b.fsub(1, x), b.fadd(1, x)));

const atan2: Recipe = (b, [y, x]) => {
  const angle = b.bcsel(b.feq(y, 0), 0, quadrantAngle(b, b.fabs(y), b.fabs(x)));
  // The reciprocal shows the sign of a zero.
  return withSignOf(b, b.fmin(y, b.frcp(y)), mirroredFor(b, x, angle));
};

const tanh: Recipe = (b, [x]) => {
  // Beyond 10 the result is 1 anyway, and the exponential would overflow.
  const grown = b.fexp(b.fmul(b.fclamp(x, -10, 10), 2));
  return b.fdiv(b.fsub(grown, 1), b.fadd(grown, 1));
};

export const TRANSCENDENTAL_RECIPES: Recipes = {
  fexp: widened((b, [x]) => b.fexp2(b.fmul(x, Math.LOG2E))),
  flog: (b, [x]) => b.fmul(b.flog2(x), Math.LN2),
  fpow: widened((b, [x, y]) => b.fexp2(b.fmul(b.flog2(x), y))),
  fsin: widened((b, [x]) => sineOfTurns(b, toTurns(b, x))),
  fcos: widened((b, [x]) => sineOfTurns(b, b.fadd(toTurns(b, x), 0.25))),
  ftan: (b, [x]) => b.fdiv(b.fsin(x), b.fcos(x)),
  fatan: widened((b, [x]) => withSignOf(b, x, quadrantAngle(b, b.fabs(x), b.literal(x.type, 1)))),
  fasin: widened((b, [x]) => withSignOf(b, x, quadrantAngle(b, b.fabs(x), otherSide(b, x)))),
  facos: widened((b, [x]) => mirroredFor(b, x, quadrantAngle(b, otherSide(b, x), b.fabs(x)))),
  fatan2: widened(atan2),
  fsinh: widened((b, [x]) => b.fmul(b.fsub(b.fexp(x), b.fexp(b.fneg(x))), 0.5)),
  fcosh: widened((b, [x]) => b.fmul(b.fadd(b.fexp(x), b.fexp(b.fneg(x))), 0.5)),
  ftanh: widened(tanh),
  fasinh: widened((b, [x]) => withSignOf(b, x, b.flog(b.fadd(b.fabs(x), b.fsqrt(b.fadd(b.fmul(x, x), 1)))))),
  facosh: widened((b, [x]) => b.flog(b.fadd(x, b.fsqrt(b.fmul(b.fsub(x, 1), b.fadd(x, 1)))))),
  fatanh: widened((b, [x]) => b.fmul(b.flog(b.fdiv(b.fadd(1, x), b.fsub(1, x))), 0.5)),
};

/** Float arithmetic. Results round to nearest even, and denormals are kept. */
import { roundFloat } from '../bits.ts';
import * as math from '../math.ts';
import { withBase } from '../types.ts';
import { alu, composite, type Opcode, Trait } from './define.ts';

const unary = (name: string, meaning: (a: number) => number): Opcode => alu(name, 'f -> f', meaning);

const binary = (name: string, meaning: (a: number, b: number, size: number) => number, traits?: Trait): Opcode =>
  alu(name, 'f f -> f', meaning, traits);

const compare = (name: string, meaning: (a: number, b: number) => boolean, traits?: Trait): Opcode =>
  alu(name, 'f f -> b*', meaning, traits);

/** A NaN gives way to the other source, and -0 is below +0. */
const ignoringNaN =
  (choose: (a: number, b: number) => number) =>
  (a: number, b: number): number =>
    Number.isNaN(a) ? b : Number.isNaN(b) ? a : choose(a, b);

const remainder =
  (toWhole: (quotient: number) => number) =>
  (a: number, b: number, size: number): number =>
    a - roundFloat(b * toWhole(roundFloat(a / b, size)), size);

export const fneg = unary('fneg', (a) => -a);
export const fabs = unary('fabs', Math.abs);
/** Clamps to [0, 1]; NaN gives 0. */
export const fsat = unary('fsat', (a) => (a > 0 ? Math.min(a, 1) : 0));
/** -1 or 1; zeros stay, and NaN gives 0. */
export const fsign = unary('fsign', (a) => (Number.isNaN(a) ? 0 : Math.sign(a)));
export const ffloor = unary('ffloor', Math.floor);
export const fceil = unary('fceil', Math.ceil);
export const ftrunc = unary('ftrunc', Math.trunc);
export const fround_even = unary('fround_even', math.roundEven);
export const ffract = unary('ffract', (a) => a - Math.floor(a));
export const frcp = unary('frcp', (a) => 1 / a);
export const fsqrt = unary('fsqrt', Math.sqrt);
export const frsq = unary('frsq', (a) => 1 / Math.sqrt(a));
export const fexp2 = unary('fexp2', math.exp2);
export const flog2 = unary('flog2', math.log2);
export const fexp = unary('fexp', math.exp);
export const flog = unary('flog', math.log);
export const fsin = unary('fsin', math.sin);
export const fcos = unary('fcos', math.cos);
export const ftan = unary('ftan', math.tan);
export const fasin = unary('fasin', math.asin);
export const facos = unary('facos', math.acos);
export const fatan = unary('fatan', math.atan);
export const fsinh = unary('fsinh', math.sinh);
export const fcosh = unary('fcosh', math.cosh);
export const ftanh = unary('ftanh', math.tanh);
export const fasinh = unary('fasinh', math.asinh);
export const facosh = unary('facosh', math.acosh);
export const fatanh = unary('fatanh', math.atanh);
/** Rounds to what 16 bits hold, with their denormals as zero. */
export const fquantize16 = unary('fquantize16', (a) => (Math.abs(a) < 1 / 16384 ? a * 0 : roundFloat(a, 16)));

export const fadd = binary('fadd', (a, b) => a + b, Trait.Commutative);
export const fsub = binary('fsub', (a, b) => a - b);
export const fmul = binary('fmul', (a, b) => a * b, Trait.Commutative);
export const fdiv = binary('fdiv', (a, b) => a / b);
/** The remainder with the sign of the divisor. */
export const fmod = binary('fmod', remainder(Math.floor));
/** The remainder with the sign of the dividend. */
export const frem = binary('frem', remainder(Math.trunc));
export const fmin = binary('fmin', ignoringNaN(Math.min), Trait.Commutative);
export const fmax = binary('fmax', ignoringNaN(Math.max), Trait.Commutative);
export const fpow = binary('fpow', math.pow);
/** The angle of the point whose y is the first source and whose x is the second. */
export const fatan2 = binary('fatan2', math.atan2);
/** a × b + c. A target may or may not round the product. */
export const ffma = alu('ffma', 'f f f -> f', (a, b, c) => a * b + c, Trait.Commutative);

export const ldexp = alu('ldexp', 'f i* -> f', (a, exponent) => math.ldexp(a, Number(exponent)));
/** In ±[0.5, 1). Zero, infinity and NaN are their own significand. */
export const frexp_sig = unary('frexp_sig', (a) => math.ldexp(a, -math.exponentOf(a)));
export const frexp_exp = alu('frexp_exp', 'f -> i32', math.exponentOf);

// With a NaN, only fneu is true. The other unordered comparisons are `inot` of these.
export const flt = compare('flt', (a, b) => a < b);
export const fge = compare('fge', (a, b) => a >= b);
export const feq = compare('feq', (a, b) => a === b, Trait.Commutative);
export const fneu = compare('fneu', (a, b) => a !== b, Trait.Commutative);
export const fneo = composite('fneo', 'f f -> b*', (m, a, b) => m.ior(m.flt(a, b), m.flt(b, a)), Trait.Commutative);
export const fisnan = composite('fisnan', 'f -> b*', (m, a) => m.fneu(a, a));
export const fisinf = composite('fisinf', 'f -> b*', (m, a) => m.feq(m.fabs(a), Infinity));

export const fradians = composite('fradians', 'f -> f', (m, a) => m.fmul(a, Math.PI / 180));
export const fdegrees = composite('fdegrees', 'f -> f', (m, a) => m.fmul(a, 180 / Math.PI));
export const fclamp = composite('fclamp', 'f f f -> f', (m, x, low, high) => m.fmin(m.fmax(x, low), high));
/** GLSL's mix. */
export const flrp = composite('flrp', 'f f f -> f', (m, a, b, t) => m.fadd(m.fmul(a, m.fsub(1, t)), m.fmul(b, t)));
export const fstep = composite('fstep', 'f f -> f', (m, edge, x) =>
  m.bcsel(m.flt(x, edge), m.literal(withBase(x.type, 'float'), 0), 1),
);

export const fsmoothstep = composite('fsmoothstep', 'f f f -> f', (m, low, high, x) => {
  const t = m.fsat(m.fdiv(m.fsub(x, low), m.fsub(high, low)));
  return m.fmul(m.fmul(t, t), m.fsub(3, m.fmul(t, 2)));
});

/** The values of constant expressions, and conversions between them. */
import { type Datum, decode, encode, roundFloat } from '../../../ir/bits.ts';
import { ABSTRACT_FLOAT, ABSTRACT_INT, BOOL, Domain, F16, I32, partType, U32, type WgslType } from './types.ts';

/** A bigint for an abstract integer, else a number. A bool is 0 or 1. */
export type Scalar = number | bigint;

/** The components of a scalar, a vector or a matrix, or the parts of a struct or an array. */
export type Constant = readonly Scalar[] | readonly Constant[];

/** The zero value of every struct and array, which takes no room however large they are. */
export const ZERO: Constant = [];

export const LARGEST_F16 = 65504;
const LARGEST_F32 = 3.4028234663852886e38;

/** Evaluation broke a rule of the language. The checker gives it a place. */
export class EvaluationError extends Error {}

export function zeroOf(type: WgslType): Constant {
  if (type.numeric === null) return ZERO;
  return new Array<Scalar>(type.width * type.columns).fill(type.scalar === ABSTRACT_INT ? 0n : 0);
}

/** A member, an element, a column or a component. */
export function partOf(constant: Constant, type: WgslType, index: number): Constant {
  if (type.numeric === null) return constant === ZERO ? zeroOf(partType(type, index)) : (constant[index] as Constant);
  const count = type.element.width;
  return constant.slice(index * count, (index + 1) * count);
}

export function fitsInteger(value: Scalar, type: WgslType): boolean {
  if (type === ABSTRACT_INT) return BigInt.asIntN(64, value as bigint) === value;
  return type === I32 ? value >= -0x8000_0000 && value <= 0x7fff_ffff : value >= 0 && value <= 0xffff_ffff;
}

export function outOfRange(value: Scalar | string, type: WgslType): EvaluationError {
  return new EvaluationError(`${value} does not fit ${type.name}`);
}

/** Floats saturate at the last integers that their own type can hold. */
function truncate(value: number, from: WgslType, to: WgslType): number {
  const highest = from === ABSTRACT_FLOAT ? [0x7fff_ffff, 0xffff_ffff] : [0x7fff_ff80, 0xffff_ff00];
  const [low, high] = to === I32 ? [-0x8000_0000, highest[0]] : [0, highest[1]];
  return Math.max(low, Math.min(high, Math.trunc(value))) + 0;
}

function convertScalar(value: Scalar, from: WgslType, to: WgslType): Scalar {
  const number = Number(value);
  if (to === BOOL) return number === 0 ? 0 : 1;
  if (to === ABSTRACT_FLOAT) return number;
  if (to.domain & Domain.Float) {
    if (Math.abs(number) > (to === F16 ? LARGEST_F16 : LARGEST_F32)) throw outOfRange(value, to);
    return roundFloat(number, to.bits);
  }
  if (from.domain & Domain.Float) return truncate(number, from, to);
  if (from === ABSTRACT_INT && !fitsInteger(number, to)) throw outOfRange(value, to);
  return to === U32 ? number >>> 0 : number | 0;
}

/** Arrays that have been converted, by the type of their scalars now. Constants share parts, and so must the results. */
export type Conversions = Map<Constant, Map<WgslType, Constant>>;

/** The same value in a type of the same shape. */
export function convertConstant(constant: Constant, from: WgslType, to: WgslType, known: Conversions): Constant {
  if (from === to || constant === ZERO) return constant;
  if (to.kind === 'scalar') return [convertScalar(constant[0] as Scalar, from, to)];
  if (to.numeric !== null) return (constant as Scalar[]).map((value) => convertScalar(value, from.scalar, to.scalar));
  const results = known.get(constant) ?? new Map<WgslType, Constant>();
  const result =
    results.get(to.scalar) ??
    (constant as Constant[]).map((part, i) => convertConstant(part, partType(from, i), partType(to, i), known));
  known.set(constant, results.set(to.scalar, result));
  return result;
}

export function toDatum(constant: Constant, { numeric }: WgslType): Datum {
  return { type: numeric!, constant: (constant as Scalar[]).map((value) => encode(value, numeric!)) };
}

/** What the evaluator computed. An infinity or a NaN is an error in a constant expression. */
export function fromDatum({ constant }: Datum, type: WgslType): Constant {
  if (type.scalar === ABSTRACT_INT) return constant.map((bits) => BigInt.asIntN(64, bits as bigint));
  const values = constant.map((bits) => decode(bits, type.numeric!));
  if (values.some(Number.isNaN)) throw new EvaluationError('the result is not a number');
  if (!values.every(Number.isFinite)) throw outOfRange('the result', type.scalar);
  return values;
}

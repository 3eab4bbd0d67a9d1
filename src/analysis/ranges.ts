/** Bounds on values, found on demand by looking a few instructions back. */
import { Flag, type Instr, type Value } from '../ir/instr.ts';
import * as Op from '../ir/ops.ts';
import { componentOf, componentsOf, compose, type Swizzle, widthOf } from '../ir/swizzle.ts';

/** Every channel is between `low` and `high`, or else is NaN if `mayBeNaN`. */
export interface FloatRange {
  low: number;
  high: number;
  mayBeNaN: boolean;
}

const MAX_DEPTH = 5;

const range = (low: number, high: number, mayBeNaN: boolean): FloatRange => ({ low, high, mayBeNaN });
const ANY = range(-Infinity, Infinity, true);
const NOT_NEGATIVE = range(0, Infinity, true);

function union(a: FloatRange, b: FloatRange): FloatRange {
  return range(Math.min(a.low, b.low), Math.max(a.high, b.high), a.mayBeNaN || b.mayBeNaN);
}

/** Only `nan_aware` minima and maxima are sure to drop a NaN in every output format. */
function extreme(
  choose: (a: number, b: number) => number,
  a: FloatRange,
  b: FloatRange,
  dropsNaN: boolean,
): FloatRange {
  let result = range(choose(a.low, b.low), choose(a.high, b.high), false);
  if (a.mayBeNaN) result = union(result, b);
  if (b.mayBeNaN) result = union(result, a);
  result.mayBeNaN = dropsNaN ? a.mayBeNaN && b.mayBeNaN : a.mayBeNaN || b.mayBeNaN;
  return result;
}

function isSquare(instr: Instr): boolean {
  return instr.src(0) === instr.src(1) && instr.use(0).swizzle === instr.use(1).swizzle;
}

export function floatRange(value: Value, swizzle: Swizzle, depth = MAX_DEPTH): FloatRange {
  if (value.isConstant) {
    let [low, high] = [Infinity, -Infinity];
    for (let channel = widthOf(swizzle) - 1; channel >= 0; channel--) {
      const number = value.floatAt(componentOf(swizzle, channel));
      low = Math.min(low, number);
      high = Math.max(high, number);
    }
    return Number.isNaN(low) ? ANY : range(low, high, false);
  }
  return depth > 0 && value.op.kind === 'alu' ? resultRange(value, swizzle, depth) : ANY;
}

function resultRange(value: Value, swizzle: Swizzle, depth: number): FloatRange {
  const source = (i: number): FloatRange => floatRange(value.src(i), compose(value.use(i).swizzle, swizzle), depth - 1);
  const dropsNaN = value.has(Flag.NanAware);
  switch (value.op) {
    case Op.b2f:
    case Op.fstep:
    case Op.fsat:
      return range(0, 1, false);
    case Op.ffract:
    case Op.fsmoothstep:
      return range(0, 1, true);
    case Op.u2f:
      return range(0, Infinity, false);
    case Op.i2f:
      return range(-Infinity, Infinity, false);
    case Op.fabs:
    case Op.fsqrt:
    case Op.frsq:
    case Op.fexp:
    case Op.fexp2:
    case Op.length:
    case Op.distance:
      return NOT_NEGATIVE;
    case Op.fdot:
      return isSquare(value) ? NOT_NEGATIVE : ANY;
    case Op.fmul:
    case Op.fadd:
      return (value.op === Op.fmul && isSquare(value)) || (source(1).low >= 0 && source(0).low >= 0)
        ? NOT_NEGATIVE
        : ANY;
    case Op.fmin:
      return extreme(Math.min, source(0), source(1), dropsNaN);
    case Op.fmax:
      return extreme(Math.max, source(0), source(1), dropsNaN);
    case Op.fclamp:
      return extreme(Math.min, extreme(Math.max, source(0), source(1), dropsNaN), source(2), dropsNaN);
    case Op.bcsel:
      return union(source(1), source(2));
    default:
      return ANY;
  }
}

/** A bound that the caller knows from elsewhere, or infinity. */
export type KnownBound = (value: Value, swizzle: Swizzle) => number;

/** A number that no channel, read as an unsigned integer of up to 32 bits, is above. */
export function unsignedBound(value: Value, swizzle: Swizzle, known?: KnownBound, depth = MAX_DEPTH): number {
  const bound = boundBySources(value, swizzle, known, depth);
  return known === undefined || value.isConstant ? bound : Math.min(bound, known(value, swizzle));
}

function boundBySources(value: Value, swizzle: Swizzle, known: KnownBound | undefined, depth: number): number {
  if (value.type.bits > 32) return Infinity;
  const largest = -1 >>> (32 - value.type.bits);
  if (value.isConstant) return Math.max(...componentsOf(swizzle).map((component) => value.uintAt(component)));
  if (depth === 0) return largest;
  const source = (i: number): number =>
    unsignedBound(value.src(i), compose(value.use(i).swizzle, swizzle), known, depth - 1);
  const least = (i: number): number => (value.src(i).isConstant ? Math.min(...value.src(i).constant.map(Number)) : 0);
  switch (value.op) {
    case Op.b2i:
      return 1;
    case Op.iand:
    case Op.umin:
      return Math.min(source(0), source(1));
    case Op.umod:
      return least(1) > 0 ? Math.min(source(0), source(1) - 1) : largest;
    case Op.udiv:
      return least(1) > 0 ? Math.floor(source(0) / least(1)) : largest;
    case Op.idiv:
      return least(1) > 0 && Math.max(source(0), source(1)) <= largest / 2 ? Math.floor(source(0) / least(1)) : largest;
    case Op.isub:
      return least(0) >= source(1) ? source(0) : largest;
    case Op.ushr:
      return source(1) < value.type.bits ? source(0) >>> least(1) : largest;
    case Op.iadd:
      return Math.min(source(0) + source(1), largest);
    case Op.imul:
      return Math.min(source(0) * source(1), largest);
    case Op.u2u:
      return Math.min(source(0), largest);
    case Op.bcsel:
      return Math.max(source(1), source(2));
    default:
      return largest;
  }
}

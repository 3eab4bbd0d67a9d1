/** The counters of random loops. */
import { type Builder, F32, I32, Op, type Type, type Value, type Variable } from '../../src/ir/index.ts';
import type { Choices } from './choices.ts';
import type { Expressions } from './expressions.ts';
import type { Palette } from './types.ts';

export const MAX_TRIPS = 4;

interface Counter {
  variable: Variable;
  /** Breaks if the count is over. */
  test(): void;
  step(): void;
}

/** A row of numbers, and the tests that tell its end. */
interface Progression {
  type: Type;
  start: number;
  next(value: Value): Value;
  goesOn(value: Value): Value;
  hasEnded(value: Value): Value;
}

/** @param trips A word. Wherever a loop has its test and its step, it ends within a turn or two of that. */
function integers(choices: Choices, palette: Palette, b: Builder, trips: Value): Progression {
  const type = choices.oneIn(4) ? palette.integer(1) : choices.pick([palette.word, I32]);
  const stride = choices.pick([1, 1, 1, 2, -1, -3]);
  const start = stride < 0 ? -stride * (MAX_TRIPS + 1) : choices.below(3);
  const sized = type.bits === 32 ? trips : b.convert(Op.u2u, trips, type.bits);
  const end = trips.isConstant ? b.literal(type, start + stride * trips.intAt()) : b.iadd(b.imul(sized, stride), start);
  const [less, atLeast] = palette.features.bits && choices.oneIn(2) ? [Op.ult, Op.uge] : [Op.ilt, Op.ige];
  const ordered = (value: Value): [Value, Value] => (stride > 0 ? [value, end] : [end, value]);
  const isSubtracted = stride < 0 && choices.oneIn(2);
  return {
    type,
    start,
    next: (value) => (isSubtracted ? b.isub(value, -stride) : b.iadd(value, stride)),
    goesOn: (value) => b.alu(less, ...ordered(value)),
    hasEnded: (value) => b.alu(atLeast, ...ordered(value)),
  };
}

/** As in `for (float x = -1.0; x <= 1.0; x++)`. */
function floats(choices: Choices, b: Builder, trips: Value): Progression {
  const start = choices.between(-2, 1);
  const last = trips.isConstant ? b.float(start + trips.intAt() - 1) : b.fadd(b.convert(Op.i2f, trips), start - 1);
  return {
    type: F32,
    start,
    next: (value) => b.fadd(value, 1),
    goesOn: (value) => b.fge(last, value),
    hasEnded: (value) => b.flt(last, value),
  };
}

/** As in `for (int i = 8; i != 0; i /= 2)`. */
function halvings(choices: Choices, palette: Palette, b: Builder): Progression {
  const shifts = palette.features.bits && choices.oneIn(2);
  return {
    type: palette.word,
    start: choices.below(2 ** MAX_TRIPS),
    next: (value) => (shifts ? b.ushr(value, 1) : b.idiv(value, 2)),
    goesOn: (value) => b.ine(value, 0),
    hasEnded: (value) => b.ieq(value, 0),
  };
}

/** Declares a counter and gives it its first value. */
export function randomCounter(choices: Choices, palette: Palette, b: Builder, expressions: Expressions): Counter {
  const trips = choices.oneIn(3) ? expressions.below(MAX_TRIPS, 1) : b.uint(choices.below(MAX_TRIPS + 1));
  const { type, start, next, goesOn, hasEnded } = choices.weighted([
    [6, () => integers(choices, palette, b, trips)],
    [1, () => floats(choices, b, trips)],
    [1, () => halvings(choices, palette, b)],
  ]);
  const variable = b.fn.addLocal('i', type, palette.precisionFor(type));
  const leave = (): unknown => b.break();
  b.store(variable, b.literal(type, start));
  return {
    variable,
    test: choices.pick([
      () => b.if(hasEnded(b.load(variable)), leave),
      () => b.if(b.inot(goesOn(b.load(variable))), leave),
      () => b.if(goesOn(b.load(variable)), () => {}, leave),
    ]),
    step: () => b.store(variable, next(b.load(variable))),
  };
}

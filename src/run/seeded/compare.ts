/** Whether a change to a module has kept its results. */
import { decode } from '../../ir/bits.ts';
import type { Module } from '../../ir/module.ts';
import { type Outcome, runSeeded, SEEDED_MAX_STEPS, type SeededOptions, type Written } from './run.ts';

export interface CompareOptions {
  /** The relative error that a 32-bit float may have, or the absolute one below 0.1. With 0 the bits must be equal. */
  tolerance?: number;
  /** Runs of the first module with other roundings. What they change is too sensitive to judge. */
  roundings?: readonly Outcome[];
}

const DEFAULT_TOLERANCE = 1e-4;
/** Halves have thirteen bits fewer, but their errors are counted more closely. */
const HALF_FACTOR = 200;
/** In these, a small move shows that a result is sensitive. In the later ones, only a move past the tolerance does. */
const FIRST_ROUNDINGS = 8;
/** So many that a branch on a hash of the last bits goes its other way in one of them, even if it seldom does. */
const MOST_ROUNDINGS = 64;

function isClose(expected: Written, actual: Written | undefined, tolerance: number): boolean {
  if (actual === undefined || expected.bits === actual.bits) return actual !== undefined;
  if (tolerance === 0) return false;
  const { type, step = 0 } = expected;
  const [a, b] = [decode(expected.bits, type), decode(actual.bits, type)];
  if (type.base !== 'float') return step > 0 && Math.abs(a - b) <= step;
  const allowed = tolerance * (type.bits === 16 ? HALF_FACTOR : 1) * Math.max(Math.abs(a), 0.1);
  return !Number.isFinite(a) || Math.abs(a - b) <= allowed + step;
}

function show(value: Written | undefined): string {
  if (value === undefined) return 'undefined';
  return String(value.type.base === 'float' || value.type.bits < 64 ? decode(value.bits, value.type) : value.bits);
}

/** The first defined result of `before` that `after` lacks or has otherwise, in words; null if there is none. */
export function compareOutcomes(before: Outcome, after: Outcome, options: CompareOptions = {}): string | null {
  const { tolerance = DEFAULT_TOLERANCE, roundings = [] } = options;
  if (after.steps === Infinity) {
    // A lowering may add loops, and so use up a budget that was nearly spent.
    const mayRunLong = [before, ...roundings].some(({ steps }) => steps > SEEDED_MAX_STEPS / 8);
    return mayRunLong ? null : `seed ${before.seed}: a loop no longer ends`;
  }
  for (const [name, expected] of before.written) {
    const actual = after.written.get(name);
    if (isClose(expected, actual, tolerance)) continue;
    const isMovedBy = ({ written }: Outcome, i: number): boolean =>
      !isClose(expected, written.get(name), i < FIRST_ROUNDINGS ? tolerance / 8 : tolerance);
    if (roundings.some(isMovedBy)) continue;
    return `seed ${before.seed}: ${name} was ${show(expected)} and is ${show(actual)}`;
  }
  return null;
}

/** As `compareOutcomes`. While there is a difference, it asks for more runs of the first module with other roundings. */
export function unexplainedDifference(
  before: Outcome,
  after: Outcome,
  tolerance: number,
  rounded: (rounding: number) => Outcome,
): string | null {
  let difference = compareOutcomes(before, after, { tolerance });
  const roundings: Outcome[] = [];
  while (difference !== null && tolerance > 0 && roundings.length < MOST_ROUNDINGS) {
    roundings.push(rounded(roundings.length + 1));
    difference = compareOutcomes(before, after, { tolerance, roundings });
  }
  return difference;
}

export interface DifferenceOptions extends Pick<SeededOptions, 'entry' | 'exact'>, Pick<CompareOptions, 'tolerance'> {
  /** 0 to 3 by default, which is one of each kind of data. */
  seeds?: readonly number[];
  /** For the runs of the changed module alone. */
  after?: SeededOptions;
}

/**
 * Runs two versions of a module on the same seeded inputs. Returns the first difference that neither rounding nor
 * undefined behaviour accounts for, or null.
 */
export function differenceBetween(original: Module, changed: Module, options: DifferenceOptions = {}): string | null {
  const { seeds = [0, 1, 2, 3], entry, exact, tolerance = exact ? 0 : DEFAULT_TOLERANCE } = options;
  for (const seed of seeds) {
    const before = runSeeded(original, { seed, entry, exact });
    // The changed module is held to its bits: that it makes an infinity on the way does not matter.
    const after = runSeeded(changed, { entry, exact: true, like: before, ...options.after });
    const rounded = (rounding: number): Outcome => runSeeded(original, { seed, entry, exact, rounding });
    const difference = unexplainedDifference(before, after, tolerance, rounded);
    if (difference !== null) return difference;
  }
  return null;
}

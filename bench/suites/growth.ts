/**
 * What ten times the input costs, in time and in live memory, on generated shaders of awkward shapes. FULL=1 adds the
 * other steps and each pass alone, SHAPE=pattern chooses columns, COUNT the smaller size, and VERBOSE=1 shows the larger time.
 */
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { compile } from 'nir-ts';
import { type Sample, unlessRefused } from '../inputs.ts';
import { generated, SHAPE_NAMES } from '../shapes.ts';
import { PASS_STEPS, STEPS, type Step, timeStep } from '../steps.ts';
import { isChosen, ms, Table, times } from '../table.ts';

setFlagsFromString('--expose-gc');
const collect: () => void = runInNewContext('gc');

/** Of statements, branches or functions, with some twenty instructions each. */
const COUNT = Number(process.env.COUNT ?? 120);
const ROUNDS = 3;

/** A scalar profile, and one with vectors and floats alone, stand for the rest. The SIMD engine takes a minute. */
const isUsual = (label: string): boolean => !/lower for (?!gallivm|etnaviv)|simd/.test(label);

function timeGrowth(step: Step, pair: Sample[]): string {
  const [before, after] = timeStep(step, pair, [10, 1], ROUNDS);
  return times(after / before) + (process.env.VERBOSE ? ` ${ms(after)}` : '');
}

function liveBytes(): number {
  collect();
  return process.memoryUsage().heapUsed;
}

/** V8 holds on to some of the last compile, so an empty one comes before each look at what was there anyway. */
function restingBytes(): number {
  compile('void main() {}', { stage: 'vertex', from: 'glsl' });
  return liveBytes();
}

function peakBytes(sample: Sample): number {
  const words = sample.in('spirv');
  const before = restingBytes();
  const sizes: number[] = [];
  compile(words, { afterPass: () => sizes.push(liveBytes()) });
  return Math.max(...sizes) - Math.min(before, restingBytes());
}

export default function growth(): void {
  const shapes = SHAPE_NAMES.filter((name) => new RegExp(process.env.SHAPE ?? '').test(name));
  const pairs = shapes.map((shape) => [COUNT, 10 * COUNT].map((count) => generated(shape, count)));
  const table = new Table({ Step: 32 }, shapes);
  const steps = process.env.FULL ? [...STEPS, ...PASS_STEPS] : STEPS.filter(([label]) => isUsual(label));
  for (const [label, step] of steps.filter(([label]) => isChosen(label))) {
    table.row(label, ...pairs.map((pair) => unlessRefused(() => timeGrowth(step, pair)) ?? 'refused'));
  }
  if (isChosen('Live memory')) {
    table.row('Live memory', ...pairs.map(([small, large]) => times(peakBytes(large) / peakBytes(small))));
  }
}

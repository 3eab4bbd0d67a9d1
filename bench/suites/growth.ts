/**
 * What ten times the input costs, in time and in live memory, on generated shaders of awkward shapes. FULL=1 adds the
 * other steps and each pass alone, SHAPE=pattern chooses columns, COUNT the smaller size, and VERBOSE=1 shows the larger time.
 *
 * A cell has two figures. The first compares a large shader with ten small ones that are all in memory together, so the
 * collector has as much to copy for both, and what is left is the compiler's own growth. The second, in brackets, takes
 * the small ones one at a time: each then fits the caches, and ends before a collection has to copy it.
 */
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { compile } from 'nir-ts';
import { type Sample, unlessRefused } from '../inputs.ts';
import { median, milliseconds, sum } from '../measure.ts';
import { generated, SHAPE_NAMES } from '../shapes.ts';
import { type JobMaker, PASS_STEPS, STEPS, type Step } from '../steps.ts';
import { isChosen, ms, Table, times } from '../table.ts';

setFlagsFromString('--expose-gc');
const collect: (options?: { type: 'minor' }) => void = runInNewContext('gc');

/** Of statements, branches or functions, with some twenty instructions each. */
const COUNT = Number(process.env.COUNT ?? 120);
const WARM_UP_ROUNDS = 2;
const FEWEST_ROUNDS = 4;
/** Rounds go on until the large shader has taken so many milliseconds, which takes in several collections. */
const SHORTEST_TIME = 150;
const GOAL = 15;

/** A scalar profile, and one with vectors and floats alone, stand for the rest. The SIMD engine takes a minute. */
const isUsual = (label: string): boolean => !/lower for (?!gallivm|etnaviv)|simd/.test(label);

interface Growth {
  together: number;
  apart: number;
  /** Of the large shader, in milliseconds. */
  time: number;
}

/** It starts with an empty young generation. Else rounds repeat, and one side always pays for the other's garbage. */
function timeTogether(makeJob: JobMaker, count: number): number {
  const jobs = Array.from({ length: count }, makeJob);
  // What survives one collection moves on in the second.
  collect({ type: 'minor' });
  collect({ type: 'minor' });
  return milliseconds(() => jobs.map((job) => job()));
}

/**
 * The mean of all but the slowest quarter. The best round would be one that no collection fell in, and the slowest ones
 * hold full collections of what other cells left.
 */
function usualTime(times: number[]): number {
  const kept = times.toSorted((a, b) => a - b).slice(0, Math.floor(0.75 * times.length));
  return sum(kept) / kept.length;
}

function timeGrowth(step: Step, pair: Sample[]): Growth {
  const [small, large] = pair.map(step);
  const round = (): number[] => [
    timeTogether(large, 1),
    timeTogether(small, 10),
    sum(Array.from({ length: 10 }, () => timeTogether(small, 1))),
  ];
  for (let i = 0; i < WARM_UP_ROUNDS; i++) round();
  const rounds: number[][] = [];
  const column = (index: number): number[] => rounds.map((times) => times[index]);
  while (rounds.length < FEWEST_ROUNDS || sum(column(0)) < SHORTEST_TIME) rounds.push(round());
  const [time, together, apart] = [0, 1, 2].map((index) => usualTime(column(index)));
  return { together: (10 * time) / together, apart: (10 * time) / apart, time };
}

function formatCell(cell: Growth | null): string {
  if (cell === null) return 'refused';
  return `${times(cell.together)} (${times(cell.apart, 0)})${process.env.VERBOSE ? ` ${ms(cell.time)}` : ''}`;
}

function summary(ratios: number[]): string {
  const over = ratios.filter((ratio) => ratio > GOAL).length;
  return `median ${times(median(ratios))}, worst ${times(Math.max(...ratios))}, ${over} of ${ratios.length} over ${GOAL}×`;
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

/** The heap also holds machine code, which comes and goes by as much as the small shader takes. */
const usualPeak = (sample: Sample): number => median([0, 1, 2].map(() => peakBytes(sample)));

export default function growth(): void {
  const shapes = SHAPE_NAMES.filter((name) => new RegExp(process.env.SHAPE ?? '').test(name));
  const pairs = shapes.map((shape) => [COUNT, 10 * COUNT].map((count) => generated(shape, count)));
  const table = new Table(
    { Step: 32 },
    shapes.map((shape) => shape.padStart(11)),
  );
  const cells: Growth[] = [];
  const steps = process.env.FULL ? [...STEPS, ...PASS_STEPS] : STEPS.filter(([label]) => isUsual(label));
  for (const [label, step] of steps.filter(([label]) => isChosen(label))) {
    const row = pairs.map((pair) => unlessRefused(() => timeGrowth(step, pair)));
    table.row(label, ...row.map(formatCell));
    cells.push(...row.filter((cell) => cell !== null));
  }
  if (isChosen('Live memory')) {
    table.row('Live memory', ...pairs.map(([small, large]) => times(usualPeak(large) / usualPeak(small))));
  }
  if (cells.length === 0) return;
  console.log(`\nTen together: ${summary(cells.map(({ together }) => together))}`);
  console.log(`One at a time: ${summary(cells.map(({ apart }) => apart))}`);
}

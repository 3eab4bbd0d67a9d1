/** Draws a program with WebGL and its translation with WebGPU, and compares the pictures. */
import type { Reflection } from 'nir-ts/reflect';
import type { Draw } from './inputs.ts';
import { drawWithWebGl, link } from './webgl.ts';
import { drawWithWebGpu, openDevice, type Stage } from './webgpu.ts';

const MOST_SEEDS = 24;
/** A picture with fewer different values than this shows too little to judge by, so other seeds are tried. */
const ENOUGH_VALUES = 16;
/** Rounding moves an edge or a threshold past a pixel's centre now and then. */
const SHARE_THAT_MAY_DIFFER = 0.01;

/** Up to 16 units in the last place, either way. */
const NUDGES = Array.from({ length: 33 }, (_, i) => 1 + (i - 16) * 2 ** -23);

export interface Comparison {
  failure: string | null;
  /** How many different values WebGL drew, the background among them. */
  variety: number;
  /** How many values were not judged, because WebGL's own change with the last bits of the attributes. */
  excused: number;
}

const device = openDevice();

function targetsOf({ entryPoints: [{ outputs }] }: Reflection): Draw['targets'] {
  const targets: Draw['targets'] = [];
  for (const { location, type, used } of outputs) {
    const width = type.kind === 'vector' ? type.components : 1;
    if (location !== undefined && used) targets[location] = width === 3 ? 2 : width;
  }
  return Array.from(targets, (channels) => channels ?? null);
}

const isNear = (expected: number, actual: number): boolean =>
  !Number.isFinite(expected) || Math.abs(expected - actual) <= Math.max(1, Math.abs(expected)) * (2 / 255);

const differing = (expected: number[], actual: number[]): number[] =>
  expected.flatMap((value, i) => (isNear(value, actual[i]) ? [] : [i]));

/** Draws upside down, as into a texture, which gives WebGPU the same rows as WebGL. */
export async function compare(glsl: string[], wgsl: Stage[], cullsBack: boolean): Promise<Comparison> {
  const program = link(glsl[0], glsl[1]);
  const targets = targetsOf(wgsl[1].reflection);
  let best = { draw: { seed: 0, cullsBack, targets }, picture: [] as number[], variety: -1 };
  for (let seed = 1; seed <= MOST_SEEDS && best.variety < ENOUGH_VALUES; seed++) {
    const draw = { seed, cullsBack, targets };
    const picture = drawWithWebGl(program, draw);
    const variety = new Set(picture.filter(Number.isFinite)).size;
    if (variety > best.variety) best = { draw, picture, variety };
  }
  const { draw, picture, variety } = best;
  const actual = await drawWithWebGpu(await device, wgsl, draw);
  const allowed = picture.length * SHARE_THAT_MAY_DIFFER;
  let wrong = differing(picture, actual);
  if (wrong.length <= allowed) return { failure: null, variety, excused: 0 };

  // A hash of a varying makes noise of its last bit, which the two APIs interpolate differently.
  const unstable = new Set(NUDGES.flatMap((nudge) => differing(picture, drawWithWebGl(program, { ...draw, nudge }))));
  wrong = wrong.filter((i) => !unstable.has(i));
  const failure = `${wrong.length} of ${picture.length} values differ, the first being ${actual[wrong[0]]} for ${picture[wrong[0]]}`;
  return { failure: wrong.length <= allowed ? null : failure, variety, excused: unstable.size };
}

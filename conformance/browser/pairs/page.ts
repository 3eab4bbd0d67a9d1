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

export interface Comparison {
  failure: string | null;
  /** How many different values WebGL drew, the background among them. */
  variety: number;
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

function difference(expected: number[], actual: number[]): string | null {
  const isOff = (value: number, i: number): boolean =>
    Number.isFinite(value) && !(Math.abs(value - actual[i]) <= Math.max(1, Math.abs(value)) * (2 / 255));
  const count = expected.filter(isOff).length;
  if (count <= expected.length * SHARE_THAT_MAY_DIFFER) return null;
  const first = expected.findIndex(isOff);
  return `${count} of ${expected.length} values differ, the first being ${actual[first]} for ${expected[first]}`;
}

/** @param ySigns Which ways up to draw: 1 as on a canvas, -1 as into a texture. */
export async function compare(
  glsl: string[],
  wgsl: Stage[],
  cullsBack: boolean,
  ySigns: number[],
): Promise<Comparison> {
  const program = link(glsl[0], glsl[1]);
  const targets = targetsOf(wgsl[1].reflection);
  let best = { draw: { seed: 0, cullsBack, targets }, picture: [] as number[], variety: -1 };
  for (let seed = 1; seed <= MOST_SEEDS && best.variety < ENOUGH_VALUES; seed++) {
    const draw = { seed, cullsBack, targets };
    const picture = drawWithWebGl(program, draw);
    const variety = new Set(picture.filter(Number.isFinite)).size;
    if (variety > best.variety) best = { draw, picture, variety };
  }
  for (const ySign of ySigns) {
    const failure = difference(best.picture, await drawWithWebGpu(await device, wgsl, best.draw, ySign));
    if (failure !== null) return { failure: `with a y sign of ${ySign}, ${failure}`, variety: best.variety };
  }
  return { failure: null, variety: best.variety };
}

/** The parts of a compile that are timed alone: each reader, the optimiser, each writer, profile and engine. */
import { compile, type FormatName, type Reflection } from 'nir-ts';
import { readGlsl, writeGlsl } from 'nir-ts/glsl';
import type { Module } from 'nir-ts/ir';
import { readNir, writeNir } from 'nir-ts/nir';
import { optimize, passesByName, runPasses } from 'nir-ts/passes';
import { draw, type TextureData } from 'nir-ts/run';
import { readSpirv, writeSpirv } from 'nir-ts/spirv';
import { lowerForTarget, PROFILES } from 'nir-ts/targets';
import { readTgsi, writeTgsi } from 'nir-ts/tgsi';
import { readWgsl, writeWgsl } from 'nir-ts/wgsl';
import type { Sample } from './inputs.ts';
import { bestOfEach, milliseconds, sum } from './measure.ts';

/** Makes a job to time. Steps change their modules, so each job runs once. */
export type JobMaker = () => () => unknown;

export type Step = (sample: Sample) => JobMaker;

function reading<Input>(format: FormatName, read: (source: Input) => Module): Step {
  return (sample) => {
    const source = sample.in(format) as Input;
    return () => () => read(source);
  };
}

function onModule(job: (module: Module) => unknown, prepare?: (module: Module) => unknown, extension?: 'vert'): Step {
  return (sample) => {
    const words = sample.in('spirv', extension) as Uint32Array;
    return () => {
      const module = readSpirv(words);
      prepare?.(module);
      return () => job(module);
    };
  };
}

const forBinary = (module: Module): boolean => optimize(module, { goal: 'binary' });

const lowerings = [...PROFILES.values()].map(({ name, stages }): [string, Step] => [
  `Optimise and lower for ${name}`,
  onModule(
    (module) => lowerForTarget(module, name),
    undefined,
    stages?.includes('fragment') === false ? 'vert' : undefined,
  ),
]);

function zerosFor({ size, type }: Reflection['resources'][number]): Uint8Array | TextureData {
  if (size !== undefined) return new Uint8Array(size);
  const depth = 'dimension' in type && type.dimension === 'cube' ? 6 : 1;
  return { width: 1, depth, data: new Uint8Array(4 * depth) };
}

const drawings = (['interpreter', 'simd'] as const).map((engine): [string, Step] => [
  `Draw 4 pixels: ${engine}`,
  (sample) => {
    const fragment = sample.in('spirv');
    const { resources } = compile(fragment, { optimize: false }).reflection;
    const zeros = Object.fromEntries(resources.map((resource) => [resource.name, zerosFor(resource)]));
    return () => () => draw({ fragment }, { engine, width: 2, height: 2, resources: zeros });
  },
]);

export const STEPS: [string, Step][] = [
  ['Read GLSL', reading('glsl', (source: string) => readGlsl(source, { stage: 'fragment' }))],
  ['Read WGSL', reading('wgsl', readWgsl)],
  ['Read SPIR-V', reading('spirv', readSpirv)],
  ['Read TGSI', reading('tgsi', readTgsi)],
  ['Read NIR', reading('nir', readNir)],
  ['Optimise for SPIR-V', onModule(forBinary)],
  ['Optimise for source', onModule(optimize)],
  ['Write GLSL', onModule(writeGlsl, optimize)],
  ['Write GLSL, not optimised', onModule(writeGlsl)],
  ['Write WGSL', onModule(writeWgsl, optimize)],
  ['Write WGSL, not optimised', onModule(writeWgsl)],
  ['Write SPIR-V', onModule(writeSpirv, forBinary)],
  ['Write NIR', onModule(writeNir, forBinary)],
  ['Optimise and write TGSI', onModule(writeTgsi)],
  ...lowerings,
  ...drawings,
];

/** Each pass alone, with its default options, once calls are inlined and locals are values. */
export const PASS_STEPS = [...passesByName().keys()].map((name): [string, Step] => [
  name,
  onModule(
    (module) => runPasses(module, [name]),
    (module) =>
      runPasses(
        module,
        ['inline_functions', 'vars_to_ssa'].filter((other) => other !== name),
      ),
  ),
]);

/**
 * Milliseconds for each sample: the best of some rounds over all of them. Each sample runs `repeats` times a round, so
 * that small ones pay for their garbage as large ones do.
 */
export function timeStep(step: Step, samples: Sample[], repeats: number[], rounds: number): number[] {
  const makers = samples.map(step);
  const average = (makeJob: JobMaker, i: number): number =>
    sum(Array.from({ length: repeats[i] }, () => milliseconds(makeJob()))) / repeats[i];
  return bestOfEach(Array.from({ length: rounds }, () => makers.map(average)));
}

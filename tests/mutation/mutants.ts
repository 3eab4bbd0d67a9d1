/** A damaged example for each seed, with the options to compile it with. */
import type { CompileOptions, FormatName } from '../../src/index.ts';
import { PROFILES } from '../../src/targets/named.ts';
import { Choices } from '../random/choices.ts';
import type { Example } from './examples.ts';
import { SpirvMutator } from './mutate-spirv.ts';
import { TextMutator } from './mutate-text.ts';

export const FORMATS: readonly FormatName[] = ['spirv', 'glsl', 'wgsl', 'nir', 'tgsi'];

const GLSL_VERSIONS = ['100', '120', '150', '300 es', '310 es', '330', '450', 'vulkan'];

export interface Mutant {
  readonly code: string | Uint32Array;
  readonly options: CompileOptions & { from: FormatName; to: FormatName };
}

export function outputOptions(choices: Choices): CompileOptions & { to: FormatName } {
  const optimize = !choices.oneIn(4);
  return choices.weighted<CompileOptions & { to: FormatName }>([
    [8, () => ({ to: 'spirv', optimize })],
    [6, () => ({ to: 'wgsl', optimize })],
    [4, () => ({ to: 'glsl', optimize })],
    [6, () => ({ to: 'glsl', optimize, glslVersion: choices.pick(GLSL_VERSIONS) })],
    [2, () => ({ to: choices.pick(['glsl', 'wgsl'] as const), optimize, minify: true, sourceMap: true })],
    [1, () => ({ to: choices.pick(['spirv', 'wgsl'] as const), optimize, coordinates: 'gl', fastMath: true })],
    [2, () => ({ to: 'nir', optimize })],
    [3, () => ({ to: 'tgsi' })],
    [1, () => ({ to: 'nir', target: choices.pick([...PROFILES.keys()]) })],
  ]);
}

export function mutantsOf(from: FormatName, examples: readonly Example[]): (seed: number) => Mutant {
  const codes = examples.map(({ code }) => code);
  const mutator = from === 'spirv' ? new SpirvMutator(codes as Uint32Array[]) : new TextMutator(codes as string[]);
  return (seed) => {
    const choices = new Choices(seed);
    const example = choices.below(examples.length);
    const code = mutator.mutant(choices, example, choices.pick([1, 1, 1, 1, 2, 2, 3]));
    return { code, options: { filename: examples[example].filename, from, ...outputOptions(choices) } };
  };
}

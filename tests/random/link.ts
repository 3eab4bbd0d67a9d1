/** A random vertex shader and a random fragment shader must give together what they gave before they were linked. */
import { compileProgram } from '../../src/index.ts';
import { type Module, printModule, validate } from '../../src/ir/index.ts';
import { compareOutcomes, type Outcome, runSeeded, type SeededOptions } from '../../src/run/index.ts';
import { readShader } from '../../src/run/load.ts';
import { describeRow } from '../../src/run/seeded/run.ts';
import type { Choices } from './choices.ts';
import { randomProgram } from './program.ts';
import { randomVaryings } from './stages.ts';
import type { Log } from './trial.ts';

const STAGES = ['vertex', 'fragment'] as const;

/** A fragment gets the outputs of one vertex, and its flat inputs those of another. */
function runPair([vertex, fragment]: Module[], options: SeededOptions): Outcome {
  const vertices = runSeeded(vertex, options);
  const input = (lane: number, row: number, interpolation: string): number => {
    const owner = (lane >> 2) + (interpolation === 'flat' ? 4 : 0);
    return Number(vertices.written.get(`invocation ${owner}, ${describeRow(row)}`)?.bits ?? 0xdeadbeef);
  };
  return runSeeded(fragment, { ...options, adapt: (given) => ({ ...given, input }) });
}

export function checkLinking(choices: Choices, log: Log, options: SeededOptions): string | null {
  const varyings = randomVaryings({ choices });
  const modules = STAGES.map((stage) =>
    randomProgram(choices, {
      stages: [stage],
      varyings,
      style: choices.oneIn(4) ? 'mixed' : 'flow',
      vulkan: false,
      extensions: false,
      resources: false,
    }),
  );
  const [vertex, fragment] = modules.map((module) => printModule(module));
  const to = choices.pick(['spirv', 'glsl', 'wgsl', 'nir'] as const);
  log(() => `${vertex}\n${fragment}\nlinked, to ${to}`);
  const before = runPair(modules, options);
  const results = compileProgram({ vertex, fragment }, { from: 'nir', to, link: true });
  const linked = STAGES.map((stage) => readShader(results[stage]!.code, stage, { from: to }));
  log(() => linked.map((module) => printModule(module)).join('\n'));
  for (const module of linked) validate(module);
  const after = runPair(linked, { exact: true, seed: options.seed });
  return compareOutcomes(before, after, { tolerance: 0 });
}

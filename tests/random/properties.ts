/** What must hold of every random program: each way of changing it leaves valid IR with the same results. */
import type { CompileOptions, FormatName } from '../../src/index.ts';
import { encode, type Module, Op } from '../../src/ir/index.ts';
import { checkTrivial } from '../../src/passes/index.ts';
import {
  compareOutcomes,
  differenceBetween,
  differenceBetweenEngines,
  dispatch,
  runSeeded,
  type SeededOptions,
} from '../../src/run/index.ts';
import { PROFILES, type Profile } from '../../src/targets/index.ts';
import type { Choices } from './choices.ts';
import { randomFormulas } from './formulas.ts';
import { checkLinking } from './link.ts';
import { MEDIUM_PRECISION } from './precision.ts';
import { ALL_STAGES, COMMON_STAGES, type ProgramOptions, randomProgram } from './program.ts';
import { randomSource } from './source/program.ts';
import type { Language } from './source/values.ts';
import { splitBlocks } from './split-blocks.ts';
import { type Log, Trial, translate } from './trial.ts';
import { checkUniformity } from './uniformity.ts';

/** Makes a program and tries it. Returns the fault, or throws it. */
export type Property = (choices: Choices, log: Log) => string | null;

/** Lets -0 equal 0, and nothing else differ. */
const EXACTLY = { tolerance: Number.MIN_VALUE * 1024 };
/** What Vulkan allows a sine. */
const ROUGHLY = { tolerance: 2 ** -8 };

const OPTIMISATIONS = `copy_prop constant_folding algebraic cse opt_undef opt_deref remove_phis opt_if peephole_select
  simplify dead_cf dce copy_prop_vars dead_write_vars remove_dead_variables inline_functions licm localize_variables
  loop_unroll propagate_precise remove_proven_clamps shrink_vectors split_variables vars_to_ssa vectorize`.split(/\s+/);

const LOWERINGS = `lower_returns lower_continue lower_switch lower_halt lower_copies lower_composites lower_matrices
  lower_initializers lower_alu_to_scalar lower_phis_to_scalar lower_constants_to_scalar lower_demote close_loops
  repair_ssa mark_divergence`.split(/\s+/);

const OUT_OF_SSA: [name: string, options?: object][][] = [
  [['from_ssa']],
  [['from_ssa', { phiWebsOnly: false }], ['trivialize_registers']],
  [['locals_to_regs'], ['from_ssa'], ['vec_to_regs'], ['legacy_trivialize']],
  [['vec_to_regs'], ['locals_to_regs'], ['from_ssa'], ['legacy_trivialize', { abs: false }]],
  [['locals_to_regs'], ['from_ssa'], ['vec_to_regs'], ['legacy_trivialize'], ['regs_to_ssa', { arrays: true }]],
];

const FOR_WGSL: ProgramOptions = { vulkan: false, looseUniforms: false, textureArrays: false, stages: COMMON_STAGES };
const PORTABLE: ProgramOptions = { vulkan: false, extensions: false };

/** The runs of a program as it was made, in which nothing may be undefined. */
function strictly(choices: Choices): SeededOptions {
  const warn = (message: unknown): never => {
    throw new Error(`ill-defined: ${JSON.stringify(message)}`);
  };
  return { seed: choices.below(4), exact: true, warn, probe: MEDIUM_PRECISION };
}

function keepsResults(options: ProgramOptions, change: (trial: Trial, choices: Choices) => void): Property {
  return (choices, log) => {
    const trial = new Trial(randomProgram(choices, options), choices, log);
    const expected = runSeeded(trial.module, strictly(choices));
    if (expected.steps === Infinity) return 'ill-defined: it does not end';
    change(trial, choices);
    return compareOutcomes(
      expected,
      runSeeded(trial.module, { exact: true, like: expected, probe: MEDIUM_PRECISION }),
      EXACTLY,
    );
  };
}

function roundTrip(to: FormatName, options: ProgramOptions, variants: CompileOptions[] = [{}]): Property {
  return keepsResults(options, (trial, choices) => {
    trial.ripen();
    trial.translate({ to, optimize: false, minify: choices.oneIn(3), ...choices.pick(variants) });
  });
}

/** The same program twice. */
function twice(choices: Choices, make: () => Module): [Module, Module] {
  const build = choices.fork(make);
  return [build(), build()];
}

function randomHop(choices: Choices, optimize = !choices.oneIn(3)): CompileOptions {
  return { to: choices.pick(['spirv', 'glsl', 'wgsl']), glslVersion: 'vulkan', optimize, minify: choices.oneIn(3) };
}

function profilesFor(stage: string): Profile[] {
  return [...PROFILES.values()].filter(({ stages }) => stages?.some((each) => each === stage) ?? true);
}

function fromSource(language: Language): Property {
  return (choices, log) => {
    const { source, input, expected } = randomSource(choices, { language });
    log(() => source);
    const hops = choices
      .several(0, 1, () =>
        choices.part(
          () => [randomHop(choices)],
          () => [],
        ),
      )
      .flat();
    const module = translate(source, { from: language, stage: 'compute' }, hops, log);
    const words = Uint32Array.from(input);
    dispatch(module, { engine: 'interpreter', optimize: choices.oneIn(2), resources: { '0.0': words } });
    const at = expected.findIndex((word, i) => word !== words[i]);
    return at < 0 ? null : `word ${at} is ${words[at] | 0} and not ${expected[at] | 0}`;
  };
}

/** Gives each specialisation constant another default, and returns the values that they had. */
function changeDefaults(module: Module): Record<string, number> {
  const constants = module.specializations.start.instructions().filter(({ op }) => op === Op.spec_constant);
  const entries = constants.map((constant) => {
    const { type } = constant;
    const old = type.base === 'float' ? constant.src(0).floatAt(0) : constant.src(0).uintAt(0);
    constant.use(0).set(module.constant(type, [encode(old ^ 1, type)]));
    return [constant.attrs.specId, old];
  });
  return Object.fromEntries(entries);
}

export const PROPERTIES: Record<string, Property> = {
  pass: keepsResults({}, (trial, choices) => {
    if (choices.oneIn(2)) trial.maybe('vars_to_ssa');
    // Most passes find nothing to do in most programs.
    const names = choices.several(6, 6, () => choices.pick([...OPTIMISATIONS, ...LOWERINGS]));
    names.some((name) => trial.pass(name));
  }),
  sequence: keepsResults({}, (trial, choices) => {
    if (!choices.oneIn(4)) trial.maybe('vars_to_ssa');
    choices.several(4, 16, () => trial.maybe(choices.pick(choices.oneIn(4) ? LOWERINGS : OPTIMISATIONS)));
  }),
  optimize: keepsResults({}, (trial, choices) => {
    if (choices.oneIn(3)) trial.maybe('vars_to_ssa');
    const goal = choices.pick(['source', 'binary', 'target']);
    const constants = changeDefaults(trial.module);
    trial.pass('optimize', { goal, fastMath: choices.oneIn(4), maxIterations: choices.pick([0, 0, 4]) });
    trial.pass('fix_specializations', { constants });
  }),
  nir: roundTrip('nir', {}),
  spirv: roundTrip('spirv', { looseUniforms: false }, [
    { targetEnv: 'vulkan1.1' },
    { targetEnv: 'vulkan1.3', strip: true },
  ]),
  'spirv-blocks': keepsResults({ looseUniforms: false }, (trial, choices) => {
    if (choices.oneIn(3)) trial.ripen();
    trial.throughSpirv((words) => splitBlocks(words, choices));
  }),
  glsl: roundTrip('glsl', {}, [{ glslVersion: 'vulkan' }]),
  essl: roundTrip('glsl', PORTABLE, [{ glslVersion: '310 es' }, { glslVersion: '450' }]),
  webgl: roundTrip(
    'glsl',
    { bits: false },
    ['100', '100', '120', '300 es'].map((glslVersion) => ({ glslVersion })),
  ),
  wgsl: roundTrip('wgsl', FOR_WGSL),
  tgsi: roundTrip('tgsi', {
    ...PORTABLE,
    looseUniforms: false,
    textureArrays: false,
    stages: [...COMMON_STAGES, 'geometry'],
  }),
  // The optimiser on what the readers make, as users run it.
  chain: keepsResults({ ...FOR_WGSL, anyFloats: false }, (trial, choices) =>
    trial.translate(randomHop(choices, false), randomHop(choices, true)),
  ),
  registers: keepsResults({}, (trial, choices) => {
    trial.pass('fix_specializations', { all: true });
    trial.ripen();
    for (const [name, options] of [['lower_copies'], ['lower_matrices'], ...choices.pick(OUT_OF_SSA)]) {
      trial.pass(name, options);
    }
    const [fault] = trial.module.functions.flatMap((fn) => (fn.form === 'registers' ? [] : checkTrivial(fn)));
    if (fault !== undefined) throw new Error(fault);
  }),
  target(choices, log) {
    const profile = choices.pick([...PROFILES.values()]);
    const bits = profile.bool !== 'float';
    const stages = ALL_STAGES.filter((stage) => profilesFor(stage).includes(profile));
    return keepsResults({ stages, bits, doubles: profile.sizes.includes(64) }, (trial) => trial.lowerFor(profile))(
      choices,
      log,
    );
  },
  simd(choices, log) {
    const [original, copy] = twice(choices, () => randomProgram(choices, { stages: COMMON_STAGES }));
    const { seed } = runSeeded(original, strictly(choices));
    const trial = new Trial(copy, choices, log);
    trial.ripen();
    return differenceBetweenEngines(original, trial.module, { exact: true, seeds: [seed], ...EXACTLY });
  },
  link: (choices, log) => checkLinking(choices, log, strictly(choices)),
  inexact(choices, log) {
    const [original, copy] = twice(choices, () => randomFormulas(choices));
    const trial = new Trial(copy, choices, log);
    const glslVersion = choices.pick(['100', '300 es', '450']);
    choices.weighted([
      [2, () => trial.pass('optimize', { fastMath: choices.oneIn(2) })],
      [2, () => trial.translate({ ...randomHop(choices), glslVersion })],
      [1, () => trial.translate({ to: 'tgsi' })],
      [4, () => trial.lowerFor(choices.pick(profilesFor(copy.entry.stage)))],
    ]);
    return differenceBetween(original, trial.module, { seeds: [choices.below(4)], ...ROUGHLY });
  },
  'glsl-source': fromSource('glsl'),
  'wgsl-source': fromSource('wgsl'),
  uniformity: checkUniformity,
};

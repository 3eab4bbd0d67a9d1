/** What must hold of every random program: each way of changing it leaves valid IR with the same results. */
import { type CompileOptions, compile, type FormatName, type Source } from '../../src/index.ts';
import { CompileError, type Module, printModule, validate } from '../../src/ir/index.ts';
import { checkTrivial, runPasses } from '../../src/passes/index.ts';
import { compareOutcomes, differenceBetweenEngines, type Outcome, runSeeded } from '../../src/run/index.ts';
import { readShader } from '../../src/run/load.ts';
import { checkTarget, formatViolation, lowerForTarget, PROFILES } from '../../src/targets/index.ts';
import { Choices, shrink } from './choices.ts';
import { withDeadline } from './deadline.ts';
import { type ProgramOptions, randomProgram } from './program.ts';

/** Lets -0 equal 0, and nothing else differ. */
const TOLERANCE = Number.MIN_VALUE * 1024;

const OPTIMISATIONS = `copy_prop constant_folding algebraic cse opt_undef opt_deref remove_phis opt_if peephole_select
  simplify dead_cf dce copy_prop_vars dead_write_vars remove_dead_variables inline_functions licm localize_variables
  loop_unroll propagate_precise remove_proven_clamps shrink_vectors split_variables vars_to_ssa vectorize`.split(/\s+/);

const LOWERINGS = `lower_returns lower_continue lower_switch lower_halt lower_copies lower_composites lower_matrices
  lower_initializers lower_alu_to_scalar lower_phis_to_scalar close_loops repair_ssa`.split(/\s+/);

const OUT_OF_SSA = [
  ['from_ssa'],
  ['from_ssa{"phiWebsOnly":false}', 'trivialize_registers'],
  ['locals_to_regs', 'from_ssa', 'vec_to_regs', 'legacy_trivialize'],
  ['vec_to_regs', 'locals_to_regs', 'from_ssa', 'legacy_trivialize{"abs":false}'],
  ['locals_to_regs', 'from_ssa', 'vec_to_regs', 'legacy_trivialize', 'regs_to_ssa{"arrays":true}'],
];

/** A profile without integers computes them in floats, which is exact only for small ones. */
const TARGETS = [...PROFILES.values()].filter(({ bool }) => bool !== 'float');

/** One program on its way through a property. */
class Trial {
  /** What was done to it, for the report. */
  readonly steps: string[] = [];
  module: Module;
  readonly original: Module;
  private readonly expected: Outcome;
  isDefined = true;

  constructor(
    readonly choices: Choices,
    options: ProgramOptions,
  ) {
    const build = choices.fork(() => randomProgram(choices, options));
    this.original = build();
    validate(this.original);
    const { length } = choices.parts;
    this.module = build();
    choices.parts.length = length;
    const warn = (): void => {
      this.isDefined = false;
    };
    this.expected = runSeeded(this.original, { seed: choices.below(4), exact: true, warn });
    if (this.expected.steps === Infinity) this.isDefined = false;
  }

  passes(...calls: string[]): void {
    for (const call of calls) {
      this.steps.push(call);
      runPasses(this.module, [call], () => validate(this.module));
    }
  }

  /** A pass that shrinking may leave out. */
  maybe(call: string): void {
    this.choices.part(() => this.passes(call));
  }

  /** Leaves the program as a reader makes it, or with phis, or optimised. */
  ripen(): void {
    const starts = [[], ['split_variables', 'vars_to_ssa'], ['inline_functions', 'split_variables', 'vars_to_ssa']];
    for (const call of this.choices.pick([...starts, ['optimize'], ['optimize{"goal":"binary"}']])) this.maybe(call);
  }

  /** Compiles it with each of the options in turn, from the last output, and reads the result. */
  translate(...hops: CompileOptions[]): void {
    const { stage } = this.module.entry;
    let [code, from]: [Source, FormatName] = [printModule(this.module), 'nir'];
    for (const options of hops) {
      this.steps.push(JSON.stringify(options));
      code = compile(code, { from, stage, ...options }).code;
      from = options.to!;
      if (typeof code === 'string') this.steps.push(`\n${code}`);
    }
    this.module = readShader(code, stage, { from });
    validate(this.module);
  }

  compare(): string | null {
    const outcome = runSeeded(this.module, { exact: true, like: this.expected });
    return compareOutcomes(this.expected, outcome, { tolerance: TOLERANCE });
  }

  compareEngines(): string | null {
    const options = { exact: true, seeds: [this.expected.seed], tolerance: TOLERANCE };
    return differenceBetweenEngines(this.original, this.module, options);
  }
}

interface Property extends ProgramOptions {
  /** Returns the fault, or nothing to have the results of `trial.module` compared. */
  check(trial: Trial, choices: Choices): string | null | undefined;
}

function roundTrip(to: FormatName, variants: CompileOptions[], options?: ProgramOptions): Property {
  return {
    ...options,
    check(trial, choices) {
      trial.ripen();
      trial.translate({ to, optimize: false, ...choices.pick(variants) });
    },
  };
}

export const PROPERTIES: Record<string, Property> = {
  pass: {
    check(trial, choices) {
      if (choices.oneIn(2)) trial.maybe('vars_to_ssa');
      trial.passes(choices.pick([...OPTIMISATIONS, ...LOWERINGS]));
    },
  },
  sequence: {
    check(trial, choices) {
      if (!choices.oneIn(4)) trial.maybe('vars_to_ssa');
      choices.several(4, 16, () => trial.maybe(choices.pick(choices.oneIn(4) ? LOWERINGS : OPTIMISATIONS)));
    },
  },
  optimize: {
    check(trial, choices) {
      if (choices.oneIn(3)) trial.maybe('vars_to_ssa');
      const options = { goal: choices.pick(['source', 'binary', 'target']), fastMath: choices.oneIn(4) };
      trial.passes(`optimize${JSON.stringify(options)}`);
    },
  },
  nir: roundTrip('nir', [{}]),
  spirv: roundTrip('spirv', [{}, { targetEnv: 'vulkan1.3' }]),
  glsl: roundTrip('glsl', [{ glslVersion: 'vulkan' }, { glslVersion: 'vulkan', minify: true }]),
  essl: roundTrip('glsl', [{ glslVersion: '310 es' }, { glslVersion: '450', minify: true }], { portable: true }),
  wgsl: roundTrip('wgsl', [{}, { minify: true }], { portable: true }),
  tgsi: roundTrip('tgsi', [{}], { portable: true }),
  registers: {
    check(trial, choices) {
      trial.ripen();
      trial.passes('lower_copies', 'lower_matrices', ...choices.pick(OUT_OF_SSA));
      const [fault] = trial.module.functions.flatMap((fn) => (fn.form === 'registers' ? [] : checkTrivial(fn)));
      return fault;
    },
  },
  target: {
    check(trial, choices) {
      const profile = choices.pick(TARGETS);
      trial.steps.push(profile.name);
      try {
        lowerForTarget(trial.module, profile);
      } catch (error) {
        if (error instanceof CompileError) return null;
        throw error;
      }
      validate(trial.module);
      const [violation] = checkTarget(trial.module, profile);
      return violation && formatViolation(violation);
    },
  },
  simd: {
    check(trial) {
      trial.ripen();
      return trial.compareEngines();
    },
  },
  // The optimiser on what the readers make, as users run it.
  chain: {
    portable: true,
    check(trial, choices) {
      const hop = (optimize: boolean): CompileOptions => ({
        to: choices.pick(['spirv', 'glsl', 'wgsl']),
        glslVersion: 'vulkan',
        optimize,
      });
      trial.translate(hop(false), hop(!choices.oneIn(4)), hop(true));
    },
  },
};

function faultOf(trial: Trial, property: Property): string | null {
  try {
    const fault = withDeadline(() => property.check(trial, trial.choices));
    return fault === undefined ? trial.compare() : fault;
  } catch (error) {
    return (error as Error).stack!;
  }
}

/** Each property has programs of its own. */
const streamOf = (name: string, seed: number): number => seed + 2 ** 27 * Object.keys(PROPERTIES).indexOf(name);

/** What goes wrong with the program of a seed, or null. */
export function check(name: string, seed: number): string | null {
  const trial = new Trial(new Choices(streamOf(name, seed)), PROPERTIES[name]);
  return trial.isDefined ? faultOf(trial, PROPERTIES[name]) : 'the generator made an ill-defined program';
}

/** Shrinks a program that fails, and describes it: its text, what was done to it, and what went wrong. */
export function explain(name: string, seed: number): string {
  const property = PROPERTIES[name];
  const stream = streamOf(name, seed);
  const kindOf = (fault: string | null): string | undefined => fault?.match(/^\w+/)?.[0];
  const kind = kindOf(check(name, seed));
  const omitted = shrink(stream, (choices) => {
    const trial = new Trial(choices, property);
    return trial.isDefined && kindOf(faultOf(trial, property)) === kind;
  });
  const trial = new Trial(new Choices(stream, omitted), property);
  const fault = faultOf(trial, property);
  return `${printModule(trial.original)}\n${trial.steps.join(', ')}\n${fault}`;
}

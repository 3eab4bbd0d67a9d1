/** One random module on its way through passes, writers and readers. */
import { compileWith } from '../../src/compile.ts';
import { writeSpirv } from '../../src/formats/spirv/index.ts';
import type { CompileOptions, Source } from '../../src/index.ts';
import { Module, printModule, validate } from '../../src/ir/index.ts';
import { partsFor } from '../../src/parts.ts';
import { passesByName } from '../../src/passes/manager.ts';
import { readShader } from '../../src/run/load.ts';
import { checkTarget, formatViolation, lowerForTarget, type Profile } from '../../src/targets/index.ts';
import type { Choices } from './choices.ts';

/** Takes down a step for the report of a failure. The text is made only then. */
export type Log = (text: () => string) => void;

const PASSES = passesByName();

export class Trial {
  constructor(
    public module: Module,
    private readonly choices: Choices,
    private readonly log: Log,
  ) {
    log(() => printModule(module));
  }

  pass(name: string, options: object = {}): boolean {
    this.log(() => `${name}${JSON.stringify(options)}`);
    const progress = PASSES.get(name)!(this.module, options as never);
    if (progress) validate(this.module);
    return progress;
  }

  /** A pass that shrinking may leave out. */
  maybe(name: string, options?: object): void {
    this.choices.part(() => this.pass(name, options));
  }

  /** Leaves the program as a reader makes it, or with phis, or optimised. */
  ripen(): void {
    const { choices } = this;
    const names = ['inline_functions', 'split_variables', 'vars_to_ssa'];
    if (choices.oneIn(2)) this.maybe('optimize', { goal: choices.pick(['source', 'source', 'binary']) });
    else for (const name of names.slice(choices.pick([0, 1, 3]))) this.maybe(name);
  }

  /** Compiles it with each of the options in turn, from the last output, and reads the result. */
  translate(...hops: CompileOptions[]): void {
    this.module = translate(this.module, { from: 'nir', stage: this.module.entry.stage }, hops, this.log);
  }

  throughSpirv(reshape: (words: Uint32Array) => Uint32Array): void {
    this.module = translate(reshape(writeSpirv(this.module)), { from: 'spirv' }, [], this.log);
  }

  lowerFor(profile: Profile): void {
    this.log(() => profile.name);
    lowerForTarget(this.module, profile);
    validate(this.module);
    const [violation] = checkTarget(this.module, profile);
    if (violation !== undefined) throw new Error(formatViolation(violation));
  }
}

export function translate(
  source: Source | Module,
  { from, stage }: CompileOptions,
  hops: CompileOptions[],
  log: Log,
): Module {
  let [code, format] = [source, from!];
  for (const options of hops) {
    log(() => JSON.stringify(options));
    const given = code;
    const parts = partsFor(format, options.to);
    const written =
      given instanceof Module
        ? compileWith({ ...parts, reader: { read: () => given } }, '', { stage, ...options })
        : compileWith(parts, given, { stage, ...options });
    [code, format] = [written.code, options.to!];
    if (typeof written.code === 'string') log(() => written.code as string);
  }
  const module = readShader(code, stage, { from: format });
  validate(module);
  return module;
}

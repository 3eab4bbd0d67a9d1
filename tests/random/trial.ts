/** One random module on its way through passes, writers and readers. */
import { type CompileOptions, compile, type FormatName, type Source } from '../../src/index.ts';
import { type Module, printModule, validate } from '../../src/ir/index.ts';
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
    this.module = translate(printModule(this.module), { from: 'nir', stage: this.module.entry.stage }, hops, this.log);
  }

  lowerFor(profile: Profile): void {
    this.log(() => profile.name);
    lowerForTarget(this.module, profile);
    validate(this.module);
    const [violation] = checkTarget(this.module, profile);
    if (violation !== undefined) throw new Error(formatViolation(violation));
  }
}

export function translate(source: Source, { from, stage }: CompileOptions, hops: CompileOptions[], log: Log): Module {
  let [code, format]: [Source, FormatName | undefined] = [source, from];
  for (const options of hops) {
    log(() => JSON.stringify(options));
    code = compile(code, { from: format, stage, ...options }).code;
    format = options.to;
    if (typeof code === 'string') log(() => code as string);
  }
  const module = readShader(code, stage, { from: format });
  validate(module);
  return module;
}

/**
 * Random programs, judged from outside: their SPIR-V by spirv-val, their GLSL by glslang and their WGSL by Tint, and
 * each by the words that it leaves on lavapipe, which must be the interpreter's. `FULL=1` takes many more.
 */
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { type CompileOptions, compile, type FormatName, type Source } from 'nir-ts';
import { dispatch } from 'nir-ts/run';
import { explicitSize, printModule } from '../../src/ir/index.ts';
import { Choices } from '../../tests/random/choices.ts';
import { randomProgram } from '../../tests/random/program.ts';
import { failureOf, type Report, save, scratchFolder, spirvFault, tool } from '../suite.ts';

const FIRST_SEED = Number(process.env.SEED ?? 0);
const PROGRAMS = Number(process.env.COUNT ?? (process.env.FULL ? 1000 : 24));
const TARGET_ENV = 'vulkan1.2';
const NEGATIVE_ZERO = 0x80000000;

/** Successive programs are written as they are built, with phis, and optimised. */
const STATES: CompileOptions[] = [{}, { optimize: false }, {}, { passes: ['split_variables', 'vars_to_ssa'] }, {}];

const scratch = scratchFolder();

/** The sign of a zero is the optimiser's to choose. */
const canonical = (words: Iterable<number>): number[] => [...words].map((word) => (word === NEGATIVE_ZERO ? 0 : word));

class Sample {
  private readonly text: string;
  private readonly input: number[];
  private readonly expected: number[];

  constructor(
    private readonly seed: number,
    readonly isPortable: boolean,
  ) {
    const choices = new Choices(seed);
    const module = randomProgram(choices, { stage: 'compute', portable: isPortable });
    const { type } = module.variables.find(({ mode }) => mode === 'ssbo')!;
    this.text = printModule(module);
    this.input = Array.from({ length: Math.ceil(explicitSize(type) / 4) }, () => choices.below(8));
    this.expected = this.interpreted(this.text, 'nir');
  }

  spirv(): string | null {
    const file = this.written('spv', { to: 'spirv', targetEnv: TARGET_ENV });
    return spirvFault(file.code as Uint32Array, TARGET_ENV) ?? this.run('spirv-words', file.path);
  }

  glsl(): string | null {
    const { path } = this.written('comp', { to: 'glsl', glslVersion: 'vulkan' });
    const { ok, stdout } = tool('glslang', ['-V', '--target-env', TARGET_ENV, path, '-o', `${path}.spv`]);
    if (!ok) return stdout.split('\n').slice(1, 3).join(' ');
    return this.run('spirv-words', `${path}.spv`) ?? this.readBack(`${path}.spv`);
  }

  /** Other producers shape their control flow in other ways than nir does. */
  private readBack(path: string): string | null {
    const { ok } = tool('spirv-opt', ['-O', `--target-env=${TARGET_ENV}`, path, '-o', `${path}.opt.spv`]);
    for (const file of ok ? [path, `${path}.opt.spv`] : [path]) {
      const { code } = compile(readFileSync(file), { validate: true });
      const fault = spirvFault(code, TARGET_ENV) ?? this.differenceOf(this.interpreted(code, 'spirv'));
      if (fault !== null) return `from ${basename(file)}: ${fault}`;
    }
    return null;
  }

  private interpreted(source: Source, from: FormatName): number[] {
    const words = Uint32Array.from(this.input);
    dispatch(source, { from, engine: 'interpreter', optimize: false, resources: { '0.0': words } });
    return canonical(words);
  }

  /** Dawn has Tint check it first. */
  wgsl(): string | null {
    return this.run('wgsl-words', this.written('wgsl', { to: 'wgsl' }).path);
  }

  private written(extension: string, options: CompileOptions): { path: string; code: string | Uint32Array } {
    const { code } = compile(this.text, { from: 'nir', ...STATES[this.seed % STATES.length], ...options });
    return { path: save(`${process.env.KEEP ?? scratch}/${this.seed}.${extension}`, code), code };
  }

  private run(runner: string, path: string): string | null {
    const { ok, stdout, stderr } = tool(runner, [path, ...this.input.map(String)]);
    if (!ok) return `${stdout} ${stderr}`.trim().split('\n')[0] || `${runner} fails`;
    return this.differenceOf(canonical(stdout.trim().split(' ').map(Number)));
  }

  private differenceOf(words: number[]): string | null {
    const at = this.expected.findIndex((word, i) => word !== words[i]);
    return at < 0 ? null : `word ${at} is ${words[at]} and not ${this.expected[at]}`;
  }
}

export default function random(report: Report): void {
  for (let seed = FIRST_SEED; seed < FIRST_SEED + PROGRAMS; seed++) {
    const sample = new Sample(seed, seed % 2 === 0);
    for (const format of sample.isPortable ? (['spirv', 'wgsl'] as const) : (['spirv', 'glsl'] as const)) {
      report(
        `${format} ${seed}`,
        failureOf(() => sample[format]()),
      );
    }
  }
}

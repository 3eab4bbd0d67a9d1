/**
 * Random programs, judged from outside: their SPIR-V by spirv-val, their GLSL by glslang and their WGSL by Tint, and
 * each by the words that it leaves on lavapipe. For a program made as IR those must be the interpreter's; for one made
 * as source they must be the generator's, from the source as it stands too. `FULL=1` takes many more.
 */
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { type CompileOptions, compile, type FormatName, type Source } from 'nir-ts';
import { dispatch } from 'nir-ts/run';
import { childCount, childType, explicitSize, printModule } from '../../src/ir/index.ts';
import { Choices } from '../../tests/random/choices.ts';
import { randomProgram } from '../../tests/random/program.ts';
import { randomSource, type SourceProgram } from '../../tests/random/source/program.ts';
import { SLOTS } from '../../tests/random/stages.ts';
import { failureOf, peerPackage, type Report, save, scratchFolder, spirvFault, tool } from '../suite.ts';

const FIRST_SEED = Number(process.env.SEED ?? 0);
const PROGRAMS = Number(process.env.COUNT ?? (process.env.FULL ? 1000 : 28));
const TARGET_ENV = 'vulkan1.2';
const NEGATIVE_ZERO = 0x80000000;

/** Successive programs are written as they are built, with phis, minified and optimised. */
const STATES: CompileOptions[] = [
  {},
  { optimize: false },
  { minify: true },
  { passes: ['split_variables', 'vars_to_ssa'] },
  {},
];

const scratch = scratchFolder();
const naga = await peerPackage('naga-wasm');

/** The sign of a zero is the optimiser's to choose. */
const canonical = (words: Iterable<number>): number[] => [...words].map((word) => (word === NEGATIVE_ZERO ? 0 : word));

function interpreted(source: Source, from: FormatName, input: number[]): number[] {
  const words = Uint32Array.from(input);
  dispatch(source, { from, engine: 'interpreter', optimize: false, resources: { '0.0': words } });
  return [...words];
}

/** The judges bind one buffer and nothing else, and their subgroups are not the interpreter's. */
function programAsIr(choices: Choices, vulkan: boolean): SourceProgram {
  const module = randomProgram(choices, {
    stages: ['compute'],
    vulkan,
    extensions: false,
    resources: false,
    anyFloats: false,
  });
  const { type } = module.variables.find(({ mode }) => mode === 'ssbo')!;
  const source = printModule(module);
  const last = childType(type, childCount(type) - 1);
  const tail = last.kind === 'array' && last.length === 0 ? 2 * SLOTS * last.stride : 0;
  const input = Array.from({ length: Math.ceil((explicitSize(type) + tail) / 4) }, () => choices.below(8));
  return { source, input, expected: interpreted(source, 'nir', input) };
}

let nagaModules = 0;

class Sample {
  constructor(
    private readonly seed: number,
    private readonly from: FormatName,
    private readonly program: SourceProgram,
  ) {}

  spirv(): string | null {
    const code = this.compiled({ to: 'spirv', targetEnv: TARGET_ENV }) as Uint32Array;
    const path = this.saved('spv', code);
    return spirvFault(code, TARGET_ENV) ?? this.run('spirv-words', path);
  }

  glsl(): string | null {
    return this.byGlslang(this.saved('comp', this.compiled({ to: 'glsl', glslVersion: 'vulkan' })));
  }

  /** Dawn has Tint check it first. */
  wgsl(): string | null {
    return this.run('wgsl-words', this.saved('wgsl', this.compiled({ to: 'wgsl' })));
  }

  /** Whether the generator is right about its source. */
  source(): string | null {
    const { source } = this.program;
    if (this.from === 'glsl') return this.byGlslang(this.saved('source.comp', source));
    return this.run('wgsl-words', this.saved('source.wgsl', source));
  }

  /** What naga refuses, or turns into invalid SPIR-V, is not judged. */
  byNaga(): string | null {
    const source = this.from === 'wgsl' ? this.program.source : this.compiled({ to: 'wgsl' });
    let code = new Uint32Array();
    const isRefused = failureOf(() => {
      code = naga.translate({ from: 'wgsl', to: 'spirv', source });
      return spirvFault(code, TARGET_ENV);
    });
    if (isRefused) return null;
    nagaModules++;
    return this.readBack(this.saved('naga.spv', code));
  }

  private byGlslang(path: string): string | null {
    const { ok, stdout } = tool('glslang', ['-V', '--target-env', TARGET_ENV, path, '-o', `${path}.spv`]);
    if (!ok) return stdout.split('\n').slice(1, 3).join(' ');
    return this.run('spirv-words', `${path}.spv`) ?? this.readBack(`${path}.spv`);
  }

  /** Other producers shape their control flow in other ways than nir does. */
  private readBack(path: string): string | null {
    const { ok } = tool('spirv-opt', ['-O', `--target-env=${TARGET_ENV}`, path, '-o', `${path}.opt.spv`]);
    for (const file of ok ? [path, `${path}.opt.spv`] : [path]) {
      const { code } = compile(readFileSync(file), { validate: true });
      const fault = spirvFault(code, TARGET_ENV) ?? this.differenceOf(interpreted(code, 'spirv', this.program.input));
      // Now and then spirv-opt changes the result itself, and lavapipe shows that.
      if (fault !== null && this.run('spirv-words', file) === null) return `from ${basename(file)}: ${fault}`;
    }
    return null;
  }

  private compiled(options: CompileOptions): string | Uint32Array {
    const state = STATES[this.seed % STATES.length];
    return compile(this.program.source, { from: this.from, stage: 'compute', ...state, ...options }).code;
  }

  private saved(extension: string, code: string | Uint32Array): string {
    return save(`${process.env.KEEP ?? scratch}/${this.seed}.${extension}`, code);
  }

  private run(runner: string, path: string): string | null {
    const { ok, stdout, stderr } = tool(runner, [path, ...this.program.input.map(String)]);
    if (!ok) return `${stdout} ${stderr}`.trim().split('\n')[0] || `${runner} fails`;
    return this.differenceOf(stdout.trim().split(' ').map(Number));
  }

  private differenceOf(result: number[]): string | null {
    const [expected, words] = [this.program.expected, result].map(canonical);
    const at = expected.findIndex((word, i) => word !== words[i]);
    return at < 0 ? null : `word ${at} is ${words[at]} and not ${expected[at]}`;
  }
}

interface Kind {
  from: FormatName;
  make(choices: Choices): SourceProgram;
  checks: ('spirv' | 'glsl' | 'wgsl' | 'source' | 'byNaga')[];
}

const KINDS: Kind[] = [
  { from: 'nir', make: (choices) => programAsIr(choices, false), checks: ['spirv', 'wgsl', 'byNaga'] },
  { from: 'nir', make: (choices) => programAsIr(choices, true), checks: ['spirv', 'glsl'] },
  {
    from: 'glsl',
    make: (choices) => randomSource(choices, { language: 'glsl', plainArguments: true }),
    checks: ['source', 'wgsl', 'byNaga'],
  },
  {
    from: 'wgsl',
    make: (choices) => randomSource(choices, { language: 'wgsl' }),
    checks: ['source', 'glsl', 'byNaga'],
  },
];

export default function random(report: Report): void {
  for (let seed = FIRST_SEED; seed < FIRST_SEED + PROGRAMS; seed++) {
    const { from, make, checks } = KINDS[seed % KINDS.length];
    const sample = new Sample(seed, from, make(new Choices(seed)));
    for (const check of checks) {
      report(
        `${seed}, from ${from}: ${check}`,
        failureOf(() => sample[check]()),
      );
    }
  }
  report('naga takes a fair part', nagaModules >= PROGRAMS / 4 ? null : `only ${nagaModules} of ${PROGRAMS}`);
}

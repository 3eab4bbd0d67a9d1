/** Real shaders: those of the engines, which nir was tuned on, and piglit's, which it was not. */
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { CompileError, compile, compileProgram, type FormatName, type Source } from 'nir-ts';
import { Builder, I32 } from 'nir-ts/ir';
import { readNir, writeNir } from 'nir-ts/nir';
import { globSync } from 'tinyglobby';
import { type CorpusFile, corpus, isEngine, PIGLIT, SHARED, save, scratchFolder, tool } from '../conformance/suite.ts';
import { isChosen } from './table.ts';

export const load = (filename: string): { filename: string; source: string } => ({
  filename,
  source: readFileSync(filename, 'utf8'),
});

export const engineFiles = (language: CorpusFile['language']): string[] =>
  corpus(language)
    .filter(isEngine)
    .map(({ file }) => file);

/** A fragment shader, and then its vertex shader. */
export type Program = [string, string];

export const enginePrograms = (): Program[] =>
  corpus('glsl')
    .filter((entry) => isEngine(entry) && entry.stage === 'frag' && entry.pair !== null)
    .map(({ file, pair }) => [file, `${SHARED}/corpus/${pair}`]);

/** What `job` returns, or null if nir refuses its input. */
export function unlessRefused<Result>(job: () => Result): Result | null {
  try {
    return job();
  } catch (error) {
    if (error instanceof CompileError) return null;
    throw error;
  }
}

/** Every third hand-written test that has one vertex shader, one fragment shader and no other, if nir links them. */
export function piglitPrograms(): Program[] {
  const folder = scratchFolder();
  const programs = globSync('tests/**/*.shader_test', { cwd: PIGLIT, absolute: true })
    .sort()
    .flatMap((test, i): Program[] => {
      const sections = readFileSync(test, 'utf8').split(/^(?=\[)/m);
      const [vertex, fragment, other] = sections.filter((section) => /^\[.* shader/.test(section));
      if (!vertex?.startsWith('[vertex shader]') || !fragment?.startsWith('[fragment shader]') || other) return [];
      const version = /^GLSL (ES )?>= *(\d)\.(\d\d)/m.exec(sections.join(''))?.slice(2).join('') ?? '110';
      const text = (section: string): string =>
        section.replace(/.*/, section.includes('#version') ? '' : `#version ${version}`).trimStart();
      return [[save(`${folder}/${i}.frag`, text(fragment)), save(`${folder}/${i}.vert`, text(vertex))]];
    });
  return programs.filter((files, i) => i % 3 === 0 && unlessRefused(() => compileProgram(files.map(load))));
}

/** Those that glslang can turn into SPIR-V. */
export function piglitSpirv(): string[] {
  const sources = piglitPrograms().flat();
  const folder = scratchFolder();
  const flags = '-c -w -std=450 --target-env=opengl -fauto-bind-uniforms -fauto-map-locations';
  tool('sh', ['-c', `cd "$0" && glslc ${flags} "$@"`, folder, ...sources]);
  const modules = sources.map((file) => `${folder}/${basename(file)}.spv`).filter(existsSync);
  return modules.filter((file) => unlessRefused(() => compile(readFileSync(file))));
}

/** As nir writes them without optimising. */
export function piglitWgsl(): string[] {
  return piglitPrograms()
    .flat()
    .flatMap((filename) => {
      const output = unlessRefused(() => compile(readFileSync(filename), { filename, to: 'wgsl', optimize: false }));
      return output === null ? [] : [save(`${filename}.wgsl`, output.code)];
    });
}

/** Calls `measure` with the engines' shaders and then with piglit's. */
export function forBothSets<Input>(
  engines: () => Input,
  piglit: () => Input,
  measure: (shaders: string, input: Input) => void,
): void {
  if (isChosen('engines')) measure('engines', engines());
  if (isChosen('piglit')) measure('piglit', piglit());
}

/** NIR text with all of a shader's functions `count` times over. A uniform chooses the copy that runs. */
function repeated(filename: string, count: number): string {
  const { code } = compile(readFileSync(filename), { filename, to: 'nir', optimize: false });
  const functions = code.slice(code.search(/^fn /m));
  const copies = Array.from({ length: count - 1 }, (_, i) =>
    functions.replace(/(?<=^fn @|call @)(\w+)/gm, `$1_copy${i}`),
  );
  const module = readNir([code, ...copies].join('\n'));
  const mains = module.functions.filter(({ name }) => /^main(_copy\d+)?$/.test(name));
  module.entry.fn = module.addFunction('main');
  const b = new Builder(module.entry.fn);
  const choice = b.load(module.addVariable('choice', I32, 'uniform'));
  for (const [i, main] of mains.entries()) b.if(b.ieq(choice, i), () => b.call(main, []));
  return writeNir(module);
}

type Extension = 'vert' | 'frag';

/** One shader in any format, as nir writes it without optimising. */
export class Sample {
  private readonly sources = new Map<string, Source>();

  constructor(private readonly nirText: (extension: Extension) => string) {}

  in(to: FormatName, extension: Extension = 'frag'): Source {
    const key = `${extension}.${to}`;
    const options = { from: 'nir', to, optimize: false, glslVersion: to === 'glsl' ? '450' : undefined } as const;
    if (!this.sources.has(key)) this.sources.set(key, compile(this.nirText(extension), options).code);
    return this.sources.get(key)!;
  }
}

const sample = (name: string, count = 1): Sample =>
  new Sample((extension) => repeated(`${SHARED}/corpus/glsl/babylon/${name}.${extension}`, count));

/** Near the smallest, near the median and the largest of the engines' fragment shaders, by their instructions. */
export const SIZES: Record<string, Sample> = {
  Tiny: sample('line'),
  Typical: sample('cell'),
  Largest: sample('pbr-sheen-anisotropy'),
  '10× that': sample('pbr-sheen-anisotropy', 10),
};

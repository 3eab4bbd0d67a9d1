/** The project's own shaders, in each format that it reads. Most are test cases, which are small and so are cheap. */
import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { STAGE_BY_EXTENSION } from '../../src/formats/detect.ts';
import { CompileError, compile, type FormatName } from '../../src/index.ts';
import { expandGlslVerdict, expandWgslVerdict } from '../support/verdicts.ts';

export interface Example {
  /** Of the source that it was made from. Its extension tells the stage. */
  readonly filename: string;
  readonly code: string | Uint32Array;
}

interface TextExample extends Example {
  readonly code: string;
}

const PROGRAMS = [
  'tests/formats/{glsl,wgsl}/{programs,output}/*',
  'tests/ir/*.nir',
  'conformance/inputs/spirv/*',
  'bench/shaders/**/*.frag',
  'examples/*.frag',
];

/** Paths start at the root of the project, where npm runs its scripts. */
function files(patterns: string | string[]): TextExample[] {
  return globSync(patterns)
    .sort()
    .map((filename) => ({ filename, code: readFileSync(filename, 'utf8') }));
}

function matches(patterns: string, pattern: RegExp): RegExpExecArray[] {
  return files(patterns).flatMap(({ code }) => [...code.matchAll(pattern)]);
}

/** Without one, no pass and no writer would see the shader. */
function withEntryPoint({ filename, code }: TextExample): TextExample {
  if (/@(vertex|fragment|compute)/.test(code)) return { filename, code };
  return {
    filename,
    code: `${code}\n@compute @workgroup_size(1) fn main() { ${code.includes('fn f() {') ? 'f();' : ''} }`,
  };
}

function handwritten(): TextExample[] {
  const validVerdict = /^\S.*$(?!\n )/gm;
  const writerCase = /^=== .*\n(\S+).*\n([\s\S]*?)^---$/gm;
  const passCase = /^passes: .*\n([\s\S]*?)^---$/gm;
  return [
    ...files(PROGRAMS),
    ...matches('tests/formats/glsl/verdicts.txt', validVerdict).map(([line]) => expandGlslVerdict(line)),
    ...matches('tests/formats/wgsl/verdicts/*', validVerdict).map(([line]) => withEntryPoint(expandWgslVerdict(line))),
    ...matches('tests/formats/**/*.cases', writerCase).map(([, filename, code]) => ({ filename, code })),
    ...matches('tests/passes/**/*.cases', passCase).map(([, code]) => ({ filename: 'a.nir', code: `nir 1\n${code}` })),
  ];
}

function formatOf({ filename }: Example): FormatName {
  return filename.endsWith('.wgsl') ? 'wgsl' : filename.endsWith('.nir') ? 'nir' : 'glsl';
}

const EXTENSIONS = new Map([...STAGE_BY_EXTENSION].map(([extension, stage]) => [stage, extension]));

function translated({ filename, code: source }: Example, to: FormatName, optimize: boolean): Example[] {
  try {
    const { code, reflection } = compile(source, { filename, to, optimize });
    const [entry] = reflection.entryPoints;
    return entry === undefined ? [] : [{ filename: `a.${EXTENSIONS.get(entry.stage)}`, code }];
  } catch (error) {
    // Not every format has every feature.
    if (error instanceof CompileError) return [];
    throw error;
  }
}

/** Those written in the format, and translations of the others: of one in `stride`, since that takes a while. */
export function examplesOf(format: FormatName, stride = 1): Example[] {
  return handwritten().flatMap((example, i) => {
    if (formatOf(example) === format) return [example];
    const isWanted = formatOf(example) !== 'nir' && i % stride === 0;
    return isWanted ? translated(example, format, (i / stride) % 2 === 0) : [];
  });
}

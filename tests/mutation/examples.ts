/** The project's own shaders, in each format that it reads. */
import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { CompileError, compile, type FormatName } from '../../src/index.ts';

export interface Example {
  /** Of the source that it was made from. Its extension tells the stage. */
  readonly filename: string;
  readonly code: string | Uint32Array;
}

const GLSL = ['tests/formats/glsl/programs/*', 'conformance/inputs/spirv/*', 'bench/shaders/*', 'examples/*.frag'];
const WGSL = ['tests/formats/wgsl/programs/*'];

/** Paths start at the root of the project, where npm runs its scripts. */
function sources(patterns: string[]): Example[] {
  return globSync(patterns)
    .sort()
    .map((filename) => ({ filename, code: readFileSync(filename, 'utf8') }));
}

function translated({ filename, code }: Example, to: FormatName, optimize: boolean): Example[] {
  try {
    return [{ filename, code: compile(code, { filename, to, optimize }).code }];
  } catch (error) {
    // Not every format has every feature.
    if (error instanceof CompileError) return [];
    throw error;
  }
}

export function examplesOf(format: FormatName): Example[] {
  if (format === 'glsl') return sources(GLSL);
  const written = sources([...GLSL, ...WGSL]).flatMap((example, i) => translated(example, format, i % 2 === 0));
  if (format === 'wgsl') return [...sources(WGSL), ...written];
  return format === 'nir' ? [...sources(['tests/ir/*.nir']), ...written] : written;
}

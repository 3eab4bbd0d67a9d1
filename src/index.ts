import { type CompileOptions, type CompileResult, compileWith, inputFormat } from './compile.ts';
import { formatOfFile, isSpirv } from './formats/detect.ts';
import type { Format, FormatName, Source } from './formats/format.ts';
import glsl from './formats/glsl/format.ts';
import nir from './formats/nir/format.ts';
import spirv from './formats/spirv/format.ts';
import tgsi from './formats/tgsi/format.ts';
import wgsl from './formats/wgsl/format.ts';
import { UsageError } from './ir/diagnostics.ts';
import { compileProgramWith, type ProgramResult, type ProgramSources, unitsOf } from './program.ts';

export type { CompileOptions, CompileResult } from './compile.ts';
export type { FormatName, ProgramUnit, Source } from './formats/format.ts';
export { CompileError, type Diagnostic, formatDiagnostic, UsageError } from './ir/diagnostics.ts';
export type { ProgramResult, ProgramSources } from './program.ts';
export type { Reflection } from './reflect/reflection.ts';
export { bindGroupLayouts } from './reflect/webgpu.ts';

const FORMATS = new Map<FormatName, Format>([
  ['glsl', glsl],
  ['nir', nir],
  ['wgsl', wgsl],
  ['spirv', spirv],
  ['tgsi', tgsi],
]);

function formatNamed(name: FormatName): Format {
  const format = FORMATS.get(name);
  if (format !== undefined) return format;
  throw new UsageError(`there is no format '${name}'; there are ${[...FORMATS.keys()].join(', ')}`);
}

/** Reads a shader, optimises it and writes it. Throws a `CompileError` if the input is at fault. */
export function compile(source: Source, options?: CompileOptions & { to?: 'spirv' }): CompileResult<Uint32Array>;
export function compile(
  source: Source,
  options: CompileOptions & { to: Exclude<FormatName, 'spirv'> },
): CompileResult<string>;
export function compile(source: Source, options: CompileOptions): CompileResult;
export function compile(source: Source, options: CompileOptions = {}): CompileResult {
  return compileWith(formatNamed(inputFormat(source, options)), formatNamed(options.to ?? 'spirv'), source, options);
}

/** Compiles the stages of one pipeline, with one block of loose uniforms, and matching bindings and locations. */
export function compileProgram(
  sources: ProgramSources,
  options?: CompileOptions & { to?: 'spirv' },
): ProgramResult<Uint32Array>;
export function compileProgram(
  sources: ProgramSources,
  options: CompileOptions & { to: Exclude<FormatName, 'spirv'> },
): ProgramResult<string>;
export function compileProgram(sources: ProgramSources, options: CompileOptions): ProgramResult;
export function compileProgram(sources: ProgramSources, options: CompileOptions = {}): ProgramResult {
  const units = unitsOf(sources);
  const { source = '', filename = '' } = units[0] ?? {};
  const from = options.from ?? (isSpirv(source) ? 'spirv' : (formatOfFile(filename) ?? 'glsl'));
  return compileProgramWith(formatNamed(from), formatNamed(options.to ?? 'spirv'), units, options);
}

import { type CompileOptions, type CompileResult, compileWith } from './compile.ts';
import { formatOfFile, inputFormat, isSpirv } from './formats/detect.ts';
import type { FormatName, Source } from './formats/format.ts';
import { partsFor } from './parts.ts';
import { compileProgramWith, type ProgramResult, type ProgramSources, unitsOf } from './program.ts';

export type { CompileOptions, CompileResult } from './compile.ts';
export type { FormatName, ProgramUnit, Source } from './formats/format.ts';
export { CompileError, type Diagnostic, formatDiagnostic, UsageError } from './ir/diagnostics.ts';
export type { ProgramResult, ProgramSources } from './program.ts';
export type { Reflection } from './reflect/reflection.ts';
export { bindGroupLayouts } from './reflect/webgpu.ts';

/** Reads a shader, optimises it and writes it. Throws a `CompileError` if the input is at fault. */
export function compile(source: Source, options?: CompileOptions & { to?: 'spirv' }): CompileResult<Uint32Array>;
export function compile(
  source: Source,
  options: CompileOptions & { to: Exclude<FormatName, 'spirv'> },
): CompileResult<string>;
export function compile(source: Source, options: CompileOptions): CompileResult;
export function compile(source: Source, options: CompileOptions = {}): CompileResult {
  return compileWith(partsFor(inputFormat(source, options), options.to), source, options);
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
  return compileProgramWith(partsFor(from, options.to), units, options);
}

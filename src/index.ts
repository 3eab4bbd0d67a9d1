import { type CompileOptions, type CompileResult, compileWith, inputFormat } from './compile.ts';
import type { Format, FormatName, Source } from './formats/format.ts';
import glsl from './formats/glsl/format.ts';
import nir from './formats/nir/format.ts';
import spirv from './formats/spirv/format.ts';
import wgsl from './formats/wgsl/format.ts';
import { UsageError } from './ir/diagnostics.ts';

export type { CompileOptions, CompileResult } from './compile.ts';
export type { FormatName, Source } from './formats/format.ts';
export { CompileError, type Diagnostic, formatDiagnostic, UsageError } from './ir/diagnostics.ts';
export type { Reflection } from './reflect/reflection.ts';
export { bindGroupLayouts } from './reflect/webgpu.ts';

const FORMATS = new Map<FormatName, Format>([
  ['glsl', glsl],
  ['nir', nir],
  ['wgsl', wgsl],
  ['spirv', spirv],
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

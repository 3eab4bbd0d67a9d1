/** From the page's settings to a compile, and what the page shows of its result. */
import { type CompileOptions, type Parts, read, transform, write } from '../../src/compile.ts';
import { inputFormat } from '../../src/formats/detect.ts';
import { compile } from '../../src/index.ts';
import { CompileError, type Diagnostic } from '../../src/ir/diagnostics.ts';
import type { EntryPoint, Module } from '../../src/ir/module.ts';
import { partsFor } from '../../src/parts.ts';
import { type Stats, statsOf } from '../../src/reflect/stats.ts';
import { filenameOf, OUTPUTS, type Settings } from '../settings.ts';
import { type Line, listIr, listText } from './listing.ts';
import { listSpirv } from './spirv-listing.ts';

/** The entry point of that name, else the first fragment shader, else the first of all. */
export function preferredEntry(entryPoints: EntryPoint[], wanted: string): EntryPoint | undefined {
  return (
    entryPoints.find(({ name }) => name === wanted) ??
    entryPoints.find(({ stage }) => stage === 'fragment') ??
    entryPoints[0]
  );
}

/** One compile, a step at a time. Making it reads the source. */
export class Compilation {
  readonly module: Module;
  private readonly options: CompileOptions;
  private readonly parts: Parts;

  constructor(
    private readonly settings: Settings,
    more: CompileOptions = {},
  ) {
    const { source, output, target, optimize, fastMath, minify } = settings;
    const { to, glslVersion } = OUTPUTS.get(output)!;
    const filename = filenameOf(settings);
    this.options = { filename, to, glslVersion, target: target || undefined, optimize, fastMath, minify, ...more };
    this.parts = partsFor(inputFormat(source, this.options), to);
    this.module = read(this.parts.reader, source, this.options);
  }

  transform({ needsOneEntry = false } = {}): this {
    const { module, options, settings } = this;
    const entry = preferredEntry(module.entryPoints, settings.entry);
    const holdsOne = options.target !== undefined || options.to === 'glsl' || options.to === 'tgsi';
    const chosen = needsOneEntry || holdsOne || entry?.name === settings.entry ? entry : undefined;
    transform(this.parts, module, { ...options, entry: chosen?.name, stage: chosen?.stage });
    return this;
  }

  write(): ReturnType<typeof write> {
    return write(this.parts.writer, this.module, this.options);
  }
}

export interface Output {
  code: string | Uint32Array;
  lines: Line[];
  reflection: string;
  milliseconds: number;
}

export interface Outcome {
  diagnostics: Diagnostic[];
  /** Absent if the source could not be read. */
  entries?: string[];
  /** Absent if there were errors. */
  output?: Output;
}

export function compileOutput(settings: Settings): Outcome {
  const filename = filenameOf(settings);
  let entries: string[] | undefined;
  try {
    const started = performance.now();
    const compilation = new Compilation(settings, { sourceMap: settings.output !== 'spirv' });
    entries = compilation.module.entryPoints.map(({ name }) => name);
    const result = compilation.transform().write();
    const milliseconds = performance.now() - started;
    const { code, map, warnings } = result;
    let lines: Line[];
    if (typeof code !== 'string') {
      // Only the listing wants line information, so the file to save is compiled without it.
      const withLines = new Compilation(settings, { sourceMap: true }).transform().write();
      lines = listSpirv(withLines.code as Uint32Array, filename);
    } else lines = settings.output === 'nir' ? listIr(compilation.module, filename) : listText(code, map, filename);
    const reflection = JSON.stringify(result.reflection, null, 2);
    return { diagnostics: warnings, entries, output: { code, lines, reflection, milliseconds } };
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return { diagnostics: error.diagnostics, entries };
  }
}

export function costOf(settings: Settings): Stats {
  return statsOf(new Compilation({ ...settings, output: 'nir' }).transform({ needsOneEntry: true }).module.entry);
}

/** The editor holds text, so a SPIR-V file opens as the IR. */
export function spirvAsText(bytes: Uint8Array): string {
  return compile(bytes, { from: 'spirv', to: 'nir', optimize: false }).code;
}

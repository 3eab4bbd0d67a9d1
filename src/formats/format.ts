/** What `compile` needs of a format. Each format has a `reader.ts` and a `writer.ts`, with these as their defaults. */

import type { Stage } from '../ir/attributes.ts';
import type { Diagnostic } from '../ir/diagnostics.ts';
import type { Module } from '../ir/module.ts';

export type FormatName = 'glsl' | 'wgsl' | 'spirv' | 'tgsi' | 'nir';

export type Source = string | Uint8Array | Uint32Array;

export interface ReadOptions {
  /** Names the input in diagnostics, and tells its format and stage by its extension. */
  filename?: string;
  stage?: Stage;
  /** Macros for GLSL's preprocessor. */
  defines?: Record<string, string | number | boolean>;
  /** Finds the file that `#include` names from the file `from`; null if there is none. */
  include?: (path: string, from: string) => string | { filename: string; source: string } | null | undefined;
  /** Where resources and varyings go, by name, if the source does not say. */
  bindings?: Record<string, { set?: number; binding?: number; location?: number }>;
  /** Reads the source as a library: it needs no entry point, and keeps the functions that none reaches. */
  library?: boolean;
  /** Keeps line information in SPIR-V, and gives text output a source map. */
  sourceMap?: boolean;
}

export interface WriteOptions extends Pick<ReadOptions, 'bindings'> {
  /** The Vulkan version that SPIR-V output is for: `vulkan1.0` to `vulkan1.4`. */
  targetEnv?: string;
  /** `100`, `300 es`, `310 es`, `330`, `450` or `vulkan`. */
  glslVersion?: string;
  minify?: boolean;
  /** Leaves names out of SPIR-V. */
  strip?: boolean;
  /** Sees the module after each pass of a writer that lowers it for a target. */
  observe?: (pass: string, module: Module) => void;
  sourceMap?: boolean;
}

export interface Output {
  code: string | Uint32Array;
  /** A source map, as JSON text. */
  map?: string;
}

/** One source file of a program. */
export interface ProgramUnit extends Pick<ReadOptions, 'filename' | 'stage'> {
  source: Source;
}

export interface Reader {
  read(source: Source, options: ReadOptions): Module;
  /** For a language with rules of linking: a module for each stage, in pipeline order. */
  readProgram?(units: readonly ProgramUnit[], options: ReadOptions): Module[];
  /** For a language in which one file may be less than a module: what is wrong with it even so. */
  check?(source: Source, options: ReadOptions): Diagnostic[];
}

export interface Writer {
  /** Lowers the module in place to what the format can say, so that reflection afterwards describes the output. */
  write(module: Module, options: WriteOptions): Output;
  /** Whether output is source for people, which keeps functions and early returns where that reads better. */
  readonly isSource: boolean;
}

/** Like `{ ...options, ...more }`, for which V8 makes a new hidden class each time: that costs 2% of a compile. */
export function withOptions<Options extends object, More extends object>(options: Options, more: More): Options & More {
  return Object.assign({}, options, more);
}

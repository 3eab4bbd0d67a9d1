/** The pipeline behind `compile`. It is given its parts, so that the command line can load only those it needs. */

import { stageOfFile } from './formats/detect.ts';
import {
  type FormatName,
  type Output,
  type Reader,
  type ReadOptions,
  type Source,
  type WriteOptions,
  type Writer,
  withOptions,
} from './formats/format.ts';
import { STAGES } from './ir/attributes.ts';
import { type Diagnostic, UsageError } from './ir/diagnostics.ts';
import type { Module } from './ir/module.ts';
import { validate } from './ir/validate.ts';
import { extractEntryPoint } from './passes/entry-point.ts';
import { checkBindings } from './passes/interface/assign-bindings.ts';
import type { BlendState } from './passes/lower/blend/state.ts';
import { lowerDefinedBehaviour } from './passes/lower/defined-behaviour.ts';
import type { PassCall } from './passes/manager.ts';
import { type OptimizeOptions, optimize } from './passes/optimize.ts';
import type { Observer } from './passes/pass.ts';
import { fixSpecializations } from './passes/specialize.ts';
import { trimGuards } from './passes/trim-guards.ts';
import { lowerGlCoordinates } from './passes/webgpu/gl-coordinates.ts';
import { zeroFetchesOutside } from './passes/webgpu/webgl-fetches.ts';
import { reflect } from './reflect/reflect.ts';
import type { Reflection } from './reflect/reflection.ts';
import type { Profile } from './targets/profile.ts';

export interface CompileOptions extends ReadOptions, WriteOptions {
  /** By default the filename's extension tells, or SPIR-V's magic number. */
  from?: FormatName;
  /** SPIR-V by default. */
  to?: FormatName;
  /** Keeps only the entry point of this name. */
  entry?: string;
  /** True by default. */
  optimize?: boolean;
  /** Allows rewrites that change float results by more than rounding, or that assume no NaN and no infinity. */
  fastMath?: boolean;
  /** Fixes specialisation constants and overrides, by id or name. */
  constants?: Record<string, number | bigint | boolean>;
  /** Says that the source assumes OpenGL's coordinates, and that the output must draw the same without them. */
  coordinates?: 'gl';
  /** Lowers the shader for a GPU: the name of a profile of `nir-ts/targets`, or one's own. */
  target?: string | Profile;
  /** Blend state, for a target that blends in the shader. */
  blend?: BlendState;
  /** For `compileProgram`: drops, propagates and packs varyings, so that the stages fit only each other. */
  link?: boolean;
  /** Runs these in place of the optimiser. */
  passes?: readonly PassCall[];
  /** Checks the IR after each pass. */
  validate?: boolean;
  /** Sees the module after it is read, and after each pass. */
  afterPass?: Observer;
}

export interface CompileResult<Code = string | Uint32Array> {
  code: Code;
  /** The interface of `code`. It is worked out when it is first read. */
  readonly reflection: Reflection;
  warnings: Diagnostic[];
  map?: string;
}

export interface Parts {
  reader: Reader;
  writer: Writer;
  /** Only the options `passes` and `target` need it. */
  lower?(module: Module, options: CompileOptions, observe?: Observer): void;
}

function observerFor(options: CompileOptions): Observer | undefined {
  if (!options.validate) return options.afterPass;
  return (pass, module) => {
    options.afterPass?.(pass, module);
    try {
      validate(module);
    } catch (error) {
      (error as Error).message = `after ${pass}: ${(error as Error).message}`;
      throw error;
    }
  };
}

export function read(reader: Reader, source: Source, options: CompileOptions): Module {
  const { filename = '', stage = stageOfFile(filename) } = options;
  if (stage !== undefined && !STAGES.includes(stage)) {
    throw new UsageError(`there is no stage '${stage}'; there are ${STAGES.join(', ')}`);
  }
  checkBindings(options);
  const module = reader.read(source, stage === options.stage ? options : withOptions(options, { stage }));
  observerFor(options)?.('read', module);
  return module;
}

function keepCoordinates(
  module: Module,
  { coordinates, to = 'spirv', glslVersion, bindings }: CompileOptions,
): boolean {
  if (coordinates === undefined) return false;
  if (coordinates !== 'gl') throw new UsageError(`there are no coordinates '${coordinates}'; there is only 'gl'`);
  const isOpenGl = to === 'tgsi' || (to === 'glsl' && glslVersion !== 'vulkan');
  if (isOpenGl) return false;
  const guarded = module.origin.version === '300 es' && zeroFetchesOutside(module);
  return lowerGlCoordinates(module, { clipYDown: to !== 'wgsl', binding: bindings?.glCoordinates }) || guarded;
}

/** Applies the options that say what the source means. It comes before anything is optimised. */
export function interpret(module: Module, options: CompileOptions): void {
  const observe = observerFor(options);
  const { entry, constants, target, to, stage } = options;
  if (entry !== undefined || target !== undefined || to === 'tgsi') extractEntryPoint(module, { name: entry, stage });
  if (constants !== undefined) fixSpecializations(module, { constants });
  if (to !== 'wgsl' && lowerDefinedBehaviour(module, to === 'glsl' ? options : {})) {
    observe?.('lower_defined_behaviour', module);
  }
  if (keepCoordinates(module, options)) observe?.('lower_gl_coordinates', module);
}

export function optimizerOptions({ isSource }: Writer, options: CompileOptions): OptimizeOptions {
  return { goal: isSource ? 'source' : 'binary', fastMath: options.fastMath, observe: observerFor(options) };
}

/** Optimises, or runs the given passes, and lowers for the target. */
export function improve(parts: Parts, module: Module, options: CompileOptions): void {
  const { passes, target, blend } = options;
  // TGSI is a target's own language, so its writer optimises and lowers.
  const isTgsi = options.to === 'tgsi';
  if (isTgsi && (target ?? 'tgsi') !== 'tgsi') throw new UsageError("TGSI can be written only for the target 'tgsi'");
  if (blend !== undefined && (target === undefined || isTgsi)) {
    throw new UsageError('blend state needs a target that blends in the shader');
  }
  if (passes !== undefined || target !== undefined) parts.lower!(module, options, observerFor(options));
  else if (options.optimize !== false && !isTgsi) {
    optimize(module, optimizerOptions(parts.writer, options));
    trimGuards(module, observerFor(options));
  }
}

/** Everything between reading and writing. */
export function transform(parts: Parts, module: Module, options: CompileOptions): void {
  interpret(module, options);
  improve(parts, module, options);
}

/**
 * All results share the getter of their reflection. V8 keeps a getter of an object's own in its old generation, where
 * that would hold the whole module through every minor collection.
 */
class Result {
  static readonly #lazyReflection = {
    enumerable: true,
    get(this: Result): Reflection {
      this.#reflection ??= reflect(this.#module);
      return this.#reflection;
    },
  };

  declare readonly reflection: Reflection;
  readonly warnings: Diagnostic[];
  readonly #module: Module;
  #reflection: Reflection | undefined;

  declare readonly map?: string;

  constructor(
    module: Module,
    readonly code: Output['code'],
    map: string | undefined,
  ) {
    this.#module = module;
    if (map !== undefined) this.map = map;
    this.warnings = module.warnings;
    Object.defineProperty(this, 'reflection', Result.#lazyReflection);
  }
}

/** Writes a module. The writer lowers it in place, so that the reflection describes what was written. */
export function write(writer: Writer, module: Module, options: CompileOptions): CompileResult {
  const observe = observerFor(options);
  const { code, map } = writer.write(module, observe ? withOptions(options, { observe }) : options);
  return new Result(module, code, map);
}

export function compileWith(parts: Parts, source: Source, options: CompileOptions): CompileResult {
  const module = read(parts.reader, source, options);
  transform(parts, module, options);
  return write(parts.writer, module, options);
}

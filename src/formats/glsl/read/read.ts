/** Reads the GLSL of one stage. */
import { STAGES, type Stage } from '../../../ir/attributes.ts';
import { CompileError, type Diagnostic, UsageError } from '../../../ir/diagnostics.ts';
import { Module } from '../../../ir/module.ts';
import { applyBindings } from '../../../passes/interface/assign-bindings.ts';
import { assignLocations } from '../../../passes/interface/assign-locations.ts';
import { stageOfFile } from '../../detect.ts';
import type { ProgramUnit, ReadOptions, Source } from '../../format.ts';
import { sourceText } from '../../source/source-set.ts';
import { checkStage, missingParts } from './check-stage.ts';
import { emitModule } from './emit/module.ts';
import { Parser } from './parse/parser.ts';
import { parseUnit } from './parse/unit.ts';
import { Origins } from './preprocess/origins.ts';
import { Preprocessor, type PreprocessorOptions } from './preprocess/preprocessor.ts';
import { dialectOf, findVersion } from './preprocess/version.ts';
import { GlslReporter } from './reporter.ts';
import { isShadertoy, parseShadertoy } from './shadertoy.ts';
import type { Unit } from './tree.ts';

export interface GlslReadOptions extends ReadOptions, PreprocessorOptions {
  /** The version of a source that has no `#version`, such as `120`. By default it is GLSL ES 1.00, or else 1.10. */
  defaultVersion?: string;
  /** `gl` says that y counts from the bottom already, so that Shadertoy's coordinates need no flip. */
  coordinates?: string;
  /** Only for output as OpenGL's GLSL: `shadow2D` and its kin keep their four channels, and give no plain luminance. */
  keepsDepthMode?: boolean;
  /** Built-in functions give zero for a denormal in constant expressions, as GLSL allows and OpenGL's drivers do. */
  flushDenormals?: boolean;
  /** Refuses what the specification forbids but browsers or glslang take, which otherwise gets a warning. */
  strict?: boolean;
}

/** As `#pragma shader_stage` names them, in the order of `STAGES`. */
const PRAGMA_STAGES = ['vertex', 'tesscontrol', 'tesseval', 'geometry', 'fragment', 'compute'];

export function stageOfUnit({ source, filename = '' }: ProgramUnit, isLibrary = false): Stage {
  const named = stageOfFile(filename);
  if (named !== undefined) return named;
  const text = sourceText(source, filename);
  const stage = STAGES[PRAGMA_STAGES.indexOf(/^[ \t]*#[ \t]*pragma\s+shader_stage\((\w+)\)/m.exec(text)?.[1] ?? '')];
  if (stage !== undefined || isLibrary || isShadertoy(text)) return stage ?? 'fragment';
  throw new UsageError(`cannot tell the stage of ${filename || 'the input'}: give it with 'stage' (--stage)`);
}

/** The sources of one stage, on their way to a module. */
class Reading {
  readonly module = new Module();
  readonly origins = new Origins();
  readonly reporter: GlslReporter;
  readonly units: Unit[];

  constructor(units: ProgramUnit[], stage: Stage, options: GlslReadOptions, defaultVersion: string) {
    const { module, origins } = this;
    this.reporter = new GlslReporter(origins, options.strict === true);
    module.locate = origins.locate.bind(origins);
    module.warnings = this.reporter.warnings;
    this.units = units.map((unit) => this.parse(unit, stage, options, defaultVersion));
  }

  private parse(
    { source, filename = '<input>' }: ProgramUnit,
    stage: Stage,
    options: GlslReadOptions,
    defaultVersion: string,
  ): Unit {
    const { origins, reporter } = this;
    const file = origins.addFile(filename, sourceText(source, filename));
    const written = findVersion(file.text);
    const isToy = stage === 'fragment' && isShadertoy(file.text);
    const version = written?.text ?? (isToy ? '300 es' : defaultVersion);
    const dialect = dialectOf(version, stage, file.start + (written?.start ?? 0), reporter);
    dialect.isAssumed = written === null && !isToy;
    const p = new Parser(new Preprocessor(dialect, origins, reporter, options), this.module);
    const open = (): void => {
      p.preprocessor.open(file, written?.end);
      p.preprocessor.openDefines();
    };
    if (isToy) return parseShadertoy(p, open);
    open();
    return parseUnit(p);
  }
}

/** A source without `#version` is WebGL's if it can be, and otherwise the first desktop GLSL. */
export function parseStage(units: ProgramUnit[], stage: Stage, options: GlslReadOptions): Reading {
  if (options.defaultVersion !== undefined) return new Reading(units, stage, options, options.defaultVersion);
  try {
    return new Reading(units, stage, options, '100');
  } catch (error) {
    if (
      !(error instanceof CompileError) ||
      units.every(({ source, filename }) => findVersion(sourceText(source, filename)))
    ) {
      throw error;
    }
    try {
      return new Reading(units, stage, options, '110');
    } catch (other) {
      throw other instanceof CompileError && isNearer(other, error) ? other : error;
    }
  }
}

/** Whether one attempt came nearer than another to reading the source. */
function isNearer({ diagnostics: a }: CompileError, { diagnostics: b }: CompileError): boolean {
  return a.length < b.length && a[0].line >= b[0].line;
}

/** The module of a stage. Its inputs and outputs have only the locations that the source gave. */
export function finishStage({ module, reporter }: Reading, stage: Unit, options: GlslReadOptions): Module {
  checkStage(stage, reporter, !options.library);
  emitModule(module, stage, options.library === true);
  applyBindings(module, options);
  return module;
}

function parseAlone(source: Source, options: GlslReadOptions): Reading {
  const unit = { source, filename: options.filename };
  return parseStage([unit], options.stage ?? stageOfUnit(unit, options.library), options);
}

/** Reads a shader in any version of GLSL. Throws a `CompileError` with all that is wrong with it. */
export function readGlsl(source: Source, options: GlslReadOptions = {}): Module {
  const reading = parseAlone(source, options);
  const module = finishStage(reading, reading.units[0], options);
  assignLocations(module, options);
  return module;
}

/** Before GLSL 1.30 outputs have locations only by an extension, which leaves their clashes to the linker. */
const mayOverlapUntilLinked = ({ dialect }: Unit): boolean => !dialect.since(130, 100);

/**
 * The errors and warnings of one unit, as a driver's compiler gives them. What another unit of the stage may supply,
 * such as `main` or the body of a function, is only a warning.
 */
export function checkGlsl(source: Source, options: GlslReadOptions = {}): Diagnostic[] {
  try {
    const reading = parseAlone(source, options);
    const { module, units, reporter } = reading;
    const missing = missingParts(units[0], !options.library);
    for (const { span, message } of missing) reporter.warn(span, message);
    if (missing.length === 0) finishStage(reading, units[0], options);
    if (!mayOverlapUntilLinked(units[0])) assignLocations(module, options);
    return module.warnings;
  } catch (error) {
    if (error instanceof CompileError) return error.diagnostics;
    throw error;
  }
}

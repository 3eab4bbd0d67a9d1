/** From a shader's source to a module that an engine can compile. */
import { inputFormat, stageOfFile } from '../formats/detect.ts';
import type { FormatName, ReadOptions, Source } from '../formats/format.ts';
import { readGlslProgram } from '../formats/glsl/read/link/program.ts';
import { readGlsl } from '../formats/glsl/read/read.ts';
import { readNirShader } from '../formats/nir/read.ts';
import { readSpirv } from '../formats/spirv/read/module.ts';
import { readTgsi } from '../formats/tgsi/read/read.ts';
import { readWgsl } from '../formats/wgsl/read/read.ts';
import type { Stage } from '../ir/attributes.ts';
import { Module } from '../ir/module.ts';

export interface SourceOptions extends Pick<ReadOptions, 'filename' | 'defines' | 'include'> {
  /** By default the filename's extension tells, or SPIR-V's magic number. */
  from?: FormatName;
  /** Needed only where several entry points are of the wanted stage. */
  entry?: string;
}

/** Source text, SPIR-V, or a module of the IR, which running it uses up. */
export type ShaderSource = Source | Module;

const READERS: Record<FormatName, (source: Source, options: ReadOptions) => Module> = {
  // The pipeline has OpenGL's coordinates itself, so Shadertoy's need no flip.
  glsl: (source, options) => readGlsl(source, { coordinates: 'gl', ...options }),
  wgsl: readWgsl,
  spirv: (source, options) => readSpirv(source as Uint32Array, options),
  nir: readNirShader,
  tgsi: readTgsi,
};

export function readShader(
  source: ShaderSource,
  stage: Stage | undefined,
  options: SourceOptions & ReadOptions,
): Module {
  if (source instanceof Module) return source;
  return READERS[inputFormat(source, options)](source, {
    ...options,
    stage: stage ?? stageOfFile(options.filename ?? ''),
  });
}

export type StageUnit = SourceOptions & { source: ShaderSource; stage: Stage };

/** A module for each, in order. GLSL stages are linked, since they match their varyings by name. */
export function readStages(units: readonly StageUnit[]): Module[] {
  const glsl = units.filter(
    (unit): unit is StageUnit & { source: Source } =>
      !(unit.source instanceof Module) && inputFormat(unit.source, unit) === 'glsl',
  );
  if (glsl.length > 1) return readGlslProgram(glsl, { ...glsl[0], coordinates: 'gl' });
  return units.map((unit) => readShader(unit.source, unit.stage, unit));
}

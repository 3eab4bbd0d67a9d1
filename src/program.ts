/** The pipeline behind `compileProgram`. Like that of `compile`, it is given its parts. */

import {
  type CompileOptions,
  type CompileResult,
  improve,
  interpret,
  optimizerOptions,
  type Parts,
  read,
  write,
} from './compile.ts';
import type { ProgramUnit, Reader, Source } from './formats/format.ts';
import { STAGES, type Stage } from './ir/attributes.ts';
import { UsageError } from './ir/diagnostics.ts';
import type { Module } from './ir/module.ts';
import { checkBindings, isResource } from './passes/interface/assign-bindings.ts';
import { sameInStages, shareResources } from './passes/interface/share-resources.ts';
import { matchVaryingNames } from './passes/interface/varying-names.ts';
import { linkStages } from './passes/link/link.ts';
import { separateInStages } from './passes/webgpu/shared-bindings.ts';

type Units = Source | ProgramUnit | readonly (Source | ProgramUnit)[];

/** A list of files whose names or `stage` tell their stages, or the sources by stage. A stage may have several. */
export type ProgramSources = readonly ProgramUnit[] | { [stage in Stage]?: Units };

export type ProgramResult<Code = string | Uint32Array> = { [stage in Stage]?: CompileResult<Code> };

export function unitsOf(sources: ProgramSources): readonly ProgramUnit[] {
  if (Array.isArray(sources)) return sources;
  return Object.entries(sources as Record<Stage, Units>).flatMap(([key, units]) => {
    const stage = STAGES.find((name) => name === key);
    if (stage === undefined) throw new UsageError(`there is no stage '${key}'; there are ${STAGES.join(', ')}`);
    return [units ?? []].flat().map((unit): ProgramUnit => {
      const isBare = typeof unit === 'string' || ArrayBuffer.isView(unit);
      return isBare ? { source: unit, filename: `<${stage}>`, stage } : { ...unit, stage };
    });
  });
}

/** A module for each stage, in pipeline order. */
export function readProgram(reader: Reader, units: readonly ProgramUnit[], options: CompileOptions): Module[] {
  checkBindings(options);
  if (reader.readProgram !== undefined) return reader.readProgram(units, options);
  const modules = units.map(({ source, filename, stage }) => read(reader, source, { ...options, filename, stage }));
  const order = ({ entry }: Module): number => STAGES.indexOf(entry.stage);
  if (new Set(modules.map(order)).size < modules.length) {
    throw new UsageError('only in GLSL can a stage have several files');
  }
  return modules.sort((a, b) => order(a) - order(b));
}

/** Everything before writing. */
export function prepareProgram(parts: Parts, units: readonly ProgramUnit[], options: CompileOptions): Module[] {
  const { to = 'spirv', glslVersion } = options;
  const { reader, writer } = parts;
  const modules = readProgram(reader, units, options);
  const needsBindings = to === 'spirv' || to === 'wgsl' || to === 'tgsi' || glslVersion === 'vulkan';
  if (needsBindings && reader.readProgram !== undefined) {
    shareResources(modules, options);
    if (to === 'wgsl') separateInStages(modules, sameInStages(modules, isResource));
  }
  if (to === 'glsl' && /^(1..|300|330|400)/.test(glslVersion ?? '')) matchVaryingNames(modules);
  for (const module of modules) interpret(module, options);
  if (options.link) linkStages(modules, optimizerOptions(writer, options));
  for (const module of modules) improve(parts, module, options);
  return modules;
}

export function compileProgramWith(
  parts: Parts,
  units: readonly ProgramUnit[],
  options: CompileOptions,
): ProgramResult {
  const modules = prepareProgram(parts, units, options);
  return Object.fromEntries(modules.map((module) => [module.entry.stage, write(parts.writer, module, options)]));
}

/** Reads the stages of one pipeline, and links them. */
import { STAGES, type Stage } from '../../../../ir/attributes.ts';
import { CompileError, type Diagnostic, UsageError } from '../../../../ir/diagnostics.ts';
import type { Module } from '../../../../ir/module.ts';
import type { ProgramUnit } from '../../../format.ts';
import { finishStage, type GlslReadOptions, parseStage, stageOfUnit } from '../read.ts';
import { isUnsized } from '../types.ts';
import { type LinkedStage, Linker } from './linker.ts';
import { linkUniforms } from './uniforms.ts';
import { mergeUnits } from './units.ts';
import { linkVaryings } from './varyings.ts';

/** Throws if the stages make no pipeline. */
function checkPipeline(stages: LinkedStage[]): void {
  const [{ module: first, unit }] = stages;
  const { dialect } = unit;
  const has = (stage: Stage): boolean => stages.some(({ unit }) => unit.dialect.stage === stage);
  if (stages.length > 1) {
    if (has('compute')) throw first.error('a compute shader cannot be linked with other stages');
    if (has('tess_control') && !has('tess_eval')) throw first.error('a tess_control shader needs a tess_eval shader');
    if (!has('vertex')) throw first.error(`a ${dialect.stage} shader needs a vertex shader`);
  }
  for (const { module, unit } of stages) {
    if ((dialect.es || unit.dialect.es) && unit.dialect.version !== dialect.version) {
      throw module.error(`version ${module.origin.version} cannot be linked with version ${first.origin.version}`);
    }
  }
  const setsPosition = first.variables.some(({ qualifiers }) => qualifiers.builtin === 'Position');
  if (has('vertex') && !dialect.since(140, 100) && !setsPosition) {
    throw first.error('before GLSL 1.40 a vertex shader must write gl_Position');
  }
}

/** What one unit may leave to another, but a whole stage may not. */
function checkWholeStage(linker: Linker, { module, unit }: LinkedStage): void {
  if (unit.dialect.stage === 'compute' && ![...unit.layout.keys()].some((id) => id.startsWith('local_size'))) {
    linker.report(
      'tolerated',
      module,
      0,
      "a compute shader must declare its size, as in 'layout(local_size_x = 1) in;'",
    );
  }
  for (const { mode, more } of unit.globals) {
    const members = mode === 'ssbo' ? more!.members : [];
    const open = members.find(({ type }) => isUnsized(type) && !unit.highestIndices.has(type));
    if (open) linker.report('tolerated', module, open.span, 'only the last member of a buffer can be without a size');
  }
}

function readStage(units: ProgramUnit[], stage: Stage, options: GlslReadOptions): LinkedStage {
  const reading = parseStage(units, stage, options);
  const unit = units.length === 1 ? reading.units[0] : mergeUnits(reading.units, reading.reporter);
  return { module: finishStage(reading, unit, options), unit };
}

/** A module for each stage, in pipeline order. A stage may have several units. Loose uniforms stay loose. */
export function readGlslProgram(units: readonly ProgramUnit[], options: GlslReadOptions = {}): Module[] {
  if (units.length === 0) throw new UsageError('a program needs at least one shader');
  const stageNames = units.map((unit) => unit.stage ?? stageOfUnit(unit));
  const errors: Diagnostic[] = [];
  const stages = STAGES.flatMap((stage) => {
    const own = units.filter((_, i) => stageNames[i] === stage);
    try {
      return own.length === 0 ? [] : readStage(own, stage, options);
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      errors.push(...error.diagnostics);
      return [];
    }
  });
  if (errors.length > 0) throw new CompileError(errors);
  checkPipeline(stages);
  const linker = new Linker(stages, options);
  for (const stage of stages) checkWholeStage(linker, stage);
  linkUniforms(linker);
  linkVaryings(linker);
  if (linker.errors.length > 0) throw new CompileError(linker.errors);
  return linker.modules;
}

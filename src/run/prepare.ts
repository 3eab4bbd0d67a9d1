/** Brings a module into the state that engines take. */

import { slotCount } from '../analysis/io-slots.ts';
import type { Stage } from '../ir/attributes.ts';
import type { EntryPoint, Module } from '../ir/module.ts';
import { extractEntryPoint } from '../passes/entry-point.ts';
import { gatherUniforms } from '../passes/interface/gather-uniforms.ts';
import { lowerDefinedBehaviour } from '../passes/lower/defined-behaviour.ts';
import { flushDenormals } from '../passes/lower/denormals.ts';
import { splitIoBlocks } from '../passes/lower/split-io-blocks.ts';
import { canInlineAll } from '../passes/opt/inline.ts';
import { optimize } from '../passes/optimize.ts';
import { regsToSsa } from '../passes/registers/regs-to-ssa.ts';
import { fixSpecializations } from '../passes/specialize.ts';
import { trimGuards } from '../passes/trim-guards.ts';
import { type Device, LoadedShader } from './device.ts';
import { MAX_WORKGROUP_SIZE } from './limits.ts';
import { ResourceTable } from './resource-table.ts';
import { Slot } from './slots.ts';

export interface PrepareOptions {
  /** True by default, except with `onWarning`, `onPrint` or `trace`, which are about the shader as it is written. */
  optimize?: boolean;
  fastMath?: boolean;
  /** Fixes specialisation constants and overrides, by id or name. */
  constants?: Record<string, number | bigint | boolean>;
  /** Arithmetic on 32-bit floats gives zero for a denormal. Without it, only under SPIR-V's `DenormFlushToZero`. */
  flushDenormals?: boolean;
  /** Changes each stage in place of the optimiser, such as by lowering it for a target. */
  transform?: (module: Module) => void;
}

/** Fixes all that the source leaves to whoever runs it. */
export function settle(module: Module, { constants }: PrepareOptions): void {
  fixSpecializations(module, { constants, all: true });
  lowerDefinedBehaviour(module);
  gatherUniforms(module);
}

function checkWorkgroup(module: Module): void {
  const invocations = (module.entry.workgroupSize ?? []).reduce((product, size) => product * size.uintAt(), 1);
  if (invocations >= 1 && invocations <= MAX_WORKGROUP_SIZE) return;
  throw module.error(`a workgroup can have from 1 to ${MAX_WORKGROUP_SIZE} invocations here, not ${invocations}`);
}

/** Leaves only the entry point of a stage, with an interface that the pipeline can take apart. */
export function chooseEntry(
  module: Module,
  stage: Stage,
  name: string | undefined,
  options: PrepareOptions,
): EntryPoint {
  extractEntryPoint(module, { name, stage });
  settle(module, options);
  checkWorkgroup(module);
  splitIoBlocks(module);
  for (const { name, type, qualifiers, deref } of module.entry.interface) {
    if (qualifiers.location === undefined || qualifiers.location + slotCount(type) <= Slot.Position) continue;
    throw module.error(`'${name}' lies past the ${Slot.Position} locations that a stage can have here`, deref);
  }
  return module.entry;
}

const TUNING = {
  // The copies of a short loop's body often share work, as those over a 3×3 neighbourhood do.
  maxIterations: 4,
  maxUnrolledSize: 400,
  // The SIMD engine flattens cheap arms itself, and can skip the others.
  selectLimit: 4,
  vectorize: false,
};

/** Uses the module up. */
export function loadEntry(device: Device, entry: EntryPoint, options: PrepareOptions): LoadedShader {
  const { module } = entry.fn;
  const resources = new ResourceTable(device.heap, entry);
  if (options.transform !== undefined) options.transform(module);
  else if (options.optimize ?? !device.isWatched) {
    const goal = canInlineAll(module) ? 'target' : 'binary';
    optimize(module, { goal, fastMath: options.fastMath, ...TUNING });
    trimGuards(module);
  }
  const bits = entry.modes.flatMap(({ name, operands }) => (name === 'DenormFlushToZero' ? operands : []));
  if (options.flushDenormals) bits.push(32);
  if (bits.length > 0) {
    regsToSsa(module, { arrays: true });
    flushDenormals(module, { bits });
  }
  return new LoadedShader(device, module, resources);
}

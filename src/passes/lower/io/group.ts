/**
 * Takes inputs and outputs from variables to their final intrinsics. The order matters: bases count the slots that
 * are still used, so they come after dead code is gone. Functions must be inlined.
 */
import type { VariableMode } from '../../../ir/attributes.ts';
import type { Module } from '../../../ir/module.ts';
import { dce } from '../../opt/dce.ts';
import { removeDeadVariables } from '../../opt/dead-variables.ts';
import { splitVariables } from '../../opt/split-variables.ts';
import { constantFolding, copyProp } from '../../opt/steps.ts';
import { definedMask } from '../../opt/undef.ts';
import { varsToSsa } from '../../opt/vars-to-ssa.ts';
import { rewriteKind } from '../../pass.ts';
import { lowerCopies } from '../copies.ts';
import { lowerIndirectDerefs } from '../indirect-derefs.ts';
import { addConstantIoOffsets, type BaseOptions, recomputeIoBases } from './bases.ts';
import { isOutputStore } from './intrinsics.ts';
import { sortVaryings } from './locations.ts';
import { lowerIo } from './lower-io.ts';
import { lowerIoToTemporaries } from './temporaries.ts';
import { attachTransformFeedback, isCaptured } from './transform-feedback.ts';

export interface IoGroupOptions extends BaseOptions {
  /** Inputs and outputs by default. `uniform` and `system_value` may be added. */
  modes?: readonly VariableMode[];
  /** Of `shader_in` and `shader_out`, those that the stage can index at run time. */
  indirect?: readonly VariableMode[];
}

const DIRECTIONS: readonly VariableMode[] = ['shader_in', 'shader_out'];

/** Leaves no index into an input or an output that the stage cannot take. */
export function removeIoIndirects(module: Module, { indirect = [] }: IoGroupOptions = {}): boolean {
  const hasFeedback = module.entry.interface.some(isCaptured);
  const direct = DIRECTIONS.filter((mode) => !indirect.includes(mode) || (mode === 'shader_out' && hasFeedback));
  return [
    sortVaryings(module),
    lowerIoToTemporaries(module, { modes: direct }),
    lowerCopies(module),
    // What could have no copy.
    lowerIndirectDerefs(module, { modes: direct }),
  ].includes(true);
}

/** A copy of a temporary stores all of it, though the shader may have written only some. */
function trimUndefinedOutputs(module: Module): boolean {
  return rewriteKind(module, 'intrinsic', (_, store) => {
    const mask = isOutputStore(store) ? definedMask(store, store.src(0)) : store.imm;
    if (mask === store.imm) return false;
    if (mask === 0) store.remove();
    else store.imm = mask;
    return true;
  });
}

/**
 * Folds offsets, recomputes bases and attaches transform feedback. It runs once the intrinsics are made and the code
 * around them is cleaned up.
 */
export function settleIo(module: Module, options: BaseOptions = {}): boolean {
  return [
    trimUndefinedOutputs(module),
    addConstantIoOffsets(module),
    recomputeIoBases(module, options),
    attachTransformFeedback(module),
  ].includes(true);
}

export function lowerIoGroup(module: Module, options: IoGroupOptions = {}): boolean {
  if (module.entry.stage === 'compute') return false;
  return [
    removeIoIndirects(module, options),
    lowerIo(module, { modes: options.modes, split64: true }),
    constantFolding(module),
    splitVariables(module),
    varsToSsa(module),
    copyProp(module),
    dce(module),
    removeDeadVariables(module, { modes: ['function_temp'] }),
    settleIo(module, options),
  ].includes(true);
}

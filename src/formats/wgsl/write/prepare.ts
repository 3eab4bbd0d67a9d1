/** Lowers a module to what WGSL can say, and refuses the rest by name. */

import { UNIFORM_BUILTINS } from '../../../analysis/provable-uniformity.ts';
import { isUsedIn } from '../../../analysis/resource-use.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import { Trait } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import type { BindingOptions } from '../../../passes/interface/assign-bindings.ts';
import { gatherUniforms } from '../../../passes/interface/gather-uniforms.ts';
import { lowerAtomicOrdering } from '../../../passes/lower/atomic-ordering.ts';
import { lowerHalt } from '../../../passes/lower/halt.ts';
import { lowerInitializers } from '../../../passes/lower/initializers.ts';
import { mergeSharedIds } from '../../../passes/lower/shared-ids.ts';
import { splitIoBlocks } from '../../../passes/lower/split-io-blocks.ts';
import { rewriteDeeply } from '../../../passes/pass.ts';
import { regsToSsa } from '../../../passes/registers/regs-to-ssa.ts';
import { legalizeBarriers } from '../../../passes/webgpu/barriers.ts';
import { avoidConstantError } from '../../../passes/webgpu/constants.ts';
import { returnAfterDiscards } from '../../../passes/webgpu/discards.ts';
import { exitEndlessLoops } from '../../../passes/webgpu/endless-loops.ts';
import { operationLowering } from '../../../passes/webgpu/operations.ts';
import { legalizeVaryings } from '../../../passes/webgpu/varyings.ts';
import { inlineWhere, passesDerefs } from '../../source/lowering.ts';
import { storeNonFiniteInitializers } from './initializers.ts';
import { checkLibraryParameters, copyWrittenParameters, needsInlining } from './parameters.ts';
import { checkEntryPoints, checkLimits } from './refusals.ts';
import { prepareResources } from './resources.ts';

function inlineWhatWgslCannotCall(module: Module): void {
  // WGSL takes a built-in that has gone through a private variable to vary, though these are the same for a workgroup.
  const builtins = module.variables.filter(({ qualifiers }) => UNIFORM_BUILTINS.includes(qualifiers.builtin ?? ''));
  const readsBuiltins = ({ callee }: Instr): boolean =>
    builtins.some((builtin) => isUsedIn(builtin, new Set([callee])));
  if (builtins.length > 0 || passesDerefs(module)) {
    inlineWhere(module, (call) => needsInlining(call) || readsBuiltins(call));
  }
}

/** Does in one walk what two passes do, and gathers the instructions that later steps look at. */
function lowerInstructions(module: Module): Instr[] {
  const lowerOperation = operationLowering(module);
  const gathered: Instr[] = [];
  rewriteDeeply(module, (b, instr) => {
    const { op } = instr;
    if (op === Op.call || op === Op.copy_deref || op.has(Trait.Convergent)) gathered.push(instr);
    return lowerOperation(b, instr) || avoidConstantError(b, instr);
  });
  return gathered;
}

/** Returns the calls, the copies, and the operations that need other invocations. */
export function prepare(module: Module, options: BindingOptions): Instr[] {
  regsToSsa(module, { arrays: true });
  checkEntryPoints(module);
  if (module.entryPoints.length === 0) for (const fn of module.functions) checkLibraryParameters(fn);
  mergeSharedIds(module, { dropsDefaults: true });
  lowerHalt(module);
  if (module.variables.some(({ mode }) => mode === 'ssbo' || mode === 'shared')) lowerAtomicOrdering(module);
  gatherUniforms(module);
  inlineWhatWgslCannotCall(module);
  returnAfterDiscards(module);
  exitEndlessLoops(module);
  lowerInitializers(module, { modes: ['shader_out'] });
  storeNonFiniteInitializers(module);
  splitIoBlocks(module);
  prepareResources(module, options);
  for (const fn of module.functions) copyWrittenParameters(fn);
  let gathered = lowerInstructions(module);
  if (gathered.some(({ op }) => op === Op.barrier) && legalizeBarriers(module)) gathered = lowerInstructions(module);
  legalizeVaryings(module);
  checkLimits(module);
  return gathered;
}

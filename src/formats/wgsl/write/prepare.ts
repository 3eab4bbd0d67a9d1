/** Lowers a module to what WGSL can say, and refuses the rest by name. */

import { UNIFORM_BUILTINS } from '../../../analysis/provable-uniformity.ts';
import { isUsedIn, keepResources, operationsOn } from '../../../analysis/resource-use.ts';
import { UsageError } from '../../../ir/diagnostics.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { EntryPoint, Module, Variable } from '../../../ir/module.ts';
import { Trait } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import type { StructType, Type } from '../../../ir/types.ts';
import { assignBindings, type BindingOptions, chosenFor } from '../../../passes/interface/assign-bindings.ts';
import { gatherUniforms } from '../../../passes/interface/gather-uniforms.ts';
import { lowerAtomicOrdering } from '../../../passes/lower/atomic-ordering.ts';
import { lowerHalt } from '../../../passes/lower/halt.ts';
import { lowerInitializers } from '../../../passes/lower/initializers.ts';
import { splitIoBlocks } from '../../../passes/lower/split-io-blocks.ts';
import { rewriteDeeply } from '../../../passes/pass.ts';
import { regsToSsa } from '../../../passes/registers/regs-to-ssa.ts';
import { addStandInUniforms } from '../../../passes/webgpu/added-uniforms.ts';
import { legalizeBarriers } from '../../../passes/webgpu/barriers.ts';
import { splitCombinedSamplers } from '../../../passes/webgpu/combined-samplers.ts';
import { avoidConstantError } from '../../../passes/webgpu/constants.ts';
import { typeDepthTextures } from '../../../passes/webgpu/depth-textures.ts';
import { returnAfterDiscardsInLoops } from '../../../passes/webgpu/discards.ts';
import { exitEndlessLoops } from '../../../passes/webgpu/endless-loops.ts';
import { restateMemory } from '../../../passes/webgpu/memory.ts';
import { operationLowering } from '../../../passes/webgpu/operations.ts';
import { splitResourceArrays } from '../../../passes/webgpu/resource-arrays.ts';
import { separateBindings } from '../../../passes/webgpu/shared-bindings.ts';
import { legalizeTextures } from '../../../passes/webgpu/textures.ts';
import { legalizeVaryings } from '../../../passes/webgpu/varyings.ts';
import { inlineWhere, passesDerefs } from '../../source/lowering.ts';
import { MAX_ARRAY_LENGTH } from '../limits.ts';
import { storeNonFiniteInitializers } from './initializers.ts';
import { checkLibraryParameters, copyWrittenParameters, needsInlining } from './parameters.ts';

/** The execution modes that WGSL has by itself, or that only allow an optimisation. */
const HARMLESS_MODES = /^(OriginUpperLeft|Depth\w+|MaximallyReconvergesKHR|SubgroupUniformControlFlowKHR)$/;

function checkStage(module: Module, { stage, modes }: EntryPoint): void {
  if (stage === 'geometry' || stage.startsWith('tess')) throw module.error(`WGSL has no ${stage} stage`);
  const mode = modes.find(({ name }) => !HARMLESS_MODES.test(name));
  if (mode !== undefined) throw module.error(`WGSL has no execution mode ${mode.name}`);
}

function inlineWhatWgslCannotCall(module: Module): void {
  // WGSL takes a built-in that has gone through a private variable to vary, though these are the same for a workgroup.
  const builtins = module.variables.filter(({ qualifiers }) => UNIFORM_BUILTINS.includes(qualifiers.builtin ?? ''));
  const readsBuiltins = ({ callee }: Instr): boolean =>
    builtins.some((builtin) => isUsedIn(builtin, new Set([callee])));
  if (builtins.length > 0 || passesDerefs(module))
    inlineWhere(module, (call) => needsInlining(call) || readsBuiltins(call));
}

/** WGSL says on the variable whether a storage buffer is written, and a vertex shader may use only those that are not. */
function settleAccess(module: Module, buffer: Variable): void {
  const inVertexStage = module.entryPoints.some((entry) => entry.stage === 'vertex' && entry.keptResources.has(buffer));
  const write = inVertexStage
    ? operationsOn(buffer.deref).find((instr) => instr.op.has(Trait.Writes) && instr.src(0).root === buffer.deref)
    : undefined;
  if (write !== undefined) throw module.error('WGSL has no writes to storage buffers in a vertex shader', write);
  const readonly =
    inVertexStage ||
    buffer.qualifiers.readonly ||
    (buffer.type as StructType).members.every(({ qualifiers }) => qualifiers.readonly);
  buffer.qualifiers = { ...buffer.qualifiers, readonly, writeonly: false };
  for (const member of (buffer.type as StructType).members) member.qualifiers.writeonly &&= false;
}

/** Lets the caller place the resources that the lowerings added or moved, as it can those of the source. */
function placeStandIns(module: Module, options: BindingOptions): void {
  for (const variable of module.variables) {
    const { qualifiers } = variable;
    if (qualifiers.standsFor === undefined || qualifiers.binding === undefined) continue;
    const { set = qualifiers.set, binding = qualifiers.binding } = chosenFor(variable, options);
    variable.qualifiers = { ...qualifiers, set, binding };
  }
  if (separateBindings(module))
    throw new UsageError(`with these bindings, ${module.warnings.at(-1)!.message.split(',')[0]}`);
}

function prepareResources(module: Module, options: BindingOptions): void {
  assignBindings(module, options);
  separateBindings(module);
  splitResourceArrays(module);
  splitCombinedSamplers(module);
  while (typeDepthTextures(module) && inlineWhere(module, needsInlining));
  legalizeTextures(module);
  addStandInUniforms(module);
  keepResources(module);
  for (const variable of module.variables) if (variable.mode === 'ssbo') settleAccess(module, variable);
  restateMemory(module);
  if (options.bindings !== undefined) placeStandIns(module, options);
}

function checkNumbers(module: Module): void {
  for (const { qualifiers, deref } of module.variables) {
    const largest = Math.max(qualifiers.set ?? 0, qualifiers.binding ?? 0, qualifiers.location ?? 0);
    if (largest >= 2 ** 31) throw module.error(`WGSL has no group, binding or location ${largest}`, deref);
  }
}

function holdsLongArray(type: Type): boolean {
  if (type.kind === 'array') return type.length > MAX_ARRAY_LENGTH || holdsLongArray(type.element);
  return type.kind === 'struct' && type.members.some((member) => holdsLongArray(member.type));
}

function checkArrayLengths(module: Module, variables: Variable[]): void {
  for (const { mode, type, deref } of variables) {
    if (mode === 'ssbo' || !holdsLongArray(type) || (mode !== 'ubo' && deref.firstUse === null)) continue;
    throw module.error(`WGSL has no arrays of over ${MAX_ARRAY_LENGTH} elements outside storage buffers`, deref);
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
  for (const entry of module.entryPoints) checkStage(module, entry);
  if (module.entryPoints.length === 0) for (const fn of module.functions) checkLibraryParameters(fn);
  lowerHalt(module);
  lowerAtomicOrdering(module);
  gatherUniforms(module);
  inlineWhatWgslCannotCall(module);
  returnAfterDiscardsInLoops(module);
  exitEndlessLoops(module);
  lowerInitializers(module, { modes: ['shader_out'] });
  storeNonFiniteInitializers(module);
  splitIoBlocks(module);
  prepareResources(module, options);
  for (const fn of module.functions) copyWrittenParameters(fn);
  let gathered = lowerInstructions(module);
  if (gathered.some(({ op }) => op === Op.barrier) && legalizeBarriers(module)) gathered = lowerInstructions(module);
  legalizeVaryings(module);
  checkNumbers(module);
  checkArrayLengths(module, module.variables);
  for (const fn of module.functions) checkArrayLengths(module, fn.locals);
  return gathered;
}

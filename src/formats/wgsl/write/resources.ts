/** Gives every buffer, texture and sampler a type, an access and a binding that WebGPU takes. */
import { keepResources, operationsOn } from '../../../analysis/resource-use.ts';
import { UsageError } from '../../../ir/diagnostics.ts';
import type { Module, Variable } from '../../../ir/module.ts';
import { Trait } from '../../../ir/ops/define.ts';
import type { StructType } from '../../../ir/types.ts';
import { assignBindings, type BindingOptions, chosenFor } from '../../../passes/interface/assign-bindings.ts';
import { addStandInUniforms } from '../../../passes/webgpu/added-uniforms.ts';
import { splitCombinedSamplers } from '../../../passes/webgpu/combined-samplers.ts';
import { typeDepthTextures } from '../../../passes/webgpu/depth-textures.ts';
import { restateMemory } from '../../../passes/webgpu/memory.ts';
import { splitResourceArrays } from '../../../passes/webgpu/resource-arrays.ts';
import { separateBindings } from '../../../passes/webgpu/shared-bindings.ts';
import { legalizeTextures } from '../../../passes/webgpu/textures.ts';
import { inlineWhere } from '../../source/lowering.ts';
import { needsInlining } from './parameters.ts';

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

export function prepareResources(module: Module, options: BindingOptions): void {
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

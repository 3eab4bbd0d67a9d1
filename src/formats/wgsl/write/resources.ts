/** Gives every buffer, texture and sampler a type, an access and a binding that WebGPU takes. */
import { keepResources, operationsOn } from '../../../analysis/resource-use.ts';
import type { Func, Module, Variable } from '../../../ir/module.ts';
import { Trait } from '../../../ir/ops/define.ts';
import type { StructType } from '../../../ir/types.ts';
import { assignBindings, type BindingOptions, chosenFor } from '../../../passes/interface/assign-bindings.ts';
import { addStandInUniforms } from '../../../passes/webgpu/added-uniforms.ts';
import { splitCombinedSamplers } from '../../../passes/webgpu/combined-samplers.ts';
import { typeDepthTextures } from '../../../passes/webgpu/depth-textures.ts';
import { samplesIntegers } from '../../../passes/webgpu/integer-sampling.ts';
import { restateMemory } from '../../../passes/webgpu/memory.ts';
import { splitResourceArrays } from '../../../passes/webgpu/resource-arrays.ts';
import { separateBindings } from '../../../passes/webgpu/shared-bindings.ts';
import { legalizeTextures } from '../../../passes/webgpu/textures.ts';
import { inlineWhere } from '../../source/lowering.ts';
import { needsInlining } from './parameters.ts';

/** A vertex shader may use only storage that is declared read-only. */
function forbidVertexWrites(module: Module, storage: Variable): void {
  if (!module.entryPoints.some((entry) => entry.stage === 'vertex' && entry.keptResources.has(storage))) return;
  const { deref, mode } = storage;
  const write = operationsOn(deref).find((instr) => instr.op.has(Trait.Writes) && instr.src(0).root === deref);
  if (write !== undefined) {
    throw module.error(
      `WGSL has no writes to storage ${mode === 'ssbo' ? 'buffers' : 'images'} in a vertex shader`,
      write,
    );
  }
  storage.qualifiers = { ...storage.qualifiers, readonly: true, writeonly: false };
}

/** WGSL says on the variable whether a storage buffer is written. */
function settleAccess(buffer: Variable): void {
  const readonly =
    buffer.qualifiers.readonly || (buffer.type as StructType).members.every(({ qualifiers }) => qualifiers.readonly);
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
  separateBindings(module, { mayMove: false });
}

/** The state of a sampler that reads integers is in overrides of its own, so the callee must know which one it gets. */
function takesIntegerSampler({ params }: Func): boolean {
  return params.some(
    (param) => param.type.kind === 'sampler' && param.uses().some(({ user }) => samplesIntegers(user)),
  );
}

export function prepareResources(module: Module, options: BindingOptions): void {
  assignBindings(module, options);
  separateBindings(module);
  splitResourceArrays(module);
  splitCombinedSamplers(module);
  while (typeDepthTextures(module) && inlineWhere(module, needsInlining));
  if (module.functions.some(takesIntegerSampler)) inlineWhere(module, ({ callee }) => takesIntegerSampler(callee));
  legalizeTextures(module);
  addStandInUniforms(module);
  keepResources(module);
  for (const variable of module.variables) {
    if (variable.mode === 'ssbo' || variable.mode === 'image') forbidVertexWrites(module, variable);
    if (variable.mode === 'ssbo') settleAccess(variable);
  }
  restateMemory(module);
  if (options.bindings !== undefined) placeStandIns(module, options);
}

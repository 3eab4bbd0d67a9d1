/**
 * Where the resources that WebGPU needs, and the source does not have, are bound. Each number follows from the one
 * resource that it comes from, so that stages which are compiled apart agree on it.
 */
import type { Qualifiers } from '../../ir/attributes.ts';
import { layOut } from '../../ir/layout.ts';
import type { Module, Variable } from '../../ir/module.ts';
import { type Member, structType } from '../../ir/types.ts';

/** WebGPU's `maxBindingsPerBindGroup`. */
const BINDING_LIMIT = 1000;
/** Added to the binding of a combined sampler to get that of its sampler half. */
export const SAMPLER_OFFSET = 500;
/** Added to the binding of an array for each further element. Sixteen elements stay below the samplers. */
export const ELEMENT_STEP = 30;

/** The uniform buffers that the compiler adds, all in group 0. */
export const enum AddedBinding {
  DrawParameters = 997,
  PushConstants = 998,
  Coordinates = 999,
}

/**
 * The wanted binding of a group. If that is taken or beyond the limit, it is the highest free one below those of the added
 * buffers, where another stage is least likely to have something.
 */
export function freeBinding(module: Module, set: number, wanted: number): Pick<Qualifiers, 'set' | 'binding'> {
  const inGroup = module.variables.filter(({ qualifiers }) => (qualifiers.set ?? 0) === set);
  const taken = new Set(inGroup.map(({ qualifiers }) => qualifiers.binding));
  let binding = wanted < BINDING_LIMIT && !taken.has(wanted) ? wanted : AddedBinding.DrawParameters - 1;
  while (taken.has(binding)) binding--;
  if (binding < 0) throw module.error(`WGSL has no more bindings in group ${set}`, inGroup[0].deref);
  return { set, binding };
}

/** The binding `distance` after that of `model`, in its group. */
export function bindingAfter(module: Module, model: Variable, distance: number): Pick<Qualifiers, 'set' | 'binding'> {
  const { set = 0, binding = 0 } = model.qualifiers;
  return freeBinding(module, set, binding + distance);
}

export function addUniformBuffer(
  module: Module,
  names: { variable: string; type: string },
  members: Member[],
  binding: AddedBinding,
): Variable {
  const type = layOut(structType(names.type, members, true), 'std140');
  return module.addVariable(names.variable, type, 'ubo', freeBinding(module, 0, binding));
}

/** Declares `added` after `model`, and has it count as used wherever `model` does. */
export function declareBeside(module: Module, model: Variable, added: Variable, after = model): void {
  module.variables.splice(module.variables.indexOf(after) + 1, 0, added);
  for (const { keptResources } of module.entryPoints) if (keptResources.has(model)) keptResources.add(added);
}

export function removeVariable(module: Module, variable: Variable): void {
  module.variables = module.variables.filter((other) => other !== variable);
  for (const entry of module.entryPoints) {
    entry.interface = entry.interface.filter((other) => other !== variable);
    entry.keptResources.delete(variable);
  }
}

/**
 * Gives textures and samplers the types that WGSL wants for comparisons, which SPIR-V and Vulkan's GLSL leave to each
 * use: a texture that is compared becomes a depth texture, and its sampler a comparison sampler. A sampler that is
 * used both ways gets a twin with a binding of its own.
 *
 * Parameters are typed by their own uses, so inline the calls whose arguments then differ, and run this again.
 */
import { operationsOn } from '../../analysis/resource-use.ts';
import type { Instr } from '../../ir/instr.ts';
import { type Module, Variable } from '../../ir/module.ts';
import { imageType, samplerType } from '../../ir/types.ts';
import { bindingAfter, declareBeside, SAMPLER_OFFSET } from './bindings.ts';

const compares = (instr: Instr): boolean => instr.indexOfLabel('comparator') >= 0;

/** Moves the sampler's own uses that do not fit its type to a sampler of the other type. */
function addTwin(module: Module, sampler: Variable, comparison: boolean): boolean {
  const misfits = sampler.deref
    .uses()
    .filter(({ user }) => user.op.kind === 'texture' && compares(user) === comparison);
  if (misfits.length === 0) return false;
  const name = `${sampler.name}_${comparison ? 'comparison' : 'plain'}`;
  const standsFor = sampler.qualifiers.standsFor ?? sampler.name;
  const qualifiers = { ...bindingAfter(module, sampler, SAMPLER_OFFSET), standsFor };
  const twin = new Variable(module, name, samplerType(comparison), sampler.mode, qualifiers);
  declareBeside(module, sampler, twin);
  for (const use of misfits) use.set(twin.deref);
  return true;
}

function retype(module: Module, handle: Variable): boolean {
  const { type, deref } = handle;
  if (type.kind !== 'sampler' && (type.kind !== 'image' || type.image.depth)) return false;
  const operations = operationsOn(deref);
  const comparisons = operations.filter(compares).length;
  if (type.kind === 'image') {
    if (comparisons > 0) deref.type = imageType(type.element, { ...type.image, depth: true });
    return comparisons > 0;
  }
  if (comparisons > 0 && comparisons < operations.length) {
    return handle.qualifiers.parameter === undefined && addTwin(module, handle, !type.comparison);
  }
  if (operations.length === 0 || type.comparison === comparisons > 0) return false;
  deref.type = samplerType(comparisons > 0);
  return true;
}

/** The textures, images and samplers of a module, parameters too. */
export function handlesOf(module: Module): Variable[] {
  const isHandle = ({ type }: Variable | Instr): boolean => type.kind === 'image' || type.kind === 'sampler';
  const handles = module.variables.filter(isHandle);
  for (const { params } of module.functions) {
    for (const param of params) if (isHandle(param)) handles.push(param.variable!);
  }
  return handles;
}

export function typeDepthTextures(module: Module): boolean {
  return handlesOf(module).filter((handle) => retype(module, handle)).length > 0;
}

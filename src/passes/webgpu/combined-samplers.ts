/**
 * Splits each combined sampler, parameters too, into a texture that keeps its name and binding, and a sampler.
 * Arrays of them must be split first.
 *
 *     uniform sampler2D albedo;  // binding 1    →    var albedo: texture_2d<f32>;   // binding 1
 *                                                     var albedo_sampler: sampler;   // binding 501
 */
import { usesSampler } from '../../analysis/resource-use.ts';
import type { Deref, Instr } from '../../ir/instr.ts';
import { type Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { type ImageType, imageType, samplerType } from '../../ir/types.ts';
import { bindingAfter, declareBeside, SAMPLER_OFFSET } from './bindings.ts';

const isCombined = ({ type }: Deref): boolean => type.kind === 'image' && type.image.usage === 'combined';

/** Turns the variable into a texture, and returns its sampler unless the texture is one that takes none. */
function takeSampler(module: Module, texture: Variable): Variable | null {
  const { element, image } = texture.type as ImageType;
  texture.deref.type = imageType(element, { ...image, usage: 'texture' });
  if (image.multisampled || image.dim === 'buffer') return null;
  return new Variable(module, `${texture.name}_sampler`, samplerType(image.depth === true), texture.mode);
}

function passSamplers(call: Instr, samplers: Map<Deref, Deref>): void {
  const args = call.sources().map(({ def }) => def);
  call.clearSources();
  for (const arg of args) {
    call.addSource(arg);
    if (samplers.has(arg)) call.addSource(samplers.get(arg)!);
  }
}

export function splitCombinedSamplers(module: Module): boolean {
  const samplers = new Map<Deref, Deref>();
  const textures = module.variables.filter(({ deref }) => isCombined(deref));
  for (const texture of textures) {
    const sampler = takeSampler(module, texture);
    if (sampler === null) continue;
    const standsFor = texture.qualifiers.standsFor ?? texture.name;
    sampler.qualifiers = { ...bindingAfter(module, texture, SAMPLER_OFFSET), standsFor };
    declareBeside(module, texture, sampler);
    samplers.set(texture.deref, sampler.deref);
  }
  const functions = module.functions.filter(({ params }) => params.some(isCombined));
  for (const fn of functions) {
    fn.params = fn.params.flatMap((param) => {
      const sampler = isCombined(param) ? takeSampler(module, param.variable!) : null;
      if (sampler === null) return [param];
      sampler.qualifiers = { parameter: 'in' };
      samplers.set(param, sampler.deref);
      return [param, sampler.deref];
    });
    fn.invalidate('controlFlow');
  }
  const calls = new Set<Instr>();
  for (const [texture, sampler] of samplers) {
    for (const { user } of texture.uses()) {
      if (user.op === Op.call) calls.add(user);
      else if (usesSampler(user) && user.labelled('sampler') === null) user.setLabelled('sampler', sampler);
    }
  }
  for (const call of calls) passSamplers(call, samplers);
  return textures.length + functions.length > 0;
}

/**
 * Puts uniform buffers in the place of what WebGPU has no other way to supply: push constants, and the built-ins
 * gl_DrawID, gl_BaseVertex and gl_BaseInstance.
 */
import type { Module, Variable } from '../../ir/module.ts';
import { I32, member } from '../../ir/types.ts';
import { builderBefore } from '../scatter.ts';
import { AddedBinding, addUniformBuffer, freeBinding, removeVariable } from './bindings.ts';

/** In the order of their members, which are all there whichever is used. */
const DRAW_PARAMETERS = ['DrawIndex', 'BaseVertex', 'BaseInstance'];
const MEMBER_NAMES = ['drawIndex', 'baseVertex', 'baseInstance'];

const memberOf = ({ qualifiers }: Variable): number => DRAW_PARAMETERS.indexOf(qualifiers.builtin ?? '');

function addDrawParameters(module: Module): boolean {
  const builtins = module.variables.filter((variable) => memberOf(variable) >= 0 && variable.deref.firstUse !== null);
  if (builtins.length === 0) return false;
  const members = MEMBER_NAMES.map((name) => member(name, I32));
  const names = { variable: 'drawParameters', type: 'DrawParameters' };
  const buffer = addUniformBuffer(module, names, members, AddedBinding.DrawParameters);
  buffer.qualifiers.standsFor = 'gl_DrawID';
  for (const builtin of builtins) {
    for (const use of builtin.deref.uses()) use.set(builderBefore(use.user).member(buffer, memberOf(builtin)));
    removeVariable(module, builtin);
  }
  return true;
}

export function addStandInUniforms(module: Module): boolean {
  const blocks = module.variables.filter(({ mode }) => mode === 'push_const');
  // An entry point has at most one such block, so all of a module's can share the binding.
  const binding = blocks.length > 0 ? freeBinding(module, 0, AddedBinding.PushConstants) : null;
  for (const block of blocks) {
    block.mode = 'ubo';
    block.qualifiers = { ...block.qualifiers, ...binding, standsFor: 'push_constant' };
  }
  return addDrawParameters(module) || blocks.length > 0;
}

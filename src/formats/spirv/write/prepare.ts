/** Lowers a module to what SPIR-V can say. Each step costs next to nothing where there is nothing to do. */

import { childPart, forEachScalar, partOfVariable } from '../../../analysis/io-slots.ts';
import type { Loop } from '../../../ir/control-flow.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { EntryPoint, Func, Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { sameType } from '../../../ir/types.ts';
import { callsOf } from '../../../ir/walk.ts';
import { assignBindings, type BindingOptions, isResource } from '../../../passes/interface/assign-bindings.ts';
import { flattenResourceArrays } from '../../../passes/interface/flatten-resource-arrays.ts';
import { gatherUniforms } from '../../../passes/interface/gather-uniforms.ts';
import { hasPlainContinueList, lowerContinue } from '../../../passes/lower/continue.ts';
import { lowerDefinedBehaviour } from '../../../passes/lower/defined-behaviour.ts';
import { lowerHalt } from '../../../passes/lower/halt.ts';
import { lowerMissingDerivatives } from '../../../passes/lower/missing-derivatives.ts';
import { numberSpecializations } from '../../../passes/lower/number-specializations.ts';
import { lowerRectangles } from '../../../passes/lower/tex/rectangles.ts';
import { lowerUniformLayout } from '../../../passes/lower/uniform-layout.ts';
import { inlineFunctions } from '../../../passes/opt/inline.ts';
import { regsToSsa } from '../../../passes/registers/regs-to-ssa.ts';

/** A pointer argument must be a whole variable of the parameter's own class and type, or an image or a sampler. */
function canPass(arg: Instr, param: Instr): boolean {
  if (param.op === Op.param) return true;
  const { mode } = param;
  if (arg.mode !== mode || !sameType(arg.type, param.type)) return false;
  if (mode === 'uniform' || mode === 'image') return true;
  return arg.op === Op.deref_var && (mode === 'function_temp' || mode === 'shader_temp' || mode === 'shared');
}

function unpassableCallees(module: Module): Set<Func> {
  const calls = module.functions.length > 1 ? module.functions.flatMap(callsOf) : [];
  const fits = (call: Instr): boolean => call.callee.params.every((param, i) => canPass(call.src(i), param));
  return new Set(calls.filter((call) => !fits(call)).map((call) => call.callee));
}

/** Desktop OpenGL lets attributes alias, and Vulkan does not. */
function checkAttributes(module: Module, entry: EntryPoint): void {
  const holders = new Map<number, Variable>();
  for (const variable of entry.interface) {
    const { location, assigned } = variable.qualifiers;
    if (variable.mode !== 'shader_in' || location === undefined || assigned?.includes('location')) continue;
    forEachScalar(partOfVariable(variable, entry.stage), ({ location, component }) => {
      const holder = holders.get(4 * location + component) ?? variable;
      if (holder !== variable) {
        throw module.error(`SPIR-V cannot give '${holder.name}' and '${variable.name}' one location`, variable.deref);
      }
      holders.set(4 * location + component, variable);
    });
  }
}

/** GLSL lets a block and some of its members have locations. In SPIR-V it is the block, or all of them. */
function spreadLocations({ interface: variables, stage }: EntryPoint): void {
  for (const variable of variables) {
    if (variable.type.kind === 'numeric' || variable.qualifiers.location === undefined) continue;
    const whole = partOfVariable(variable, stage);
    const members = whole.type.kind === 'struct' ? whole.type.members : [];
    if (members.every(({ qualifiers }) => qualifiers.location === undefined)) continue;
    for (const [i, member] of members.entries()) {
      member.qualifiers = { ...member.qualifiers, location: childPart(whole, i).location };
    }
    variable.qualifiers.location = undefined;
  }
}

export function prepare(module: Module, options: BindingOptions): void {
  regsToSsa(module, { arrays: true });
  gatherUniforms(module);
  assignBindings(module, options);
  if (module.origin.language !== 'spirv') {
    for (const entry of module.entryPoints) if (entry.stage === 'vertex') checkAttributes(module, entry);
    // Only OpenGL finds a uniform by its location.
    for (const variable of module.variables) {
      if (variable.qualifiers.location !== undefined && isResource(variable)) variable.qualifiers.location = undefined;
    }
    flattenResourceArrays(module);
    lowerRectangles(module);
    lowerMissingDerivatives(module);
  }
  module.entryPoints.forEach(spreadLocations);
  lowerDefinedBehaviour(module);
  lowerHalt(module);
  // Inlining one function can hand an access chain on to the next.
  for (let callees = unpassableCallees(module); callees.size > 0; callees = unpassableCallees(module)) {
    inlineFunctions(module, { only: (fn) => callees.has(fn) });
  }
  if (module.origin.language === 'wgsl') lowerUniformLayout(module);
  lowerContinue(module, { filter: (loop: Loop) => !hasPlainContinueList(loop) });
  numberSpecializations(module);
}

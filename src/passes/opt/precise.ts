/**
 * Marks as exact all that flows into a `precise` or `invariant` variable, through other variables, calls and the
 * conditions that decide what is stored. Two shaders that compute such a value alike then still do when optimised.
 *
 *     %1 = fadd %a, 0.0                            %1 = fadd.exact %a, 0.0
 *     store_deref @invariant_position, %1    →
 */
import type { Qualifiers } from '../../ir/attributes.ts';
import type { Construct } from '../../ir/control-flow.ts';
import { type Deref, Flag, type Instr } from '../../ir/instr.ts';
import type { Module, Variable } from '../../ir/module.ts';
import { Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { withoutArrays } from '../../ir/types.ts';
import { callsOf, forEachInstr } from '../../ir/walk.ts';
import { jumpsOf } from './nest-jumps.ts';

const asksForIt = ({ precise, invariant }: Qualifiers): boolean => precise === true || invariant === true;

function isPrecise({ qualifiers, type, mode }: Variable): boolean {
  if (asksForIt(qualifiers)) return true;
  const inner = withoutArrays(type);
  return mode !== 'ubo' && inner.kind === 'struct' && inner.members.some((member) => asksForIt(member.qualifiers));
}

export function propagatePrecise(module: Module): boolean {
  /** Values and derefs that are needed exactly, and instructions whose effect is. Iteration sees what is added. */
  const needed = new Set<Instr>();
  const add = (variable: Variable | null): unknown =>
    variable !== null && isPrecise(variable) && needed.add(variable.deref);
  module.variables.forEach(add);
  for (const { locals, params } of module.functions) {
    locals.forEach(add);
    for (const param of params) if (param.op !== Op.param) add(param.variable);
  }
  if (needed.size === 0) return false;

  const calls = module.functions.flatMap(callsOf);
  const constructs = new Set<Construct>();
  const addConditions = (innermost: Construct | null): void => {
    for (let node = innermost; node !== null && !constructs.has(node); node = node.list.parent) {
      constructs.add(node);
      if (node.kind !== 'loop') needed.add(node.condition);
      else for (const list of node.lists) for (const jump of jumpsOf(list, Op.jump_break)) needed.add(jump);
    }
  };
  const addWriters = (deref: Deref): void => {
    for (const use of deref.uses()) {
      const { user } = use;
      if (user.op.kind === 'deref') addWriters(user);
      else if (user.op === Op.call) needed.add(user).add(user.callee.params[user.sources().indexOf(use)]);
      else if (user.op.has(Trait.Writes) && user.use(0) === use) needed.add(user);
    }
  };
  let progress = false;
  for (const instr of needed) {
    if (instr.op === Op.deref_var) addWriters(instr);
    if (instr.op === Op.param || instr.op === Op.deref_var) {
      for (const call of calls) {
        if (call.callee.params.includes(instr)) needed.add(call.src(call.callee.params.indexOf(instr)));
      }
    }
    if (instr.floats) continue;
    for (const { def } of instr.sources()) needed.add(def);
    addConditions(instr.op === Op.phi ? (instr.block!.prev ?? instr.block!.list.parent) : instr.block!.list.parent);
    if (instr.op === Op.call) {
      forEachInstr(instr.callee.body, (inner) => inner.op === Op.jump_return && needed.add(inner));
    }
    if (instr.op.kind !== 'alu' || instr.has(Flag.Exact)) continue;
    instr.flags |= Flag.Exact;
    progress = true;
  }
  return progress;
}

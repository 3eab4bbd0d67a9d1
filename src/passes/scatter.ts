/** Moves the accesses of one variable to the several variables that take its place. */
import { Builder } from '../ir/builder.ts';
import type { Deref, Instr, Use } from '../ir/instr.ts';
import { Variable } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import { lowerCopy } from './lower/copies.ts';
import { accessesOf, isIndirect, stepsOf } from './lower/derefs.ts';
import { replaceByLadder } from './lower/indirect-derefs.ts';

/** The variable that stands for a struct member or an array element, or the parts of each of its own children. */
export type Parts = Variable | Parts[];

/** The uses of a deref, and of those that step from it, by instructions that are no derefs. */
export function usesThrough(deref: Deref, uses: Use[] = []): Use[] {
  for (let use = deref.firstUse; use !== null; use = use.next) {
    if (use.user.op.kind === 'deref') usesThrough(use.user, uses);
    else uses.push(use);
  }
  return uses;
}

/** Removes the derefs that step from `deref` and lead to no access. */
export function removeIdleSteps(deref: Deref): void {
  for (const { user } of deref.uses()) {
    if (user.op.kind !== 'deref') continue;
    removeIdleSteps(user);
    if (user.firstUse === null) user.remove();
  }
}

/** For passes that follow use lists from function to function. It counts as a change of the function. */
export function builderBefore(instr: Instr): Builder {
  const { fn } = instr.block!.list;
  fn.invalidate('controlFlow');
  return new Builder(fn).replacing(instr);
}

/** Gives a call a local copy of the memory that an argument names. */
export function passCopy(argument: Use): void {
  const { user: call, def: place } = argument;
  const b = builderBefore(call);
  const { name, type, qualifiers } = call.callee.params[call.sources().indexOf(argument)].variable!;
  const copy = b.fn.addLocal(name, type);
  if (qualifiers.parameter === 'in' || qualifiers.parameter === 'inout') b.copy(copy, place);
  argument.set(copy.deref);
  if (qualifiers.parameter !== 'in') b.moveTo(call.block!, call.next).copy(place, copy);
}

/**
 * Leaves `variable` unused. An index among the parts that is not constant becomes a ladder of ifs.
 * @param keepsOuterArray Each part is an array over the variable's outer array, which `parts` leaves out.
 */
export function scatter(variable: Variable, parts: Parts, keepsOuterArray = false): void {
  const kept = keepsOuterArray ? 1 : 0;

  /** How far a deref leads among the parts, and the steps that then go on within a part. */
  const follow = (deref: Deref): [Parts, Deref[]] => {
    const steps = stepsOf(deref);
    let reached = parts;
    while (!(reached instanceof Variable) && steps.length > kept) {
      const [step] = steps.splice(kept, 1);
      const index = step.op === Op.deref_member ? step.imm : isIndirect(step) ? 0 : step.src(1).uintAt();
      reached = reached[Math.min(index, reached.length - 1)];
    }
    return [reached, steps];
  };
  const choosesPart = (step: Deref): boolean =>
    isIndirect(step) &&
    step.variable === variable &&
    stepsOf(step).length > kept &&
    Array.isArray(follow(step.src(0))[0]);

  for (const use of usesThrough(variable.deref)) {
    if (use.user.op === Op.call && Array.isArray(follow(use.def)[0])) passCopy(use);
  }
  for (const access of new Set(accessesOf(variable))) {
    if (access.op === Op.copy_deref) lowerCopy(builderBefore(access), access);
  }
  for (const { user, def } of usesThrough(variable.deref)) {
    if (user.block !== null && stepsOf(def).some(choosesPart)) replaceByLadder(builderBefore(user), user, choosesPart);
  }
  for (const use of usesThrough(variable.deref)) {
    const b = builderBefore(use.user);
    const [part, steps] = follow(use.def);
    use.set(steps.reduce((parent, step) => b.follow(parent, step), (part as Variable).deref));
  }
  removeIdleSteps(variable.deref);
}

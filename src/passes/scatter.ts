/** Moves the accesses of one variable to the several variables that take its place. */
import { Builder } from '../ir/builder.ts';
import { Cloner } from '../ir/clone.ts';
import type { Deref, Instr, Use, Value } from '../ir/instr.ts';
import { Variable } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import { childCount, isAggregate, VOID } from '../ir/types.ts';

/** The variable that stands for a struct member or an array element, or the parts of each of its own children. */
export type Parts = Variable | Parts[];

/** The steps of a deref chain after its root. */
export function stepsOf(deref: Deref): Deref[] {
  const steps: Deref[] = [];
  for (let step = deref; step.op !== Op.deref_var && step.op !== Op.deref_cast; step = step.src(0)) steps.push(step);
  return steps.reverse();
}

/** The uses of a deref, and of those that step from it, by instructions that are no derefs. */
export function accessesOf(deref: Deref, accesses: Use[] = []): Use[] {
  for (let use = deref.firstUse; use !== null; use = use.next) {
    if (use.user.op.kind === 'deref') accessesOf(use.user, accesses);
    else accesses.push(use);
  }
  return accesses;
}

/** Removes the derefs that step from `deref` and lead to no access. */
export function removeIdleSteps(deref: Deref): void {
  for (const { user } of deref.uses()) {
    if (user.op.kind !== 'deref') continue;
    removeIdleSteps(user);
    if (user.firstUse === null) user.remove();
  }
}

/** Copies value by value, from `destination` and `origin` on through the steps that are left of each. */
function copyValues(b: Builder, destination: Deref, toSteps: Deref[], origin: Deref, fromSteps: Deref[]): void {
  if (toSteps.length > 0 && toSteps[0].op !== Op.deref_wildcard) {
    copyValues(b, b.follow(destination, toSteps[0]), toSteps.slice(1), origin, fromSteps);
  } else if (fromSteps.length > 0 && fromSteps[0].op !== Op.deref_wildcard) {
    copyValues(b, destination, toSteps, b.follow(origin, fromSteps[0]), fromSteps.slice(1));
  } else if (isAggregate(origin.type)) {
    for (let i = 0; i < childCount(origin.type); i++) {
      copyValues(b, b.child(destination, i), toSteps.slice(1), b.child(origin, i), fromSteps.slice(1));
    }
  } else b.copy(destination, origin);
}

export function builderBefore(instr: Instr): Builder {
  instr.block!.list.fn.invalidate('controlFlow');
  return new Builder(instr.block!.list.fn).replacing(instr);
}

/** Gives a call a local copy of the memory that an argument names. */
export function passCopy(argument: Use): void {
  const { user: call, def: place } = argument;
  const b = builderBefore(call);
  const { name, qualifiers } = call.callee.params[call.sources().indexOf(argument)].variable!;
  const copy = b.fn.addLocal(name, place.type);
  if (qualifiers.parameter === 'in' || qualifiers.parameter === 'inout') b.copy(copy, place);
  argument.set(copy.deref);
  if (qualifiers.parameter !== 'in') b.moveTo(call.block!, call.next).copy(place, copy);
}

/** Turns each `copy_deref` to or from a variable into loads and stores. */
export function expandCopiesOf(variable: Variable): void {
  for (const copy of new Set(accessesOf(variable.deref).map(({ user }) => user))) {
    if (copy.op !== Op.copy_deref) continue;
    const [destination, origin] = [copy.src(0), copy.src(1)];
    copyValues(builderBefore(copy), destination.root, stepsOf(destination), origin.root, stepsOf(origin));
    copy.remove();
    removeIdleSteps(destination.root);
    removeIdleSteps(origin.root);
  }
}

function reachesVariable(parts: Parts, steps: Deref[]): boolean {
  if (parts instanceof Variable) return true;
  return steps.length > 0 && reachesVariable(parts[steps[0].op === Op.deref_member ? steps[0].imm : 0], steps.slice(1));
}

/** Builds `access` once for each part that the steps can reach, under ifs on their indices, and yields its value. */
function choose(b: Builder, parts: Parts, steps: Deref[], access: (part: Variable, rest: Deref[]) => Instr): Value {
  if (parts instanceof Variable) return access(parts, steps);
  const [step, ...rest] = steps;
  if (step.op === Op.deref_member) return choose(b, parts[step.imm], rest, access);
  const index = step.src(1);
  if (index.isConstant) return choose(b, parts[Math.min(index.uintAt(), parts.length - 1)], rest, access);
  const among = (first: number, end: number): Value => {
    if (end - first === 1) return choose(b, parts[first], rest, access);
    const middle = (first + end) >> 1;
    const node = b.pushIf(b.ult(index, b.like(index, middle)));
    const low = among(first, middle);
    b.enter(node.elseList);
    const high = among(middle, end);
    b.leave(node);
    return low.type === VOID ? low : b.phi(node.next, low.type, [node.thenList, low], [node.elseList, high]);
  };
  return among(0, parts.length);
}

/**
 * Leaves `variable` unused. An index that is not constant becomes a tree of ifs.
 * @param keepsOuterArray Each part is an array over the variable's outer array, which `parts` leaves out.
 */
export function scatter(variable: Variable, parts: Parts, keepsOuterArray = false): void {
  const kept = keepsOuterArray ? 1 : 0;
  for (const use of accessesOf(variable.deref)) {
    if (use.user.op === Op.call && !reachesVariable(parts, stepsOf(use.def).slice(kept))) passCopy(use);
  }
  expandCopiesOf(variable);
  // A call may name the variable twice, and its copies are then moved in the next round.
  for (let uses = accessesOf(variable.deref); uses.length > 0; uses = accessesOf(variable.deref)) {
    for (const use of uses) {
      const { user } = use;
      if (user.block === null) continue;
      const b = builderBefore(user);
      const steps = stepsOf(use.def);
      const source = user.sources().indexOf(use);
      const result = choose(b, parts, steps.slice(kept), (part, rest) => {
        const place = [...steps.slice(0, kept), ...rest].reduce((parent, step) => b.follow(parent, step), part.deref);
        const copy = new Cloner(b.module).instr(user);
        copy.use(source).set(place);
        b.block.insert(copy, b.next);
        return copy;
      });
      user.replaceWith(result);
    }
  }
  removeIdleSteps(variable.deref);
}

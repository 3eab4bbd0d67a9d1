/**
 * Takes local structs and arrays apart into a variable for each member or element, so that those can become values.
 *
 *     var @light: function_temp $Light          var @light_color: function_temp f32x3
 *     %1 = deref_member @light, 0         →     %2 = load_deref @light_color
 *     %2 = load_deref %1
 *
 * An array stays whole if it is indexed dynamically, and anything does if a call sees it or if it is large and copied.
 * A local that is only ever a copy of read-only memory is replaced by that memory, whatever indexes it.
 */
import { isReadOnly } from '../../analysis/alias.ts';
import { Builder } from '../../ir/builder.ts';
import type { Deref, Instr } from '../../ir/instr.ts';
import { newList } from '../../ir/list.ts';
import { type Func, type Module, Variable } from '../../ir/module.ts';
import { Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { childCount, childType, isAggregate, leafCount } from '../../ir/types.ts';
import { splitCopy } from '../lower/copies.ts';
import { retypeChains, stepsOf } from '../lower/derefs.ts';
import { eachFunction } from '../pass.ts';
import { rebuildDeref } from '../repair-ssa.ts';

/** Splitting a copy costs a load and a store for each leaf. */
const MAX_COPIED_LEAVES = 64;

function isSplittable({ deref, type }: Variable): boolean {
  if (type.kind === 'array' && type.specLength !== null) return false;
  for (let use = deref.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if (user.op === Op.deref_member) continue;
    if (user.op === Op.deref_array && user.src(1).isConstant && user.src(1).uintAt() < childCount(type)) continue;
    if (user.op !== Op.copy_deref || leafCount(type) > MAX_COPIED_LEAVES) return false;
  }
  return true;
}

/** Whether nothing but `except` may write the memory behind a deref. */
export function isOnlyRead(deref: Deref, except: Instr | null): boolean {
  for (let use = deref.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if (user.op.kind === 'deref' ? !isOnlyRead(user, except) : user.op === Op.call) return false;
    if (user !== except && user.op.has(Trait.Writes) && user.use(0) === use) return false;
  }
  return true;
}

/** The copy that alone fills a variable, from read-only memory at a fixed place. */
function soleReadOnlyCopy({ deref }: Variable): Instr | null {
  for (let use = deref.firstUse; use !== null; use = use.next) {
    const copy = use.user;
    if (copy.op !== Op.copy_deref || copy.use(0) !== use) continue;
    const origin = copy.src(1);
    const isFixed = stepsOf(origin).every((step) => step.op === Op.deref_member || step.src(step.arity - 1).isConstant);
    return isReadOnly(origin) && isFixed && isOnlyRead(deref, copy) ? copy : null;
  }
  return null;
}

function forwardCopy(b: Builder, { deref }: Variable, copy: Instr): void {
  const origin = copy.src(1);
  copy.remove();
  for (const use of deref.uses()) {
    use.set(rebuildDeref(b.replacing(use.user), origin));
    if (use.user.op.kind !== 'deref') continue;
    use.user.type = childType(origin.type, use.user.imm);
    retypeChains(use.user, use.user.type);
  }
}

function split(b: Builder, variable: Variable): Iterable<Variable> {
  const { deref, type, name } = variable;
  for (const { user } of deref.uses()) if (user.op === Op.copy_deref && user.block !== null) splitCopy(b, user);
  const parts = new Map<number, Variable>();
  // The use list has the latest first; this keeps the parts in the order of the program.
  for (const { user } of deref.uses().reverse()) {
    const index = user.op === Op.deref_member ? user.imm : user.src(1).uintAt();
    let part = parts.get(index);
    if (part === undefined) {
      const member = type.kind === 'struct' ? type.members[index] : null;
      const suffix = member?.name || String(index);
      const { precision, precise } = member === null ? variable.qualifiers : member.qualifiers;
      const qualifiers = { precision, precise: precise || variable.qualifiers.precise };
      part = new Variable(
        b.module,
        name ? `${name}_${suffix}` : (member?.name ?? ''),
        user.type,
        'function_temp',
        qualifiers,
      );
      parts.set(index, part);
    }
    user.replaceWith(part.deref);
  }
  return parts.values();
}

export function splitLocals(fn: Func): boolean {
  if (!fn.locals.some(({ type }) => isAggregate(type))) return false;
  const b = new Builder(fn);
  let progress = false;
  // Splitting one side of a copy may let the other side be split, so what was refused is tried again.
  for (let changed = true; changed; progress ||= changed) {
    changed = false;
    const pending = fn.locals;
    fn.locals = newList();
    for (const variable of pending) {
      const copy = isAggregate(variable.type) ? soleReadOnlyCopy(variable) : null;
      if (copy !== null) forwardCopy(b, variable, copy);
      else if (isAggregate(variable.type) && isSplittable(variable)) {
        for (const part of split(b, variable)) pending.push(part);
      } else {
        fn.locals.push(variable);
        continue;
      }
      changed = true;
    }
  }
  return progress;
}

export function splitVariables(module: Module): boolean {
  return eachFunction(module, splitLocals);
}

/**
 * Removes variables that nothing uses. Stores alone do not keep a temporary alive, and go with it.
 *
 *     var @t: shader_temp f32
 *     store_deref @t, %1          →     (nothing)
 */
import type { VariableMode } from '../../ir/attributes.ts';
import type { Deref } from '../../ir/instr.ts';
import type { Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';

/** The modes that are no part of the interface. */
const PRIVATE_MODES: readonly VariableMode[] = ['function_temp', 'shader_temp', 'shared', 'constant'];

function isNeverRead(deref: Deref, mayBeWritten: boolean): boolean {
  for (let use = deref.firstUse; use !== null; use = use.next) {
    const { user } = use;
    const isWrite = (user.op === Op.store_deref || user.op === Op.copy_deref) && user.use(0) === use;
    if (user.op.kind === 'deref' ? !isNeverRead(user, mayBeWritten) : !(isWrite && mayBeWritten)) return false;
  }
  return true;
}

/** Removes every access to a deref's memory. None of them may have a result that is still used. */
export function removeAccesses(deref: Deref): void {
  while (deref.firstUse !== null) {
    const { user } = deref.firstUse;
    removeAccesses(user);
    user.block!.list.fn.invalidate('controlFlow');
    user.remove();
  }
}

export function removeDeadVariables(
  module: Module,
  { modes = PRIVATE_MODES }: { modes?: readonly VariableMode[] } = {},
): boolean {
  const dead = new Set<Variable>();
  const isLive = (variable: Variable): boolean => {
    const { mode, deref } = variable;
    if (!modes.includes(mode) || !isNeverRead(deref, PRIVATE_MODES.includes(mode))) return true;
    removeAccesses(deref);
    dead.add(variable);
    return false;
  };
  for (const fn of module.functions) fn.locals = fn.locals.filter(isLive);
  module.variables = module.variables.filter(isLive);
  if (dead.size === 0) return false;
  for (const entry of module.entryPoints) entry.interface = entry.interface.filter((variable) => !dead.has(variable));
  return true;
}

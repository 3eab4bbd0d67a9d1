/**
 * Trivialises for a machine with abs, neg and sat modifiers. Those that fold move onto the register accesses first,
 * so that a hazard behind a modifier is seen.
 *
 *     %1 = load_reg %r                  %1 = load_reg %r [fneg]
 *     %2 = fneg %1.yx                   %3 = fmul %1.yx, %x
 *     %3 = fmul %2, %x            →     store_reg %r, %3 [fsat]
 *     %4 = fsat %3
 *     store_reg %r, %4
 */
import { Cloner } from '../../ir/clone.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { isRegisterLoad, isRegisterStore } from '../../ir/registers.ts';
import { compose } from '../../ir/swizzle.ts';
import { forEachInstr } from '../../ir/walk.ts';
import { removeDeadCode } from '../opt/dce.ts';
import { eachFunction } from '../pass.ts';
import { trivializeFunction } from './trivialize.ts';
import { RegisterView } from './view.ts';

export interface LegacyOptions {
  /** False for a machine with no abs modifier. */
  abs?: boolean;
}

/** Whether it is a modifier that folds, and that stands between an instruction and a register. */
export function belongsOnAccess(instr: Instr, view: RegisterView): boolean {
  if (instr.op !== Op.fsat) return view.isSourceModifier(instr) && isRegisterLoad(instr.src(0));
  if (!instr.hasOneUse || !view.isSaturate(instr)) return false;
  const { user } = instr.firstUse!;
  return isRegisterStore(user) && user.src(1) === instr;
}

function moveOntoStore(saturate: Instr): void {
  const store = saturate.firstUse!.user;
  store.attrs = { ...store.attrs, fsat: true };
  saturate.replaceWith(saturate.src(0));
}

/** The load may have other users, so the modifier goes on a clone that reads the register at the same moment. */
function moveOntoLoad(modifier: Instr, module: Module): void {
  const { def: load, swizzle } = modifier.use(0);
  const clone = new Cloner(module).instr(load);
  const { attrs } = load;
  clone.attrs = modifier.op === Op.fabs ? { ...attrs, fabs: true, fneg: false } : { ...attrs, fneg: !attrs.fneg };
  load.block!.insert(clone, load);
  for (const use of modifier.uses()) use.set(clone, compose(swizzle, use.swizzle));
  modifier.remove();
  if (load.firstUse === null) load.remove();
}

function fuseModifiers(fn: Func): boolean {
  const view = new RegisterView(fn.form);
  let progress = false;
  forEachInstr(fn.body, (instr) => {
    if (!belongsOnAccess(instr, view)) return;
    if (instr.op === Op.fsat) moveOntoStore(instr);
    else moveOntoLoad(instr, fn.module);
    progress = true;
  });
  return progress;
}

export function legacyTrivialize(module: Module, { abs = true }: LegacyOptions = {}): boolean {
  return eachFunction(module, (fn) => {
    const { form } = fn;
    fn.form = abs ? 'legacy' : 'legacy_without_abs';
    // A dead use would keep a modifier from folding.
    const hadDeadCode = removeDeadCode(fn);
    const fused = fuseModifiers(fn);
    return trivializeFunction(fn) || fused || hadDeadCode || fn.form !== form;
  });
}

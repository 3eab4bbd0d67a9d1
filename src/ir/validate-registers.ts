/** The rules of register declarations, loads and stores. */
import { check } from './check.ts';
import type { Instr } from './instr.ts';
import type { Func } from './module.ts';
import * as Op from './ops.ts';
import { isRegisterLoad, isRegisterStore, registerIndex } from './registers.ts';
import { fullMask } from './swizzle.ts';

export function validateRegisters(instr: Instr, fn: Func): void {
  const isAccess = isRegisterLoad(instr) || isRegisterStore(instr);
  for (let i = 0; i < instr.arity; i++) {
    const isHandle = instr.src(i).op === Op.decl_reg;
    check(isHandle === (isAccess && i === 0), 'a register is the first source of its loads and stores, and no other');
  }
  if (isAccess) validateAccess(instr);
  else if (instr.op === Op.decl_reg) {
    check(fn.form !== 'ssa', 'only a function that has left SSA has registers');
    check(instr.block === fn.start, 'a register is declared in the first block');
  }
}

function validateAccess(access: Instr): void {
  const { type, attrs } = access.src(0);
  const { length = 0 } = attrs;
  const { base = 0, fabs, fneg, fsat } = access.attrs;
  const isStore = isRegisterStore(access);
  check((isStore ? access.src(1) : access).type.shape === type.shape, 'a value has the full width of its register');
  check(Number.isInteger(base) && base >= 0 && base < Math.max(length, 1), 'a base lies within its register');
  check(length > 0 || registerIndex(access) === null, 'only a register array is indexed');
  check(isStore ? !fabs && !fneg : !fsat, 'loads carry fabs and fneg, and stores fsat');
  check(!(fabs || fneg || fsat) || (type.bits >= 16 && type.columns === 1), 'only float vectors have modifiers');
  if (!isStore) return;
  const all = fullMask(type.components);
  check(access.imm > 0 && access.imm <= all, 'a write mask names some of the components');
  check(type.columns === 1 || access.imm === all, 'a matrix is stored whole');
}

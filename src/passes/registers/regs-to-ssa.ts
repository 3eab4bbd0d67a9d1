/**
 * Turns registers back into SSA values. An unwritten register reads undef, and arrays stay unless `arrays` is set.
 *
 *     store_reg %r, %a
 *     if %c { store_reg %r, %b [mask=y] }     →     if %c { %1 = vec %a.x, %b.y }
 *     %2 = load_reg %r                              %2 = phi %1, %a
 */
import { Builder } from '../../ir/builder.ts';
import { type Deref, Flag, type Instr, type Value } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { isRegisterLoad, type Register, registerIndex, registersOf } from '../../ir/registers.ts';
import { fullMask, swizzleOfMask } from '../../ir/swizzle.ts';
import { arrayType } from '../../ir/types.ts';
import { forEachInstr } from '../../ir/walk.ts';
import { eachFunction } from '../pass.ts';
import { type Slot, SsaBuilder } from '../ssa-builder.ts';

export interface RegsToSsaOptions {
  /** Turns register arrays into local variables, so that no register is left. */
  arrays?: boolean;
}

/** Gets the builder ready to replace an access. What it builds is as divergent as the register. */
function replacing(b: Builder, access: Instr): Builder {
  b.replacing(access).flags = access.src(0).flags & (Flag.Uniform | Flag.Relaxed);
  return b;
}

function withLoadModifiers(b: Builder, { attrs }: Instr, value: Value): Value {
  const magnitude = attrs.fabs ? b.fabs(value) : value;
  return attrs.fneg ? b.fneg(magnitude) : magnitude;
}

function storedValue(b: Builder, store: Instr): Value {
  return store.attrs.fsat ? b.fsat(store.src(1)) : store.src(1);
}

const isPartial = (store: Instr): boolean => store.imm !== fullMask(store.src(0).type.components);

function promote(b: Builder, registers: Register[]): void {
  const ssa = new SsaBuilder(b.fn);
  const mark = b.module.newMark();
  for (const register of registers) {
    register.mark = mark;
    register.note = ssa.addSlot(register.type, register.name, register.flags);
  }
  const slotOf = (instr: Instr): Slot | null =>
    (instr.op === Op.load_reg || instr.op === Op.store_reg) && instr.src(0).mark === mark
      ? (instr.src(0).note as Slot)
      : null;

  forEachInstr(b.fn.body, (instr) => {
    const slot = slotOf(instr);
    if (slot === null) return;
    if (instr.op === Op.load_reg || isPartial(instr)) ssa.noteRead(slot, instr.block!);
    if (instr.op === Op.store_reg) ssa.noteWrite(slot, instr.block!);
  });
  ssa.rename((block) => {
    for (let instr = block.first, next: Instr | null; instr !== null; instr = next) {
      next = instr.next;
      const slot = slotOf(instr);
      if (slot === null) continue;
      replacing(b, instr);
      if (instr.op === Op.load_reg) instr.replaceUses(withLoadModifiers(b, instr, ssa.read(slot)));
      else ssa.write(slot, merged(b, instr, ssa.read(slot)));
      instr.remove();
    }
  });
}

/** What a register holds after a store. */
function merged(b: Builder, store: Instr, old: Value): Value {
  const value = storedValue(b, store);
  if (!isPartial(store)) return value;
  const written = swizzleOfMask(store.imm);
  const part = b.swizzle(value, written);
  const vec = b.insert(old, written, part);
  if (part.firstUse === null && !part.floats) part.remove();
  return vec;
}

function arrayToLocal(b: Builder, register: Register): void {
  const variable = b.fn.addLocal(register.name, arrayType(register.type, register.attrs.length!));
  const elementOf = (access: Instr): Deref => {
    const { base = 0 } = access.attrs;
    const index = registerIndex(access)?.def;
    return b.element(variable, index === undefined ? base : base === 0 ? index : b.iadd(index, base));
  };
  for (const { user: access } of register.uses()) {
    b.replacing(access);
    if (isRegisterLoad(access)) access.replaceUses(withLoadModifiers(b, access, b.load(elementOf(access))));
    else b.store(elementOf(access), storedValue(b, access), access.imm);
    access.remove();
  }
}

/** `regsToSsa` for one function, with which a pass that has used registers inside must end. */
export function removeRegisters(fn: Func, { arrays = false }: RegsToSsaOptions = {}): boolean {
  const b = new Builder(fn);
  const all = registersOf(fn);
  const plain = all.filter(({ attrs }) => !attrs.length);
  if (plain.length > 0) promote(b, plain);
  if (arrays) for (const register of all) if (register.attrs.length) arrayToLocal(b, register);
  const removed = arrays ? all : plain;
  for (const register of removed) register.remove();
  const { form } = fn;
  if (removed.length === all.length) fn.form = 'ssa';
  else if (removed.length > 0) fn.form = 'registers';
  fn.invalidate('controlFlow');
  return removed.length > 0 || fn.form !== form;
}

export function regsToSsa(module: Module, options: RegsToSsaOptions = {}): boolean {
  return eachFunction(module, (fn) => fn.form !== 'ssa' && removeRegisters(fn, options));
}

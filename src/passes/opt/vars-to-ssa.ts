/**
 * Turns local scalars, vectors and matrices into SSA values. `split_variables` first takes structs and arrays apart.
 *
 *     store_deref @x, 1.0
 *     if %c { store_deref @x, 2.0 }     →     if %c { }
 *     %1 = load_deref @x                      %x = phi 2.0, 1.0
 *
 * A variable stays in memory if a call sees it, or if it is a matrix whose columns are indexed dynamically.
 */
import { Builder } from '../../ir/builder.ts';
import type { Block } from '../../ir/control-flow.ts';
import { type Deref, Flag, type Instr, type Value } from '../../ir/instr.ts';
import { newList } from '../../ir/list.ts';
import type { Func, Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { broadcast, fullMask, swizzleOfMask } from '../../ir/swizzle.ts';
import { childCount, isValueType } from '../../ir/types.ts';
import { eachFunction } from '../pass.ts';
import { type Slot, SsaBuilder } from '../ssa-builder.ts';
import { removeAccesses } from './dead-variables.ts';

function isPromotable(deref: Deref): boolean {
  for (let use = deref.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if (user.op === Op.load_deref || user.op === Op.store_deref) continue;
    if (user.op !== Op.deref_array || !isPromotable(user)) return false;
    if (deref.type.columns > 1 && !user.src(1).isConstant) return false;
  }
  return true;
}

/** The part of a variable's value that a deref names. */
function extract(b: Builder, deref: Deref, whole: Value): Value {
  if (deref.op === Op.deref_var) return whole;
  const parent = extract(b, deref.src(0), whole);
  const index = deref.src(1);
  if (!index.isConstant) return b.vector_extract(parent, index);
  if (index.uintAt() >= childCount(parent.type)) return b.undef(deref.type);
  return parent.type.columns > 1 ? b.column(parent, index.uintAt()) : b.channel(parent, index.uintAt());
}

/** A variable's value, with the part that a deref names replaced. */
function insert(b: Builder, deref: Deref, whole: Value, part: Value): Value {
  if (deref.op === Op.deref_var) return part;
  const parent = extract(b, deref.src(0), whole);
  const index = deref.src(1);
  if (index.isConstant && index.uintAt() >= childCount(parent.type)) return whole;
  let updated: Value;
  if (!index.isConstant) updated = b.vector_insert(parent, part, index);
  else if (parent.type.columns > 1) updated = b.mat(b.columns(parent).with(index.uintAt(), part));
  else updated = b.insert(parent, broadcast(index.uintAt()), part);
  return insert(b, deref.src(0), whole, updated);
}

function isWholeStore(store: Instr): boolean {
  const deref = store.src(0);
  return deref.op === Op.deref_var && store.imm === fullMask(deref.type.components);
}

function flagsOf({ qualifiers: { precision } }: Variable): Flag {
  return precision === 'mediump' || precision === 'lowp' ? Flag.Relaxed : Flag.None;
}

/** Tells the builder of the accesses to marked variables, and returns them in order. Each one's `note` is its slot. */
function noteAccesses(fn: Func, ssa: SsaBuilder, mark: number): { accesses: Instr[]; firstByBlock: number[] } {
  const accesses: Instr[] = newList();
  const firstByBlock: number[] = [];
  for (let block: Block | null = fn.start; block !== null; block = block.following) {
    firstByBlock.push(accesses.length);
    for (let instr = block.first; instr !== null; instr = instr.next) {
      if (instr.op !== Op.load_deref && instr.op !== Op.store_deref) continue;
      const { root } = instr.src(0);
      if (root.mark !== mark) continue;
      const slot = root.note as Slot;
      if (instr.op === Op.load_deref || !isWholeStore(instr)) ssa.noteRead(slot, block);
      if (instr.op === Op.store_deref) ssa.noteWrite(slot, block);
      instr.note = slot;
      accesses.push(instr);
    }
  }
  firstByBlock.push(accesses.length);
  return { accesses, firstByBlock };
}

export function promoteLocals(fn: Func, candidates = fn.locals): boolean {
  const promoted = candidates.filter(({ type, deref }) => isValueType(type) && isPromotable(deref));
  if (promoted.length === 0) return false;

  const mark = fn.module.newMark();
  const ssa = new SsaBuilder(fn);
  for (const variable of promoted) {
    variable.deref.mark = mark;
    variable.deref.note = ssa.addSlot(variable.type, variable.name, flagsOf(variable));
  }
  fn.locals = fn.locals.filter(({ deref }) => deref.mark !== mark);
  const { accesses, firstByBlock } = noteAccesses(fn, ssa, mark);
  const b = new Builder(fn);
  ssa.rename(({ index }) => {
    for (let i = firstByBlock[index]; i < firstByBlock[index + 1]; i++) {
      const access = accesses[i];
      const slot = access.note as Slot;
      b.replacing(access).flags = slot.flags;
      if (access.op === Op.load_deref) access.replaceUses(extract(b, access.src(0), ssa.read(slot)));
      else ssa.write(slot, storedValue(b, access, ssa, slot));
      access.remove();
    }
  });
  for (const { deref } of promoted) removeAccesses(deref);
  return true;
}

function storedValue(b: Builder, store: Instr, ssa: SsaBuilder, slot: Slot): Value {
  const deref = store.src(0);
  let value = store.src(1);
  if (store.imm !== fullMask(value.type.components)) {
    const written = swizzleOfMask(store.imm);
    value = b.insert(extract(b, deref, ssa.read(slot)), written, b.swizzle(value, written));
  }
  if (deref.op !== Op.deref_var) value = insert(b, deref, ssa.read(slot), value);
  if (value.name === '' && !value.floats) value.name = slot.name;
  return value;
}

export function varsToSsa(module: Module): boolean {
  return eachFunction(module, promoteLocals);
}

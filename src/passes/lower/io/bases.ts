/** Keeps the bases and offsets of lowered inputs and outputs in step with what the shader still uses. */
import { slotCount, slotKey } from '../../../analysis/io-slots.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { EntryPoint, Module } from '../../../ir/module.ts';
import { forEachInstr } from '../../../ir/walk.ts';
import { rewriteKind } from '../../pass.ts';
import { isInputLoad, isOutputAccess, isOutputStore, isSlotAccess, offsetOf } from './intrinsics.ts';

/**
 * Moves constant offsets into the base and the location.
 *
 *     load_input 2 [base=1 location=4 slots=3]     →     load_input 0 [base=3 location=6 slots=1]
 */
export function addConstantIoOffsets(module: Module): boolean {
  return rewriteKind(module, 'intrinsic', (b, access) => {
    if (!isSlotAccess(access) || !offsetOf(access).def.isConstant) return false;
    const { attrs } = access;
    const slots = slotCount(isOutputStore(access) ? access.src(0).type : access.type);
    const known = offsetOf(access).def.uintAt();
    if (known === 0 && attrs.slots === slots) return false;
    // An offset out of range must not reach the neighbours.
    const offset = Math.max(0, Math.min(known, (attrs.slots ?? 1) - slots));
    const location = attrs.location === undefined ? undefined : attrs.location + offset;
    access.attrs = { ...attrs, base: (attrs.base ?? 0) + offset, location, slots };
    offsetOf(access).set(b.int(0));
    return true;
  });
}

/** Records a fact about the lowered shader among the entry point's modes, and says whether it is new. */
export function recordMode(entry: EntryPoint, name: string, operands: number[]): boolean {
  const old = entry.mode(name) ?? [];
  if (old.length === operands.length && old.every((operand, i) => operand === operands[i])) return false;
  const index = entry.modes.findIndex((mode) => mode.name === name);
  entry.modes = index < 0 ? [...entry.modes, { name, operands }] : entry.modes.with(index, { name, operands });
  return true;
}

/** The base of each slot that the accesses may reach. */
function packedBases(accesses: Instr[]): Map<number, number> {
  const bases = new Map<number, number>();
  for (const { attrs } of accesses.toSorted((a, b) => slotKey(a.attrs) - slotKey(b.attrs))) {
    const first = slotKey(attrs);
    for (let key = first; key < first + (attrs.slots ?? 1); key++) if (!bases.has(key)) bases.set(key, bases.size);
  }
  return bases;
}

export interface BaseOptions {
  /** Packs a vertex shader's inputs too. Otherwise their bases are their locations, which the API binds by. */
  renumberVertexInputs?: boolean;
}

/**
 * Makes each base the number of used slots at lower locations, and records the totals as the entry point's
 * `InputSlots` and `OutputSlots`.
 */
export function recomputeIoBases(module: Module, { renumberVertexInputs = false }: BaseOptions = {}): boolean {
  const { entry } = module;
  const inputs: Instr[] = [];
  const outputs: Instr[] = [];
  for (const fn of module.functions) {
    forEachInstr(fn.body, (instr) => {
      if (isInputLoad(instr)) inputs.push(instr);
      else if (isOutputAccess(instr)) outputs.push(instr);
    });
  }
  let progress = false;
  const renumber = (name: string, accesses: Instr[], isPacked: boolean): void => {
    const bases = isPacked ? packedBases(accesses) : null;
    let count = 0;
    for (const access of accesses) {
      const { attrs } = access;
      const base = bases?.get(slotKey(attrs)) ?? attrs.location!;
      count = Math.max(count, base + (attrs.slots ?? 1));
      if (base === attrs.base) continue;
      access.attrs = { ...attrs, base };
      progress = true;
    }
    if ((count > 0 || entry.mode(name) !== undefined) && recordMode(entry, name, [count])) progress = true;
  };
  renumber('InputSlots', inputs, entry.stage !== 'vertex' || renumberVertexInputs);
  renumber('OutputSlots', outputs, true);
  return progress;
}

/**
 * Makes definitions dominate their uses again after an edit of control flow, with phis that are undefined on the
 * new paths.
 *
 *     if %c { %1 = fsin %x }          if %c { %1 = fsin %x }
 *     store_deref @out, %1      →     %2 = phi %1, undef
 *                                     store_deref @out, %2
 *
 * A deref cannot be the source of a phi, so it is built again at its use.
 */
import { Builder } from '../ir/builder.ts';
import type { Block } from '../ir/control-flow.ts';
import { blockOrder, dominance } from '../ir/dominance.ts';
import { type Deref, Flag, type Instr, type Use, type Value } from '../ir/instr.ts';
import type { Func, Module } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import { forEachInstr } from '../ir/walk.ts';
import { eachFunction } from './pass.ts';
import { type Slot, SsaBuilder } from './ssa-builder.ts';

/** Builds a deref's whole chain anew at the builder's cursor. */
export function rebuildDeref(b: Builder, deref: Deref): Deref {
  if (deref.op === Op.deref_var) return deref;
  return deref.op === Op.deref_cast ? b.cast(deref.src(0), deref.type) : b.follow(rebuildDeref(b, deref.src(0)), deref);
}

export function repairFunction(fn: Func): boolean {
  const tree = fn.analyse(dominance);
  const isStranded = (use: Use): boolean => !use.def.floats && !tree.dominates(use.def.block!, use.block);
  const b = new Builder(fn);
  let progress = false;
  forEachInstr(fn.body, (instr) => {
    for (let i = 0; i < instr.arity; i++) {
      const use = instr.use(i);
      if (use.def.op.kind !== 'deref' || !isStranded(use)) continue;
      use.set(rebuildDeref(b.replacing(instr), use.def));
      progress = true;
    }
  });

  const ssa = new SsaBuilder(fn);
  const definitions = new Map<Block, [Slot, Value][]>();
  const readers = new Map<Block, [Slot, Use][]>();
  const add = <Item>(map: Map<Block, Item[]>, block: Block, item: Item): void => {
    if (map.get(block)?.push(item) === undefined) map.set(block, [item]);
  };
  forEachInstr(fn.body, (value: Instr) => {
    let slot: Slot | null = null;
    for (let use = value.firstUse; use !== null; use = use.next) {
      if (!isStranded(use)) continue;
      if (slot === null) {
        slot = ssa.addSlot(value.type, value.name, value.flags & (Flag.Relaxed | Flag.NonUniform));
        ssa.noteWrite(slot, value.block!);
        add(definitions, value.block!, [slot, value]);
      }
      add(readers, use.block, [slot, use]);
    }
  });
  if (readers.size === 0) return progress;

  for (const block of fn.analyse(blockOrder)) for (const [slot] of readers.get(block) ?? []) ssa.noteRead(slot, block);
  ssa.rename((block) => {
    for (const [slot, value] of definitions.get(block) ?? []) ssa.write(slot, value);
    for (const [slot, use] of readers.get(block) ?? []) use.set(ssa.read(slot));
  });
  return true;
}

export function repairSsa(module: Module): boolean {
  return eachFunction(module, repairFunction);
}

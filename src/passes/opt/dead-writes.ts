/**
 * Removes a store that a later one of its block overwrites before anything can read it. Stores to different
 * components of one vector become one.
 *
 *     store_deref @color, %1 [mask=xyz]          %3 = vec %1.x, %1.y, %1.z, %2.w
 *     store_deref @color, %2 [mask=w]      →     store_deref @color, %3
 */
import { isReadOnly, isVolatile } from '../../analysis/alias.ts';
import { Builder } from '../../ir/builder.ts';
import type { Block } from '../../ir/control-flow.ts';
import type { Deref, Instr } from '../../ir/instr.ts';
import type { Func, Module, Variable } from '../../ir/module.ts';
import { Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { swizzleOfMask } from '../../ir/swizzle.ts';
import { eachFunction } from '../pass.ts';

export function removeDeadWrites(fn: Func): boolean {
  const b = new Builder(fn);
  const hasPointers = fn.params.some(({ op }) => op.kind === 'deref');
  /** The writes that nothing has read yet, by deref, in groups that cannot overlap. Null groups all buffers. */
  const unread = new Map<Variable | null, Map<Deref, Instr>>();
  const latest = new Map<Variable | null, Instr>();
  let progress = false;

  const groupOf = ({ variable }: Deref): Variable | null =>
    hasPointers || variable?.mode === 'ssbo' ? null : variable;

  function write(instr: Instr): void {
    const deref = instr.src(0);
    const key = groupOf(deref);
    if (deref.hasOneUse) {
      // Nothing else names the place, but the write may overlap those that wait.
      if (unread.size > 0) latest.set(key, instr);
      return;
    }
    const group = unread.get(key) ?? new Map<Deref, Instr>();
    const earlier = group.get(deref);
    const isAdjacent = latest.get(key) === earlier;
    unread.set(key, group.set(deref, instr));
    latest.set(key, instr);
    if (earlier === undefined || earlier.op !== instr.op) return;
    if ((earlier.imm & ~instr.imm) !== 0) {
      // Merging moves the earlier store down, so no write that might overlap may stand between them.
      if (!isAdjacent || earlier.data !== instr.data || deref.type.bits < 32) return;
      const written = swizzleOfMask(instr.imm);
      b.replacing(instr);
      instr.use(1).set(b.insert(earlier.src(1), written, b.swizzle(instr.src(1), written)));
      instr.imm |= earlier.imm;
    }
    earlier.remove();
    progress = true;
  }

  for (let block: Block | null = fn.start; block !== null; block = block.following) {
    for (let instr = block.first; instr !== null; instr = instr.next) {
      const { op } = instr;
      if (op.kind === 'alu' || op.kind === 'deref' || op.has(Trait.CanReorder) || op === Op.phi) continue;
      if (op === Op.load_deref || op === Op.copy_deref) {
        const read = instr.src(instr.arity - 1);
        if (unread.size > 0 && !isReadOnly(read)) unread.delete(groupOf(read));
      }
      if ((op === Op.store_deref || op === Op.copy_deref) && !isVolatile(instr)) write(instr);
      else if (op !== Op.load_deref && unread.size > 0) unread.clear();
    }
    if (unread.size > 0) unread.clear();
  }
  return progress;
}

export function deadWriteVars(module: Module): boolean {
  return eachFunction(module, removeDeadWrites);
}

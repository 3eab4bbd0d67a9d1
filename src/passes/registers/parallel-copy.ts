/** Orders copies that happen at once, so that each register is read before it is overwritten. */
import type { Builder } from '../../ir/builder.ts';
import type { Value } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import { loadRegister, type Register, storeRegister } from '../../ir/registers.ts';
import { copyOf } from './to-regs.ts';

export interface Copy {
  /** Differs from those of the other copies. */
  readonly to: Register;
  /** Another register, or an SSA value. */
  from: Value;
}

/** A register that is yet to be written. */
interface Pending {
  readonly copy: Copy;
  /** How many copies are yet to read it. */
  readers: number;
}

/** Emits the copies at the builder's cursor. Each cycle costs one temporary, which is an SSA value. */
export function emitParallelCopy(b: Builder, copies: readonly Copy[]): void {
  if (copies.every(({ from }) => from.op !== Op.decl_reg)) {
    for (const { to, from } of copies) storeRegister(b, to, from);
    return;
  }
  const pending = new Map<Value, Pending>();
  for (const copy of copies) pending.set(copy.to, { copy, readers: 0 });
  for (const { from } of copies) {
    const source = pending.get(from);
    if (source !== undefined) source.readers++;
  }

  /** Emits a copy whose destination is free, and then those that this frees in turn. */
  const emitChain = (first: Pending | undefined): void => {
    for (let next = first; next?.readers === 0; ) {
      const { to, from } = next.copy;
      pending.delete(to);
      storeRegister(b, to, from.op === Op.decl_reg ? loadRegister(b, from) : from);
      next = pending.get(from);
      if (next !== undefined) next.readers--;
    }
  };
  for (const { to } of copies) emitChain(pending.get(to));

  // Only cycles are left. Saving one register of each opens it.
  for (const { copy } of pending.values()) {
    const saved = pending.get(copy.from)!;
    copy.from = copyOf(b, loadRegister(b, copy.from));
    saved.readers--;
    emitChain(saved);
  }
}

/**
 * Splits a store by byte offset into one for each run of its write mask, so that every store is whole.
 *
 *     store_ssbo @data, %at, %v [mask=xzw]     →     store_ssbo @data, %at, %v.x
 *                                                    store_ssbo @data, %at + 8, %v.zw
 */
import { EXPLICIT_STORES } from '../../ir/explicit-access.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import { fullMask, swizzleOfMask } from '../../ir/swizzle.ts';
import { VOID } from '../../ir/types.ts';
import { rewriteInstrs } from '../pass.ts';

export interface WrmaskOptions {
  /** Names of the stores to split; all by default. */
  ops?: readonly string[];
  filter?: (store: Instr) => boolean;
}

/** Longer runs would make vectors of widths that do not exist, or swizzles that cannot be written. */
const LONGEST_RUN = 4;

export function lowerWrmasks(module: Module, { ops, filter }: WrmaskOptions = {}): boolean {
  return rewriteInstrs(module, (b, store) => {
    if (!EXPLICIT_STORES.has(store.op) || ops?.includes(store.op.name) === false || filter?.(store) === false) return;
    const [buffer, offset, value] = store.sources().map(({ def }) => def);
    const { components, bits } = value.type;
    if (store.imm === fullMask(components)) return;
    for (let first = 0; first < components; first++) {
      let count = 0;
      while (count < LONGEST_RUN && store.imm & (1 << (first + count))) count++;
      if (count === 0) continue;
      const skipped = (first * bits) / 8;
      const at = offset.isConstant ? b.uint(offset.uintAt() + skipped) : first === 0 ? offset : b.iadd(offset, skipped);
      const run = b.swizzle(value, swizzleOfMask(fullMask(count) << first));
      b.intrinsic(store.op, VOID, [buffer, at, run], store.attrs).imm = fullMask(count);
      first += count - 1;
    }
    store.remove();
    return true;
  });
}

/**
 * Makes float arithmetic give a zero of the same sign for a denormal, as most GPUs do with 32 bits.
 *
 *     %2 = fmul %0, %1     →     %a = fmul %0, %1
 *                                %b = flt (fabs %a), 2⁻¹²⁶
 *                                %2 = bcsel %b, (fmul.exact %a, 0.0), %a
 */
import type { Algebra, Typed } from '../../ir/algebra.ts';
import { after } from '../../ir/cursor.ts';
import { Flag } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import { rewriteKind } from '../pass.ts';
import { lowerComposites } from './composites.ts';

export interface DenormalOptions {
  /** The sizes of the floats that have no denormals. */
  bits?: readonly number[];
}

export function flushedDenormal<V extends Typed>(m: Algebra<V>, x: V): V {
  const leastNormal = 2 ** (x.type.bits === 16 ? -14 : x.type.bits === 32 ? -126 : -1022);
  return m.bcsel(m.flt(m.fabs(x), leastNormal), m.fmul(x, 0), x);
}

export function flushDenormals(module: Module, { bits = [32] }: DenormalOptions = {}): boolean {
  const expanded = lowerComposites(module, { filter: ({ type }) => type.columns > 1 && bits.includes(type.bits) });
  const flushed = rewriteKind(module, 'alu', (b, instr) => {
    const { op, type } = instr;
    if (op.output.base !== 'float' || type.columns > 1 || !bits.includes(type.bits)) return false;
    const uses = instr.uses();
    b.at(after(instr));
    b.flags |= Flag.Exact;
    const result = flushedDenormal(b, instr);
    for (const use of uses) use.set(result);
    return true;
  });
  return expanded || flushed;
}

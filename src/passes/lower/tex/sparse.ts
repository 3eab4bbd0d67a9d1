/**
 * Tests each residency code as soon as it is read, and passes on 1 or 0 in its place: for an output format in which a
 * code cannot go through variables and selects.
 *
 *     %t: f32x5 = tex … [sparse]                %t: f32x5 = tex … [sparse tested]
 *     …                                   →     %r = sparse_resident %t.e
 *     %ok = sparse_resident %code               …
 *                                               %ok = ine %code, 0
 */
import { after } from '../../../ir/cursor.ts';
import type { Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { broadcast } from '../../../ir/swizzle.ts';
import { BOOL } from '../../../ir/types.ts';
import { rewriteInstrs } from '../../pass.ts';

export function lowerSparseResidency(module: Module): boolean {
  return rewriteInstrs(module, (b, instr) => {
    if (instr.op === Op.sparse_resident && !instr.attrs.tested) return b.ine(instr.src(0), 0);
    if (instr.op.kind !== 'texture' || !instr.attrs.sparse || instr.attrs.tested) return false;
    const users = instr.uses();
    const last = instr.type.components - 1;
    b.at(after(instr));
    const isResident = b.intrinsic(Op.sparse_resident, BOOL, [b.channel(instr, last)], { tested: true });
    const result = b.insert(instr, broadcast(last), b.convert(Op.b2i, isResident));
    for (const use of users) use.set(result);
    instr.attrs = { ...instr.attrs, tested: true };
    return true;
  });
}

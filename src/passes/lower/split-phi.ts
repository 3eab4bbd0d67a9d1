import type { Builder } from '../../ir/builder.ts';
import type { Edge } from '../../ir/control-flow.ts';
import { beforeJump } from '../../ir/cursor.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import type { Type } from '../../ir/types.ts';

/**
 * Makes `count` phis of `type` beside `phi`, each merging one part of its sources. `partOf` runs at the end of each
 * predecessor. The builder is left after all the phis, where the caller joins the parts.
 */
export function splitPhi(
  b: Builder,
  phi: Instr,
  type: Type,
  count: number,
  partOf: (whole: Value, index: number) => Value,
): Value[] {
  const parts: Value[] = [];
  for (let index = 0; index < count; index++) {
    const part = b.replacing(phi).moveTo(phi.block!, phi).create(Op.phi, type);
    for (let i = 0; i < phi.arity; i++) {
      const { def, block, label } = phi.use(i);
      b.at(beforeJump(block));
      part.addSource(def.op === Op.undef ? b.undef(type) : partOf(def, index), type.components, label as Edge);
    }
    parts.push(part);
  }
  b.replacing(phi);
  return parts;
}

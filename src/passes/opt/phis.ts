/**
 * Removes phis that have one distinct source, not counting themselves and undefs.
 *
 *     %2 = phi %1, %2, undef     →     %1
 */
import { type Block, isInside } from '../../ir/control-flow.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';

/** Whether a value that reaches a phi along some edge is defined before the construct that the phi belongs to. */
function precedesConstruct(value: Value, block: Block): boolean {
  return value.floats || !isInside(value.block!, block.prev ?? block.list.parent!);
}

export function simplifyPhi(phi: Instr): Value | null {
  const block = phi.block!;
  let only: Value | null = null;
  let hasUndef = false;
  for (let i = 0; i < phi.arity; i++) {
    const def = phi.src(i);
    if (def.op === Op.undef) hasUndef = true;
    else if (def !== phi && def !== only) {
      if (only !== null) return null;
      only = def;
    }
  }
  if (only === null) return block.list.fn.module.undef(phi.type);
  // What comes round a loop cannot stand for its header's phi, even if nothing enters the loop.
  const mustPrecede = hasUndef || (block.prev === null && block.list.index === 0);
  return mustPrecede && !precedesConstruct(only, block) ? null : only;
}

/** The order in which source text has the arms of an if. WGSL's uniformity analysis depends on it. */
import type { If } from '../ir/control-flow.ts';

/** An arm that jumps comes first, since the other then needs no `else`. Of two that jump, the plain one does. */
export function readsBetterSwapped({ thenList, elseList, prev }: If): boolean {
  if (elseList.last.jump === null || prev.jump !== null) return false;
  return thenList.last.jump === null || (elseList.isOneBlock && !thenList.isOneBlock);
}

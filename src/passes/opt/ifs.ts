/**
 * Simplifies ifs: a negated condition swaps the arms, an arm beside one that jumps comes out of the if, and an if
 * joins the one before it if both have the same condition.
 *
 *     if %c { break } else { rest }     →     if %c { break }
 *                                             rest
 */
import type { Builder } from '../../ir/builder.ts';
import { type If, isInside } from '../../ir/control-flow.ts';
import { afterConstruct, type Cursor, endOfList } from '../../ir/cursor.ts';
import { deleteConstruct, extractList, reinsert } from '../../ir/edit.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import { holdsJump, jumpsEarly } from './nest-jumps.ts';

export function dropNegation(node: If): boolean {
  const { condition } = node;
  if (condition.op !== Op.inot || condition.type.bits !== 1 || !condition.use(0).isWhole) return false;
  node.condition = condition.src(0);
  node.swapArms();
  return true;
}

export function unnestArm(node: If): boolean {
  const [thenJumps, elseJumps] = [node.thenList.last.jump !== null, node.elseList.last.jump !== null];
  const arm = thenJumps ? node.elseList : node.thenList;
  if (thenJumps === elseJumps || arm.isEmpty || jumpsEarly(node.lists[1 - arm.index])) return false;
  for (const phi of node.next.phis()) phi.replaceWith(phi.src(0));
  reinsert(extractList(arm), afterConstruct(node));
  return true;
}

/** A phi of true and false after an if is its condition, whatever the arms hold. */
export function phiAsCondition(b: Builder, phi: Instr): Value | null {
  const node = phi.block!.prev;
  if (phi.type.bits !== 1 || phi.type.components > 1 || phi.arity !== 2 || node?.kind !== 'if') return null;
  if (!phi.src(0).isConstant || !phi.src(1).isConstant || node.condition.type.bits !== 1) return null;
  if (phi.src(0).constant[0] === phi.src(1).constant[0]) return phi.src(0);
  return phi.labelled(node.thenList)!.constant[0] ? node.condition : b.replacing(phi).inot(node.condition);
}

/** The if that `node` directly follows, if it has the same condition and all four arms get to their ends. */
export function twinBefore(node: If): If | null {
  const earlier = node.prev.prev;
  if (earlier?.kind !== 'if' || earlier.condition !== node.condition || node.prev.firstAfterPhis !== null) return null;
  if ([...earlier.lists, ...node.lists].some((list) => list.last.jump !== null)) return null;
  // Once joined, a nested break or continue would pass by the phis between the ifs, which its target may read.
  const skipsPhis =
    node.prev.first !== null && [Op.jump_break, Op.jump_continue].some((op) => holdsJump(node.lists, op));
  return skipsPhis ? null : earlier;
}

/** Moves the arms of `node` to the ends of those of `earlier`. Returns the gap before each arm's new code. */
export function joinIfs(earlier: If, node: If): Cursor[] {
  for (const phi of earlier.next.phis()) {
    for (const use of phi.uses()) {
      if (!isInside(use.block, node)) continue;
      let { list } = use.block;
      while (list.parent !== node) list = list.parent!.list;
      use.set(phi.labelled(earlier.lists[list.index])!);
    }
  }
  for (const phi of node.next.phis()) {
    for (const use of phi.sources()) use.label = earlier.lists[node.lists.indexOf(use.label as If['thenList'])];
    node.next.detach(phi);
    earlier.next.insert(phi, null);
  }
  const gaps = earlier.lists.map((list) => {
    const { last: block } = list;
    const lastKept = block.last;
    reinsert(extractList(node.lists[list.index]), endOfList(list));
    return { block, next: lastKept === null ? block.first : lastKept.next };
  });
  deleteConstruct(node);
  return gaps;
}

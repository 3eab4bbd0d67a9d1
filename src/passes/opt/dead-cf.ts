/**
 * Control flow that cannot go two ways: ifs and switches on constants, and loops that never repeat.
 *
 *     if true { %1 = fsin %x } else { … }          %1 = fsin %x
 *     %2 = phi %1, …                         →
 *
 * Each function here returns the gap before the code that it set free, or null if it did nothing.
 */
import type { Builder } from '../../ir/builder.ts';
import {
  type CfList,
  type Construct,
  edgeTarget,
  type If,
  incomingEdges,
  type Loop,
  type Switch,
} from '../../ir/control-flow.ts';
import { afterConstruct, type Cursor, endOfList } from '../../ir/cursor.ts';
import { deleteConstruct, deleteRange, extractList, reinsert, removeJump } from '../../ir/edit.ts';
import type { Value } from '../../ir/instr.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { mergeContinueList } from '../lower/continue.ts';
import { alwaysJumps, canNestJumps, jumpsOf, nestJumps } from './nest-jumps.ts';

/**
 * Puts one of a construct's lists in its place, and returns the gap before that code.
 * @param results What each phi after the construct becomes.
 */
function replaceByList(construct: Construct, list: CfList, results: (Value | null)[]): Cursor {
  const { module } = list.fn;
  const head = construct.prev;
  const lastKept = head.last;
  const phis = construct.next.phis();
  for (let i = 0; i < phis.length; i++) phis[i].replaceWith(results[i] ?? module.undef(phis[i].type));
  if (list.last.jump !== null) deleteRange(afterConstruct(construct), endOfList(construct.list));
  const piece = extractList(list);
  // In first and out after, so that the piece's breaks and continues always have their targets.
  reinsert(piece, { block: head, next: null });
  deleteConstruct(construct);
  return { block: head, next: lastKept === null ? head.first : lastKept.next };
}

/** An undefined condition counts as false. */
export function foldIf(node: If): Cursor | null {
  const { condition } = node;
  if (!condition.isConstant && condition.op !== Op.undef) return null;
  const list = condition.isConstant && condition.constant[0] ? node.thenList : node.elseList;
  return replaceByList(
    node,
    list,
    node.next.phis().map((phi) => phi.labelled(list)),
  );
}

function dissolve(b: Builder, construct: Loop | Switch, list: CfList): Cursor | null {
  if (!canNestJumps(list, Op.jump_break)) return null;
  return replaceByList(construct, list, nestJumps(b, list, Op.jump_break, construct.next.phis()));
}

export function foldSwitch(b: Builder, node: Switch): Cursor | null {
  const { condition, lists } = node;
  if (lists.length === 1) return dissolve(b, node, lists[0]);
  return condition.isConstant ? dissolve(b, node, node.listFor(condition.constant[0])) : null;
}

export function foldLoop(b: Builder, loop: Loop): Cursor | null {
  if (loop.continueList !== null && alwaysJumps(loop.continueList)) mergeContinueList(loop);
  const { body, header } = loop;
  if (!alwaysJumps(body) || jumpsOf(body, Op.jump_continue).length > 0 || !canNestJumps(body, Op.jump_break)) {
    return null;
  }
  for (const phi of header.phis()) phi.replaceWith(phi.labelled(loop) ?? b.undef(phi.type));
  if (loop.continueList !== null) {
    for (const phi of loop.continueList.first.phis()) phi.replaceWith(b.undef(phi.type));
  }
  return dissolve(b, loop, body);
}

/** Removes a break that ends a case, or a continue that ends a loop's body. */
export function dropFinalJump(list: CfList, op: Opcode): boolean {
  const { jump } = list.last;
  if (jump === null || jump.op !== op) return false;
  const phis = edgeTarget(jump).phis();
  const values = phis.map((phi) => phi.labelled(jump));
  removeJump(jump);
  for (let i = 0; i < phis.length; i++) phis[i].setLabelled(list, values[i]);
  return true;
}

export function hasUnreachableCodeAfter(construct: Construct): boolean {
  const { next } = construct;
  if (next.firstAfterPhis === null && next.next === null) return false;
  return construct.kind === 'if' ? construct.lists.every(alwaysJumps) : incomingEdges(next).length === 0;
}

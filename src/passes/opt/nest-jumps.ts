/**
 * Removes the breaks or the continues of a list by nesting: what follows an if with an arm that jumps moves into
 * the other arm, until each jump is the last thing that runs, and means the same as getting to the end.
 *
 *     if %c { break }          if %c { } else { rest }
 *     rest               →
 */
import type { Builder } from '../../ir/builder.ts';
import { type CfList, collectJumps, type Edge, type If } from '../../ir/control-flow.ts';
import { afterConstruct, endOf, endOfList } from '../../ir/cursor.ts';
import { deleteRange, extract, reinsert, removeJump } from '../../ir/edit.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import { jump_break } from '../../ir/ops/structure.ts';
import * as Op from '../../ir/ops.ts';
import { someInstr } from '../../ir/walk.ts';

/** Each jump nests the rest one deeper. */
const MAX_JUMPS = 64;

export function jumpsOf(list: CfList, op: Opcode): Instr[] {
  const jumps: Edge[] = [];
  collectJumps(list, op, jumps);
  return jumps as Instr[];
}

/** Whether control cannot get to the end of a list. */
export function alwaysJumps({ last }: CfList): boolean {
  return last.jump !== null || (last.prev?.kind === 'if' && last.prev.lists.every(alwaysJumps));
}

export function holdsJump(lists: CfList[], op: Opcode): boolean {
  return lists.some((list) => jumpsOf(list, op).length > 0);
}

/**
 * Whether an arm holds a jump before its end. The code of the other arm must then stay in it: after the if, WGSL would
 * take it that only some invocations get there, and refuse a barrier or a derivative.
 */
export function jumpsEarly(arm: CfList): boolean {
  return !arm.isOneBlock && someInstr(arm, (instr) => instr.op.kind === 'jump' && instr !== arm.last.jump);
}

function isNestable(list: CfList, op: Opcode, hasRest: boolean): boolean {
  for (let node = list.first.next; node !== null; node = node.next.next) {
    if (node.kind === 'loop' || (node.kind === 'switch' && op === jump_break) || !holdsJump(node.lists, op)) continue;
    const isFollowed = hasRest || node.next.first !== null || node.next.next !== null;
    if (node.kind === 'switch' || (isFollowed && !node.lists.some(alwaysJumps))) return false;
    if (!node.lists.every((arm) => isNestable(arm, op, isFollowed && !alwaysJumps(arm)))) return false;
  }
  return true;
}

export function canNestJumps(list: CfList, op: Opcode): boolean {
  return jumpsOf(list, op).length <= MAX_JUMPS && isNestable(list, op, false);
}

/** The first if of a list that holds one of the jumps, with all that followed it moved inside. */
function nestRest(list: CfList, op: Opcode): If | null {
  for (let block = list.first; block.next !== null; block = block.next.next) {
    const node = block.next;
    if (block.jump !== null) {
      deleteRange(endOf(block), endOfList(list));
      return null;
    }
    if (node.kind !== 'if' || !holdsJump(node.lists, op)) continue;
    const open = node.lists.filter((arm) => !alwaysJumps(arm));
    if (open.length < 2) {
      for (const phi of node.next.phis()) phi.replaceWith(phi.labelled(open[0]) ?? list.fn.module.undef(phi.type));
    }
    if (open.length === 0) deleteRange(afterConstruct(node), endOfList(list));
    if (open.length === 1) reinsert(extract(afterConstruct(node), endOfList(list)), endOfList(open[0]));
    return node;
  }
  return null;
}

/**
 * @param phis Those at the jumps' target, where the end of the list leads too.
 * @returns What each of them gets now, at the end of the list.
 */
export function nestJumps(b: Builder, list: CfList, op: Opcode, phis: Instr[]): Value[] {
  // Nesting changes which edges the phis have, so the end's own sources are held by stand-ins meanwhile.
  const holders = phis.map((phi) =>
    b.module.create(Op.mov, phi.type).addSource(phi.labelled(list) ?? b.undef(phi.type)),
  );
  const results = nestList(b, list, op, phis, holders);
  for (const holder of holders) holder.clearSources();
  return results;
}

function nestList(b: Builder, list: CfList, op: Opcode, phis: Instr[], holders: Instr[]): Value[] {
  const node = nestRest(list, op);
  if (node === null) {
    const { jump } = list.last;
    if (jump?.op !== op) return holders.map((holder) => holder.src(0));
    const values = phis.map((phi) => phi.labelled(jump)!);
    removeJump(jump);
    return values;
  }
  const arms = node.lists.map((arm) => nestList(b, arm, op, phis, holders));
  return phis.map((model, i) => {
    const phi = b.phi(node.next, model.type);
    phi.name = model.name;
    phi.flags = model.flags;
    for (const arm of node.lists) if (arm.last.jump === null) phi.setLabelled(arm, arms[arm.index][i]);
    return phi;
  });
}

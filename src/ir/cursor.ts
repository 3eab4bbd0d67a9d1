import type { Block, CfList, Construct } from './control-flow.ts';
import type { Instr } from './instr.ts';
import { jump_halt, jump_return } from './ops/structure.ts';
import { forEachBlock } from './walk.ts';

/**
 * A gap between instructions. Every way of naming one gap gives the same two fields, so equality is plain.
 * A cursor stays good until its `next` is removed or its block is split or joined.
 */
export interface Cursor {
  readonly block: Block;
  /** The instruction after the gap; null at the end of the block. */
  readonly next: Instr | null;
}

export function before(instr: Instr): Cursor {
  return { block: instr.block!, next: instr };
}

/** After a phi, this is after all the phis of its block. */
export function after(instr: Instr): Cursor {
  return instr.op.kind === 'phi' ? startOf(instr.block!) : { block: instr.block!, next: instr.next };
}

/** After the block's phis, which belong to the construct that feeds them. */
export function startOf(block: Block): Cursor {
  return { block, next: block.firstAfterPhis };
}

/** After everything, the jump included. */
export function endOf(block: Block): Cursor {
  return { block, next: null };
}

/** The last gap that runs: before the jump, if there is one. */
export function beforeJump(block: Block): Cursor {
  return { block, next: block.jump };
}

export function beforeConstruct(construct: Construct): Cursor {
  return endOf(construct.prev);
}

export function afterConstruct(construct: Construct): Cursor {
  return startOf(construct.next);
}

export function startOfList(list: CfList): Cursor {
  return startOf(list.first);
}

export function endOfList(list: CfList): Cursor {
  return endOf(list.last);
}

/** The gaps after which a function's body returns or halts. */
export function exitsOf(body: CfList): Cursor[] {
  const exits: Cursor[] = [];
  forEachBlock(body, (block) => {
    const op = block.jump?.op ?? (block === body.last ? jump_return : null);
    if (op === jump_return || op === jump_halt) exits.push(beforeJump(block));
  });
  return exits;
}

export function sameCursor(a: Cursor, b: Cursor): boolean {
  return a.block === b.block && a.next === b.next;
}

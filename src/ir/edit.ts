/**
 * Edits of control flow that keep phis in step with edges. An edge that goes takes its phi sources along, and one
 * that appears brings undefs, which the caller may replace. Restoring dominance is the caller's job: `repairSsa`.
 */
import { Block, CfList, type Construct, type Edge, edgeTarget, fallEdge } from './control-flow.ts';
import { afterConstruct, beforeConstruct, type Cursor, endOfList, sameCursor, startOfList } from './cursor.ts';
import type { Instr } from './instr.ts';
import type { Module } from './module.ts';
import { jump_break, jump_continue } from './ops/structure.ts';
import { forEachBlock } from './walk.ts';

function dropEdge(edge: Edge | null): void {
  if (edge === null) return;
  for (let phi = edgeTarget(edge).first; phi !== null && phi.op.kind === 'phi'; phi = phi.next) {
    phi.setLabelled(edge, null);
  }
}

function addEdge(edge: Edge | null): void {
  if (edge === null) return;
  const target = edgeTarget(edge);
  for (let phi = target.first; phi !== null && phi.op.kind === 'phi'; phi = phi.next) {
    phi.addSource(target.list.fn.module.undef(phi.type), phi.type.components, edge);
  }
}

/** Brings the phis behind `block` up to date after an edit that may have given it a jump or taken one away. */
function relinkFall(block: Block, hadJump: boolean): void {
  if (hadJump && block.jump === null) addEdge(fallEdge(block));
  else if (!hadJump && block.jump !== null) dropEdge(fallEdge(block));
  block.list.fn.invalidate();
}

/** Ends a block that has no jump yet with one. */
export function addJump(block: Block, jump: Instr): void {
  block.insert(jump, null);
  relinkFall(block, false);
  addEdge(jump);
}

export function removeJump(jump: Instr): void {
  const block = jump.block!;
  dropEdge(jump);
  jump.remove();
  relinkFall(block, true);
}

/** Moves the instructions from `first` up to `stop` into `to`, before `next`. */
function moveInstrs(first: Instr | null, stop: Instr | null, to: Block, next: Instr | null): void {
  if (first === null || first === stop) return;
  const from = first.block!;
  let last = first;
  for (last.block = to; last.next !== stop; last.block = to) last = last.next!;
  from.join(first.prev, stop);
  to.join(next === null ? to.last : next.prev, first);
  to.join(last, next);
}

/** Makes `block` the one before `construct`, or the last of its list. */
function linkBefore(block: Block, construct: Construct | null): void {
  block.next = construct;
  if (construct === null) block.list.last = block;
  else construct.prev = block;
}

/** Makes `block` the one after `construct`, or the first of its list. */
function linkAfter(block: Block, construct: Construct | null): void {
  block.prev = construct;
  if (construct === null) block.list.first = block;
  else construct.next = block;
}

/**
 * Cuts a block in two, and leaves the caller to link them. The instructions after the cursor stay in their block,
 * so a walk that splits as it goes is neither disturbed nor quadratic.
 */
function split({ block, next }: Cursor): [head: Block, tail: Block] {
  const fresh = new Block(block.list);
  if (next === null) {
    linkBefore(fresh, block.next);
    return [block, fresh];
  }
  linkAfter(fresh, block.prev);
  moveInstrs(block.first, next, fresh, null);
  return [fresh, block];
}

/** Puts a new if, loop or switch at the cursor. */
export function insertConstruct(cursor: Cursor, construct: Construct): void {
  const hadJump = cursor.block.jump !== null;
  const [head, tail] = split(cursor);
  linkBefore(head, construct);
  linkAfter(tail, construct);
  relinkFall(tail, hadJump);
}

/** Code that is cut out. It remembers where it stood, so its breaks and continues still have their targets. */
export type Piece = CfList;

/** Cuts out what lies between two cursors of one list, and joins the ends. Reinsert or delete the piece next. */
export function extract(from: Cursor, to: Cursor): Piece {
  const { block: head } = from;
  const { block: tail } = to;
  const piece = new CfList(head.list.fn, head.list.parent, head.list.index);
  if (sameCursor(from, to)) return piece;
  const hadJump = tail.jump !== null;
  if (head === tail) moveInstrs(from.next, to.next, piece.first, null);
  else {
    if (from.next === null && head.jump !== null && to.next !== null) throw jumpJoinError();
    moveInstrs(from.next, null, piece.first, null);
    linkBefore(piece.first, head.next);
    for (let block = head.next!.next; block !== tail; block = block.next!.next) block.list = piece;
    piece.last = new Block(piece);
    linkAfter(piece.last, tail.prev);
    moveInstrs(tail.first, to.next, piece.last, null);
    moveInstrs(to.next, null, head, null);
    linkBefore(head, tail.next);
  }
  relinkFall(head, hadJump);
  return piece;
}

/** Cuts out all of a list but its leading phis. */
export function extractList(list: CfList): Piece {
  return extract(startOfList(list), endOfList(list));
}

/**
 * Puts a piece at the cursor, and returns the gap after it. Its breaks and continues must keep their loop, and it
 * may enter another function only without returns.
 */
export function reinsert(piece: Piece, cursor: Cursor): Cursor {
  if (piece.isEmpty) return cursor;
  const { list } = cursor.block;
  const hadJump = cursor.block.jump !== null;
  if (cursor.next === null ? hadJump && piece.first.first !== null : piece.last.jump !== null) throw jumpJoinError();
  if (piece.fn !== list.fn) {
    forEachBlock(piece, (block) => {
      block.list.fn = list.fn;
    });
  }
  let tail = cursor.block;
  if (!piece.isOneBlock) {
    const [head, rest] = split(cursor);
    tail = rest;
    for (let block = piece.first.next!.next; block !== piece.last; block = block.next!.next) block.list = list;
    moveInstrs(piece.first.first, null, head, null);
    linkBefore(head, piece.first.next);
    linkAfter(tail, piece.last.prev);
  }
  moveInstrs(piece.last.first, null, tail, cursor.next);
  relinkFall(tail, hadJump);
  return { block: tail, next: cursor.next };
}

function jumpJoinError(): Error {
  return new Error('a block that ends in a jump can be joined only to an empty one');
}

/** No undef can stand for a deref, so each user of one that goes gets a copy of it. */
function copyToUsers(deref: Instr, module: Module): void {
  for (const use of deref.uses()) {
    const copy = module.create(deref.op, deref.type);
    copy.imm = deref.imm;
    for (const { def } of deref.sources()) copy.addSource(def);
    use.user.block!.insert(copy, use.user);
    use.set(copy);
  }
}

/** Drops a piece with its edges. Whatever else used its values now uses undefs. */
export function deletePiece(piece: Piece): void {
  const { module } = piece.fn;
  const stillUsed: Instr[] = [];
  const derefs: Instr[] = [];
  forEachBlock(piece, (block) => {
    const { jump, next } = block;
    if (jump !== null && (jump.op === jump_break || jump.op === jump_continue)) dropEdge(jump);
    if (next !== null && next.kind !== 'loop') next.test.clearSources();
    for (let instr = block.first; instr !== null; instr = instr.next) {
      if (instr.op.kind === 'deref') derefs.push(instr);
      else {
        instr.clearSources();
        if (instr.firstUse !== null) stillUsed.push(instr);
      }
    }
  });
  for (const deref of derefs.reverse()) {
    if (deref.firstUse !== null) copyToUsers(deref, module);
    deref.clearSources();
  }
  for (const value of stillUsed) if (value.firstUse !== null) value.replaceUses(module.undef(value.type));
  forEachBlock(piece, (block) => {
    for (let instr = block.first; instr !== null; instr = instr.next) instr.block = null;
  });
}

export function deleteRange(from: Cursor, to: Cursor): void {
  deletePiece(extract(from, to));
}

/** Deletes an if, loop or switch with the phis after it, and returns the gap that it leaves. */
export function deleteConstruct(construct: Construct): Cursor {
  const from = beforeConstruct(construct);
  const to = afterConstruct(construct);
  deleteRange(from, to);
  return { block: from.block, next: to.next };
}

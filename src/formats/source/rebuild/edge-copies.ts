/** The copies that phis leave on an edge. They happen at once, so each waits for those that read its variable. */
import type { Block, Edge } from '../../../ir/control-flow.ts';
import type { Instr, Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { localOf } from './locals.ts';
import { type Local, NEVER, nodeOf, type Outline } from './outline.ts';
import type { Expr } from './syntax.ts';

export interface Copy {
  readonly local: Local;
  readonly source: Value;
  readonly order: number;
  /** The other variables that its text mentions. */
  reads: Local[];
  /** Set once the value has been put aside to break a cycle. */
  saved: Expr | null;
}

/** Copies keep the order of the source, but for a loop's counter, which goes last so that a `for` can take it. */
function orderOf(phi: Instr, source: Value): number {
  const { prev, next, list } = phi.block!;
  if (prev === null && list.index === 0 && next?.kind === 'if') {
    let test = next.condition;
    while (test.op === Op.inot) test = test.src(0);
    if (test.sources().some(({ def }) => def === phi)) return NEVER;
  }
  return source.floats ? 0 : nodeOf(source).position;
}

/** Those that were hoisted to the end of a block, and those of its own edge that were not hoisted away. */
export function copiesAfter(block: Block, outline: Outline): Copy[] {
  const { edge, firstPhi, hoisted } = outline.of(block);
  const copies: Copy[] = [];
  const add = (phi: Instr, from: Edge): void => {
    const { local } = nodeOf(phi);
    const source = outline.phiSources.of(phi, from);
    if (local !== null && localOf(source) !== local) {
      copies.push({ local, source, order: orderOf(phi, source), reads: [], saved: null });
    }
  };
  for (const [phi, from] of hoisted ?? []) add(phi, from);
  const before = firstPhi?.block?.prev?.prev;
  const madeBefore = before && outline.of(before).hoisted;
  for (let phi = firstPhi; phi?.op === Op.phi; phi = phi.next) if (madeBefore?.get(phi) !== edge) add(phi, edge!);
  return copies;
}

function collectReads(value: Value, copy: Copy): void {
  const local = localOf(value);
  if (local === null) {
    if (!value.floats) for (let i = 0; i < value.arity; i++) collectReads(value.src(i), copy);
  } else if (local !== copy.local) {
    local.readers++;
    copy.reads.push(local);
  }
}

function releaseReads(copy: Copy): void {
  for (const read of copy.reads) read.readers--;
  copy.reads = [];
}

/** @param putAside Saves the value of a copy in a new variable, and returns that. */
export function inSafeOrder(copies: Copy[], make: (copy: Copy) => void, putAside: (copy: Copy) => Expr): void {
  let pending = copies.sort((a, b) => a.order - b.order);
  if (pending.length > 1) for (const copy of pending) collectReads(copy.source, copy);
  while (pending.length > 0) {
    const waiting = pending.filter((copy) => {
      const staysLast = copy.order === NEVER && copy.reads.length === 0 && pending[0].order !== NEVER;
      if (copy.local.readers > 0 || staysLast) return true;
      make(copy);
      releaseReads(copy);
      return false;
    });
    if (waiting.length === pending.length) {
      const copy = waiting.find(({ reads }) => reads.length > 0)!;
      copy.saved = putAside(copy);
      releaseReads(copy);
    }
    pending = waiting;
  }
}

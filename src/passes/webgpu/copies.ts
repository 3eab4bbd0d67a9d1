/** Takes apart the copies that source cannot write as one assignment. */
import type { Builder } from '../../ir/builder.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import { type ArrayType, I32 } from '../../ir/types.ts';
import { hasWildcard, splitCopy } from '../lower/copies.ts';

/** A longer array is copied by a loop. */
const MOST_UNROLLED = 8;

/** Builds a loop over the indices of an array, and returns what its body gave. */
export function forEachIndex<Result>(
  b: Builder,
  { length, specLength }: ArrayType,
  buildBody: (index: Value) => Result,
): Result {
  const loop = b.pushLoop();
  const index = b.phi(loop.header, I32, [loop, b.int(0)]);
  index.name = 'i';
  b.if(b.ige(index, specLength ?? b.int(length)), () => b.break());
  const result = buildBody(index);
  index.setLabelled(loop.body, b.iadd(index, 1));
  b.leave(loop);
  return result;
}

function copyByLoop(b: Builder, copy: Instr, type: ArrayType): Instr {
  const part = forEachIndex(b.replacing(copy), type, (i) =>
    b.copy(b.element(copy.src(0), i), b.element(copy.src(1), i)),
  );
  copy.remove();
  return part;
}

/** Splits a copy, and then its parts, for as long as `mustSplit` says so. */
export function splitCopyWhile(b: Builder, copy: Instr, mustSplit: (copy: Instr) => boolean): boolean {
  if (copy.op !== Op.copy_deref) return false;
  const { type } = copy.src(0);
  const isWild = hasWildcard(copy.src(0));
  if (!isWild && !mustSplit(copy)) return false;
  const isLong = !isWild && type.kind === 'array' && (type.length > MOST_UNROLLED || type.specLength !== null);
  for (const part of isLong ? [copyByLoop(b, copy, type)] : splitCopy(b, copy)) splitCopyWhile(b, part, mustSplit);
  return true;
}

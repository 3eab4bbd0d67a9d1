/** Takes apart the copies that WGSL cannot write as one assignment. */
import type { Builder } from '../../ir/builder.ts';
import type { Instr } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import { type ArrayType, U32 } from '../../ir/types.ts';
import { hasWildcard, splitCopy } from '../lower/copies.ts';

/** A longer array is copied by a loop. */
const MOST_UNROLLED = 8;

function copyByLoop(b: Builder, copy: Instr, { length, specLength }: ArrayType): Instr {
  const loop = b.replacing(copy).pushLoop();
  const index = b.phi(loop.header, U32, [loop, b.uint(0)]);
  index.name = 'i';
  b.if(b.uge(index, specLength ?? b.uint(length)), () => b.break());
  const part = b.copy(b.element(copy.src(0), index), b.element(copy.src(1), index));
  index.setLabelled(loop.body, b.iadd(index, 1));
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

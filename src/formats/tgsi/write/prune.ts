/** Drops the channels of temporaries that nothing reads, and the instructions that are left with none. */
import { componentOf } from '../../../ir/swizzle.ts';
import type { Operand } from '../program.ts';
import { type Code, isTemporary, Layout, narrowed, type Step } from './code.ts';

/** By temporary and channel: how many instructions read it. */
class Readers {
  private readonly counts: number[];

  constructor(temporaryCount: number) {
    this.counts = new Array(4 * temporaryCount).fill(0);
  }

  count(step: Step, change: number): void {
    for (const source of step.sources) this.countOperand(source, change);
    if (step.texelOffset !== null) this.countOperand(step.texelOffset, change);
  }

  maskOf({ index }: Operand): number {
    let mask = 0;
    for (let channel = 0; channel < 4; channel++) if (this.counts[4 * index + channel] > 0) mask |= 1 << channel;
    return mask;
  }

  private countOperand(operand: Operand, change: number): void {
    if (!isTemporary(operand)) return;
    for (let i = 0; i < 4; i++) this.counts[4 * operand.index + componentOf(operand.swizzle, i)] += change;
  }
}

/** Returns false if nothing is left of the step. */
function narrow(step: Step, readers: Readers): boolean {
  const { destination, layout } = step;
  if (destination === null || !isTemporary(destination) || layout === Layout.Effect) return true;
  const needed = destination.mask & readers.maskOf(destination);
  if (needed === destination.mask || (needed !== 0 && layout === Layout.Paired)) return true;
  readers.count(step, -1);
  if (needed === 0) return false;
  destination.mask = needed;
  if (layout === Layout.Channelwise) {
    for (const source of step.sources) source.swizzle = narrowed(source.swizzle, needed);
  }
  readers.count(step, 1);
  return true;
}

export function prune(code: Code): void {
  const readers = new Readers(code.temporaryCount);
  for (const step of code.steps) readers.count(step, 1);
  code.steps = code.steps
    .reverse()
    .filter((step) => narrow(step, readers))
    .reverse();
}

/** Drops the channels of temporaries that nothing reads, and the instructions that are left with none. */
import { maskOf } from '../../../ir/swizzle.ts';
import type { Operand } from '../program.ts';
import { type Code, isTemporary, Layout, narrowed, type Step } from './code.ts';

/** Calls `visit` for each temporary that a step reads. */
export function forEachRead(step: Step, visit: (operand: Operand) => void): void {
  for (const source of step.sources) if (isTemporary(source)) visit(source);
  if (step.texelOffset !== null && isTemporary(step.texelOffset)) visit(step.texelOffset);
}

export function prune(code: Code): void {
  const readers = new Int32Array(4 * code.temporaryCount);
  const counting =
    (change: number) =>
    (operand: Operand): void => {
      const mask = maskOf(operand.swizzle);
      for (let channel = 0; channel < 4; channel++)
        if ((mask >> channel) & 1) readers[4 * operand.index + channel] += change;
    };
  const [add, remove] = [counting(1), counting(-1)];
  for (const step of code.steps) forEachRead(step, add);

  const kept: Step[] = [];
  for (let i = code.steps.length - 1; i >= 0; i--) {
    const step = code.steps[i];
    const { destination, layout } = step;
    if (destination !== null && isTemporary(destination) && layout !== Layout.Effect) {
      let needed = 0;
      for (let channel = 0; channel < 4; channel++)
        if (readers[4 * destination.index + channel] > 0) needed |= 1 << channel;
      needed &= destination.mask;
      if (needed === 0) {
        forEachRead(step, remove);
        continue;
      }
      if (needed !== destination.mask && layout !== Layout.Paired) {
        destination.mask = needed;
        forEachRead(step, remove);
        if (layout === Layout.Channelwise)
          for (const source of step.sources) source.swizzle = narrowed(source.swizzle, needed);
        forEachRead(step, add);
      }
    }
    kept.push(step);
  }
  code.steps = kept.reverse();
}

/** Tunes V8 for a batch. */
import { setFlagsFromString } from 'node:v8';

/** How much bytecode a function runs between two looks at whether to optimise it. */
const USUAL_BUDGET = 67_584;
const BATCH_BUDGET = 400_000;

/**
 * A compiler has thousands of lukewarm functions, and Node 20 spends more on optimising them than a batch of hundreds
 * of shaders takes to run. Later versions have a cheaper tier for those, and no such flag.
 *
 * A code cache holds only under the flags that it was made with, so this lasts from when all threads have loaded until
 * the batch ends.
 */
export function optimizeOnlyHotCode(isOn: boolean): void {
  if (process.versions.node.startsWith('20.')) {
    setFlagsFromString(`--interrupt-budget=${isOn ? BATCH_BUDGET : USUAL_BUDGET}`);
  }
}

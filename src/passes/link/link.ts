/** Optimises the stages of a pipeline together. Their varyings then fit only each other. */
import type { Module } from '../../ir/module.ts';
import { lowerHalt } from '../lower/halt.ts';
import { splitIoBlocks } from '../lower/split-io-blocks.ts';
import { type OptimizeOptions, optimize } from '../optimize.ts';
import { removeDeadVaryings } from './dead-varyings.ts';
import { packVaryings } from './pack-varyings.ts';

/** @param stages Modules of one entry point each, in pipeline order. */
export function linkStages(stages: readonly Module[], options: OptimizeOptions = {}): void {
  for (const module of stages) {
    lowerHalt(module);
    splitIoBlocks(module);
    optimize(module, options);
  }
  // From the end, since code that goes may have been all that read an input.
  for (let i = stages.length - 1; i > 0; i--) {
    const [producer, consumer] = [stages[i - 1], stages[i]];
    const removed = removeDeadVaryings(producer, consumer);
    if (removed) optimize(producer, options);
    if (packVaryings(producer, consumer) || removed) {
      for (const module of [producer, consumer]) optimize(module, options);
    }
  }
}

/**
 * Follows the optimiser wherever `lowerDefinedBehaviour` came before it, and drops the clamps that turned out idle.
 * It is no part of `optimize`, so that a bundle which adds no guards carries no prover.
 */
import type { Module } from '../ir/module.ts';
import { removeDeadCode } from './opt/dce.ts';
import { removeProvenClamps } from './opt/proven-clamps.ts';
import { eachFunction, type Observer } from './pass.ts';

export function trimGuards(module: Module, observe?: Observer): void {
  // Only WGSL has a clamp on every index.
  if (module.origin.language !== 'wgsl' || !removeProvenClamps(module)) return;
  observe?.('remove_proven_clamps', module);
  if (eachFunction(module, removeDeadCode)) observe?.('dce', module);
}

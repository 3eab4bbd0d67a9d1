/**
 * Closes loops, and flags the values that are equal in all invocations that run together.
 *
 *     %scale = load_deref @uniform           %scale = load_deref.uniform @uniform
 *     %uv = load_deref @input          →     %uv = load_deref @input
 */
import { type DivergenceOptions, findDivergence } from '../analysis/divergence.ts';
import type { Func, Module } from '../ir/module.ts';
import { forEachInstr } from '../ir/walk.ts';
import { closeLoops } from './close-loops.ts';

function flagsOf(fn: Func): boolean[] {
  const flags: boolean[] = [];
  forEachInstr(fn.body, (instr) => flags.push(instr.divergent));
  return flags;
}

export function markDivergence(module: Module, options: DivergenceOptions = {}): boolean {
  let progress = closeLoops(module);
  for (const fn of module.functions) {
    const before = flagsOf(fn);
    findDivergence(fn, options);
    progress ||= flagsOf(fn).some((divergent, i) => divergent !== before[i]);
  }
  return progress;
}

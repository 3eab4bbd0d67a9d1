/**
 * Replaces big operations by their definitions in the opcode table, until none of the chosen ones is left.
 *
 *     %2 = normalize %1     →     %a = fdot %1, %1
 *                                 %b = frsq %a
 *                                 %2 = fmul %1, %b.xxx
 */
import type { Builder } from '../../ir/builder.ts';
import { Flag, type Instr, type Value } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import { rewriteDeeply } from '../pass.ts';

export interface CompositeOptions {
  /** Names of the operations that stay. */
  keep?: readonly string[];
  /** Which instructions to expand; all by default. */
  filter?: (instr: Instr) => boolean;
}

export function expandComposite(b: Builder, instr: Instr): Value {
  const x = b.read(instr.use(0));
  const y = instr.arity > 1 ? b.read(instr.use(1)) : x;
  const z = instr.arity > 2 ? b.read(instr.use(2)) : x;
  const w = instr.arity > 3 ? b.read(instr.use(3)) : x;
  // `x != x` is a test for NaN only while no rule assumes that there are none.
  if (instr.op.output.base === 'bool' && instr.op.inputs[0].base === 'float') b.flags |= Flag.Exact;
  return instr.op.expand!<Value>(b, x, y, z, w);
}

export function lowerComposites(module: Module, { keep = [], filter }: CompositeOptions = {}): boolean {
  const isChosen = (instr: Instr): boolean =>
    instr.op.expand !== null && !keep.includes(instr.op.name) && (filter?.(instr) ?? true);
  return rewriteDeeply(module, (b, instr) => isChosen(instr) && expandComposite(b, instr));
}

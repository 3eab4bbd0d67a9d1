/**
 * Makes temporaries of the inputs that a stage does not read, and of the outputs that then feed nothing, so that the
 * optimiser removes the code behind them. Captured outputs stay, and so do those that tessellation control reads back.
 */
import type { Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { accessesOf } from '../lower/derefs.ts';
import { isCaptured } from '../lower/io/transform-feedback.ts';
import { demote, matchVaryings, varyingsIn } from './varyings.ts';

export function removeDeadVaryings(producer: Module, consumer: Module): boolean {
  const matches = matchVaryings(producer, consumer);
  const fed = new Set([...matches.values()].flat());
  const isReadBack = (output: Variable): boolean =>
    producer.entry.stage === 'tess_control' &&
    accessesOf(output).some(
      (access) => access.op !== Op.store_deref && (access.op !== Op.copy_deref || access.src(1).variable === output),
    );
  const inputs = varyingsIn(consumer, 'shader_in').filter((input) => !matches.has(input));
  const outputs = varyingsIn(producer, 'shader_out').filter(
    (output) => !fed.has(output) && !isCaptured(output) && !isReadBack(output),
  );
  for (const input of inputs) demote(consumer, input);
  for (const output of outputs) demote(producer, output);
  return inputs.length + outputs.length > 0;
}

/** glslang lets `x |= y` read a `writeonly` buffer, but not the `x = x | y` that may be written for it. */
import type { Deref } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { stepsOf } from '../../../passes/lower/derefs.ts';
import { rewriteKind } from '../../../passes/pass.ts';

function allowReading(deref: Deref): void {
  if (deref.variable?.qualifiers.writeonly) deref.variable.qualifiers.writeonly = undefined;
  for (const step of stepsOf(deref)) {
    const { type } = step.src(0);
    const qualifiers = type.kind === 'struct' ? type.members[step.imm].qualifiers : null;
    if (qualifiers?.writeonly) qualifiers.writeonly = undefined;
  }
}

export function dropFalseWriteOnly(module: Module): void {
  rewriteKind(module, 'intrinsic', (_, instr) => {
    const read = instr.op === Op.load_deref || instr.op === Op.deref_atomic ? instr.src(0) : null;
    if (read?.mode === 'ssbo' || read?.mode === 'global') allowReading(read);
    return false;
  });
}

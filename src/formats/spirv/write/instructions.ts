/** Writes one instruction that is not control flow. */
import { Builder } from '../../../ir/builder.ts';
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { VOID } from '../../../ir/types.ts';
import { forEachBetween } from '../../../ir/walk.ts';
import { isBitOperationOfOtherSize, Lacks } from '../../../passes/lower/alu/lacks.ts';
import { buildWithout } from '../../../passes/lower/alu/lower-alu.ts';
import { expandComposite } from '../../../passes/lower/composites.ts';
import { splitCopy } from '../../../passes/lower/copies.ts';
import { Spv } from '../grammar.generated.ts';
import { writeAlu } from './arithmetic.ts';
import type { Emitter } from './emitter.ts';
import { writeAsPartOfArray } from './filled-arrays.ts';
import { writeIntrinsic } from './intrinsics.ts';
import { pointer, writeCopy, writeLoad, writeStore } from './memory.ts';
import { writeTexture } from './textures.ts';

function writeCall(w: Emitter, call: Instr): void {
  const args = call.sources().map(({ def }, i) => (def.op.kind === 'deref' ? pointer(w, def) : w.source(call, i)));
  const id = w.opList(Spv.FunctionCall, w.type(call.type), [w.functionId(call.callee), ...args]);
  if (call.type !== VOID) w.result(call, id);
}

function tryWrite(w: Emitter, instr: Instr): boolean {
  const { op } = instr;
  if (op.kind === 'alu') return !isBitOperationOfOtherSize(instr) && writeAlu(w, instr);
  if (op === Op.load_deref) writeLoad(w, instr);
  else if (op === Op.store_deref) {
    if (!writeAsPartOfArray(w, instr)) writeStore(w, instr);
  } else if (op.kind === 'texture') writeTexture(w, instr);
  else if (op === Op.call) writeCall(w, instr);
  else if (op === Op.copy_deref) return writeCopy(w, instr);
  else if (op.kind !== 'deref') return writeIntrinsic(w, instr);
  return true;
}

export function writeInstr(w: Emitter, instr: Instr): void {
  if (!tryWrite(w, instr)) writeInParts(w, instr);
}

/** What SPIR-V cannot say in one piece is first taken apart in the IR. */
function writeInParts(w: Emitter, instr: Instr): void {
  const { op, block, prev, next } = instr;
  const b = new Builder(block!.list.fn).replacing(instr);
  if (op === Op.copy_deref) splitCopy(b, instr);
  else if (op.expand !== null) instr.replaceWith(expandComposite(b, instr));
  else if (op.kind === 'alu') instr.replaceWith(buildWithout(b, instr, new Lacks([])));
  else throw w.module.error(`SPIR-V has no ${op.name}`, instr);
  forEachBetween(block!, prev, next, (part) => writeInstr(w, part));
}

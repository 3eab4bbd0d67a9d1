/**
 * How derefs are passed. One that the callee writes is a pointer to a whole local variable, which is all that every
 * browser takes; any other is passed by value. A call that fits neither is inlined.
 */
import { Builder } from '../../../ir/builder.ts';
import { startOf } from '../../../ir/cursor.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { Func } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { holdsHandle, holdsUnsizedArray, sameType, type Type } from '../../../ir/types.ts';
import { callsOf } from '../../../ir/walk.ts';
import type { TypeRules } from '../../source/lowering.ts';
import { isWritten } from '../../source/rebuild/effects.ts';

const passing = (param: Instr): string | undefined =>
  param.op === Op.deref_var ? param.variable!.qualifiers.parameter : undefined;

export function isPointer(param: Instr): boolean {
  return (passing(param) === 'out' || passing(param) === 'inout') && isWritten(param);
}

function argumentNeedsInlining(call: Instr, index: number): boolean {
  const [arg, param] = [call.src(index), call.callee.params[index]];
  if (arg.op.kind !== 'deref' || passing(param) === 'result') return false;
  const { type, mode } = arg;
  // A storage texture's access is part of its type, and arrays of handles are about to be split.
  if (holdsHandle(type)) {
    return mode === 'image' || type.kind === 'array' || type.kind === 'struct' || !sameType(type, param.type);
  }
  if (passing(param) === 'in') return holdsUnsizedArray(type);
  if (mode !== 'function_temp') return true;
  const isAlias = (other: Instr, at: number): boolean =>
    at !== index && other.op.kind === 'deref' && other.root === arg.root;
  return (
    isPointer(param) &&
    call.sources().some(({ def }, at) => isAlias(def, at) && passing(call.callee.params[at]) !== 'result')
  );
}

export function needsInlining(call: Instr): boolean {
  for (let i = 0; i < call.arity; i++) if (argumentNeedsInlining(call, i)) return true;
  return false;
}

/** A library has no entry point to inline its functions into. */
export function checkLibraryParameters(fn: Func): void {
  const isPassable = (param: Instr): boolean =>
    !holdsUnsizedArray(param.type) && (!isPointer(param) || param.mode === 'function_temp');
  if (fn.params.every(isPassable) && !callsOf(fn).some(needsInlining)) return;
  throw fn.module.error(`the pointers of '${fn.name}' can be written as WGSL only in a shader with an entry point`);
}

/** Values that are passed to a function cannot be assigned to, so such a parameter gets a local copy. */
export function copyWrittenParameters(fn: Func): void {
  for (const param of fn.params) {
    if (passing(param) !== 'in' || !isWritten(param)) continue;
    const copy = fn.addLocal(param.variable!.name, param.type);
    param.replaceUses(copy.deref);
    new Builder(fn).at(startOf(fn.start)).copy(copy, param);
    fn.invalidate('controlFlow');
  }
}

/** Both sides of a copy or an argument must have one type in the text, and a pointer must be to a whole variable. */
export function typeRules(typeName: (type: Type) => string): TypeRules {
  const canAssign = (to: Instr, from: Instr): boolean =>
    to.type === from.type || typeName(to.type) === typeName(from.type);
  const canPass = (arg: Instr, param: Instr): boolean =>
    holdsHandle(arg.type) || (canAssign(param, arg) && (arg.op === Op.deref_var || !isPointer(param)));
  return { canAssign, canPass };
}

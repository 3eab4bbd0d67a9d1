/**
 * Removes a local struct or array that only hands a value on: from a copy or a call to the next copy or call.
 * glslang makes two of these for each argument, and splitting them all costs more than the rest of a small function.
 *
 *     copy_deref @loaded, @light
 *     copy_deref @argument, @loaded     →     call @shade, @light
 *     call @shade, @argument
 */
import { isVolatile } from '../../analysis/alias.ts';
import type { Deref, Instr, Use } from '../../ir/instr.ts';
import type { Func, Module, Variable } from '../../ir/module.ts';
import { Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { isAggregate, sameType } from '../../ir/types.ts';
import { eachFunction } from '../pass.ts';
import { sameAttributes } from './cse.ts';
import { isOnlyRead } from './split-variables.ts';

/** How many instructions may stand between the two accesses. It keeps the search linear. */
const MAX_DISTANCE = 64;

/** Whether the memory is a local of the function, which nothing else can name. */
function isOwn({ variable }: Deref): boolean {
  return variable !== null && variable.mode === 'function_temp' && variable.qualifiers.parameter === undefined;
}

function names(instr: Instr, place: Deref): boolean {
  for (let i = 0; i < instr.arity; i++) {
    if (instr.src(i).op.kind === 'deref' && instr.src(i).root === place.root) return true;
  }
  return false;
}

function mayChange(instr: Instr, place: Deref): boolean {
  const { op } = instr;
  if (op === Op.call) return !isOwn(place) || names(instr, place);
  if (op !== Op.store_deref && op !== Op.copy_deref) return op.has(Trait.Writes | Trait.Synchronizes);
  return instr.src(0).root === place.root || !(isOwn(place) || isOwn(instr.src(0)));
}

/** Whether `last` soon follows `first` in its block, with nothing between them that interferes. */
function follows(first: Instr, last: Instr, interferes: (instr: Instr) => boolean): boolean {
  let instr = first.next;
  for (let left = MAX_DISTANCE; instr !== null && instr !== last && left > 0 && !interferes(instr); left--) {
    instr = instr.next;
  }
  return instr === last;
}

function parameterFor(argument: Use): Deref {
  const call = argument.user;
  return call.callee.params[call.sources().indexOf(argument)];
}

/** A call can take another whole local in the temporary's place, unless it has that one already. */
function canPass(local: Deref, { user: call, def: temporary }: Use): boolean {
  return local.op === Op.deref_var && isOwn(local) && sameType(local.type, temporary.type) && !names(call, local);
}

/** Makes the reader of a copy read the original. */
function readOriginal(copy: Instr, read: Use): boolean {
  const original = copy.src(1);
  const { user } = read;
  if (user.op === Op.call) {
    if (copy.data !== null || !canPass(original, read) || !isOnlyRead(parameterFor(read), null)) return false;
  } else {
    // Two buffers may overlap.
    const mayOverlap = (original.mode === 'ssbo' || original.mode === 'global') && !isOwn(user.src(0));
    if (mayOverlap || isVolatile(user) || !sameAttributes(copy, user)) return false;
  }
  if (isVolatile(copy, original) || !follows(copy, user, (instr) => mayChange(instr, original))) return false;
  read.set(original);
  copy.remove();
  return true;
}

/** Makes a call put its result where that is copied to. */
function writeDestination(result: Use, copy: Instr): boolean {
  const destination = copy.src(0);
  if (parameterFor(result).variable!.qualifiers.parameter !== 'result' || !canPass(destination, result)) return false;
  if (!follows(result.user, copy, (instr) => names(instr, destination))) return false;
  result.set(destination);
  copy.remove();
  return true;
}

const isCopyAt = (use: Use, index: number): boolean => use.user.op === Op.copy_deref && use.user.use(index) === use;

function bypass(write: Use, read: Use): boolean {
  if (isCopyAt(write, 0)) return (isCopyAt(read, 1) || read.user.op === Op.call) && readOriginal(write.user, read);
  return write.user.op === Op.call && isCopyAt(read, 1) && writeDestination(write, read.user);
}

function isBypassed({ deref: { type, firstUse: first } }: Variable): boolean {
  const second = first?.next ?? null;
  if (!isAggregate(type) || second === null || second.next !== null) return false;
  return bypass(second, first!) || bypass(first!, second);
}

function forwardLocalCopies(fn: Func): boolean {
  const { length } = fn.locals;
  fn.locals = fn.locals.filter((local) => !isBypassed(local));
  return fn.locals.length < length;
}

export function forwardCopies(module: Module): boolean {
  return eachFunction(module, forwardLocalCopies);
}

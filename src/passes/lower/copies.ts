/**
 * Turns copies of structs and arrays into a load and a store for each scalar, vector and matrix in them.
 *
 *     copy_deref @a, @b     →     %1 = deref_member @a, 0
 *                                 %2 = deref_member @b, 0
 *                                 %3 = load_deref %2
 *                                 store_deref %1, %3   …
 */
import type { VariableMode } from '../../ir/attributes.ts';
import type { Builder } from '../../ir/builder.ts';
import type { Deref, Instr } from '../../ir/instr.ts';
import { MAX_SPLIT_VALUES } from '../../ir/limits.ts';
import type { Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { childCount, isAggregate, leafCount } from '../../ir/types.ts';
import { rewriteKind } from '../pass.ts';
import { removeIfUnused, stepsOf } from './derefs.ts';

export interface CopyOptions {
  /** Only copies from or to these modes; all by default. */
  modes?: readonly VariableMode[];
}

export function hasWildcard(deref: Deref): boolean {
  for (let step = deref; step.op !== Op.deref_var && step.op !== Op.deref_cast; step = step.src(0)) {
    if (step.op === Op.deref_wildcard) return true;
  }
  return false;
}

/** The deref with its outermost wildcard replaced by an index; null past the end of that array. */
function resolveWildcard(b: Builder, deref: Deref, index: number): Deref | null {
  const path = stepsOf(deref);
  const at = path.findIndex(({ op }) => op === Op.deref_wildcard);
  const array = path[at].src(0);
  if (index >= childCount(array.type)) return null;
  return path.slice(at + 1).reduce((parent, step) => b.follow(parent, step), b.element(array, index));
}

function valueCount(deref: Deref): number {
  let count = leafCount(deref.type);
  for (const step of stepsOf(deref)) if (step.op === Op.deref_wildcard) count *= childCount(step.src(0).type);
  return count;
}

/** Makes the copy out of copies of its parts, one level down, and returns the new instructions. */
export function splitCopy(b: Builder, copy: Instr): Instr[] {
  const [to, from] = [copy.src(0), copy.src(1)];
  if (valueCount(to) > MAX_SPLIT_VALUES) {
    throw b.module.error(`more than ${MAX_SPLIT_VALUES} values cannot be copied here at once: use a loop`, copy);
  }
  // A part may be less aligned than the whole.
  const attrs = copy.data === null ? null : { ...copy.attrs, align: undefined };
  const parts: Instr[] = [];
  const add = (toPart: Deref, fromPart: Deref): void => {
    const part = hasWildcard(toPart) ? b.emit(Op.copy_deref, copy.type, toPart, fromPart) : b.copy(toPart, fromPart);
    part.data = attrs;
    if (part.op === Op.store_deref) part.src(1).data = attrs;
    parts.push(part);
  };
  b.replacing(copy);
  if (hasWildcard(to)) {
    for (let i = 0, toPart = resolveWildcard(b, to, 0); toPart !== null; toPart = resolveWildcard(b, to, ++i)) {
      add(toPart, resolveWildcard(b, from, i)!);
    }
  } else if (!isAggregate(to.type)) add(to, from);
  else if (to.type.kind === 'array' && to.type.specLength !== null) {
    throw b.module.error(
      'an array sized by a specialisation constant cannot be copied here: fix it with --constant',
      copy,
    );
  } else for (let i = 0; i < childCount(to.type); i++) add(b.child(to, i), b.child(from, i));
  copy.remove();
  // Left behind, a wildcard would keep its array from being split.
  for (const deref of [to, from]) if (hasWildcard(deref)) removeIfUnused(deref);
  return parts;
}

export function lowerCopy(b: Builder, copy: Instr): void {
  for (const part of splitCopy(b, copy)) if (part.op === Op.copy_deref) lowerCopy(b, part);
}

export function lowerCopies(module: Module, { modes }: CopyOptions = {}): boolean {
  return rewriteKind(module, 'intrinsic', (b, instr) => {
    if (instr.op !== Op.copy_deref) return false;
    if (modes !== undefined && !modes.includes(instr.src(0).mode) && !modes.includes(instr.src(1).mode)) return false;
    lowerCopy(b, instr);
    return true;
  });
}

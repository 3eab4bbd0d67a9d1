/** Reshapes a function's ifs into those that a person would write, before any text is made. */
import { Builder } from '../../../ir/builder.ts';
import type { CfList, If } from '../../../ir/control-flow.ts';
import { deleteConstruct } from '../../../ir/edit.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { Func } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { broadcast, fullMask, swizzleOfMask } from '../../../ir/swizzle.ts';
import { BOOL } from '../../../ir/types.ts';
import { constructsOf, forEachInstr } from '../../../ir/walk.ts';
import type { Dialect } from './dialect.ts';
import { Effect, effectOf } from './effects.ts';
import { joinColumns } from './matrices.ts';

/** The most instructions that the arms of one `?:`, `&&` or `||` may hold. */
const LARGEST_ARMS = { readable: 16, minified: 48 };

/**
 * Ifs that became a `bcsel`, to be written as `?:`, `&&` or `||`. What their arms held now stands before the
 * `bcsel`, and must be written inside it so that it still runs only when chosen.
 */
export class Conditionals {
  readonly guarded = new Set<Instr>();
  /** For each such `bcsel`, the effects of all that it guards. */
  readonly effects = new Map<Instr, Effect>();
}

export function tidy(fn: Func, dialect: Dialect): Conditionals {
  const conditionals = new Conditionals();
  forEachInstr(fn.body, (instr) => {
    // glslang gives this name to the copy of every argument.
    if (instr.name === 'param' && fn.module.origin.language === 'spirv') instr.name = '';
    if (instr.op === Op.mat) joinColumns(instr, (value) => !value.floats && dialect.needsName(value));
    else if (instr.op === Op.store_deref && !dialect.features.swizzleStores) splitPartialStore(instr);
  });
  if (fn.body.isOneBlock) return conditionals;
  for (const construct of constructsOf(fn.body)) {
    if (construct.kind !== 'if') continue;
    if (isExpression(construct, dialect)) foldIntoSelect(construct, conditionals);
    else if (readsBetterSwapped(construct)) {
      construct.condition = new Builder(fn).moveTo(construct.prev, null).inot(construct.condition);
      construct.swapArms();
    }
  }
  return conditionals;
}

/** An arm that jumps comes first, since the other then needs no `else`. Of two that jump, the plain one does. */
function readsBetterSwapped({ thenList, elseList, prev }: If): boolean {
  if (elseList.last.jump === null || prev.jump !== null) return false;
  return thenList.last.jump === null || (elseList.isOneBlock && !thenList.isOneBlock);
}

/** Whether a choice between two scalar booleans is `&&` or `||`. */
export function isLogical(condition: Instr, whenTrue: Instr, whenFalse: Instr): boolean {
  if (whenTrue.type !== BOOL || whenFalse.type !== BOOL) return false;
  return whenTrue.isConstant || whenFalse.isConstant || whenTrue === condition || whenFalse === condition;
}

function isExpression(node: If, dialect: Dialect): boolean {
  const phi = node.next.first;
  if (phi?.op !== Op.phi || phi.next?.op === Op.phi || phi.type.columns > 1 || node.prev.jump !== null) return false;
  let room = dialect.minify ? LARGEST_ARMS.minified : LARGEST_ARMS.readable;
  for (const arm of node.lists) {
    if (!arm.isOneBlock || arm.last.jump !== null) return false;
    for (let instr = arm.first.first; instr !== null; instr = instr.next) {
      if (--room < 0 || !fitsInArm(instr, dialect)) return false;
    }
  }
  return (
    dialect.features.conditional ||
    isLogical(node.condition, phi.labelled(node.thenList)!, phi.labelled(node.elseList)!)
  );
}

function fitsInArm(instr: Instr, dialect: Dialect): boolean {
  if (instr.firstUse === null || effectOf(instr) & Effect.Changes || dialect.needsName(instr)) return false;
  if (instr.op === Op.load_deref && instr.src(0).op === Op.deref_var) return true;
  return instr.hasOneUse && (dialect.minify || instr.name === '');
}

function foldIntoSelect(node: If, { guarded, effects }: Conditionals): void {
  const { prev, next, condition } = node;
  const select = next.first!;
  let effect = Effect.None;
  const hoist = (arm: CfList): Instr => {
    for (let instr = arm.first.first; instr !== null; instr = arm.first.first) {
      effect |= effectOf(instr);
      guarded.add(instr);
      arm.first.detach(instr);
      prev.insert(instr, null);
    }
    return select.labelled(arm)!;
  };
  const whenTrue = hoist(node.thenList);
  const whenFalse = hoist(node.elseList);
  // The phi itself becomes the select, so that what a dialect knows about it still holds.
  select.clearSources();
  select.op = Op.bcsel;
  select.addSource(condition, broadcast(0, select.type.components)).addSource(whenTrue).addSource(whenFalse);
  next.detach(select);
  prev.insert(select, null);
  effects.set(select, effect);
  deleteConstruct(node);
}

function splitPartialStore(store: Instr): void {
  const mask = store.imm;
  if ((mask & (mask - 1)) === 0 || mask === fullMask(store.src(1).type.components)) return;
  const b = new Builder(store.block!.list.fn).replacing(store);
  const [place, value] = [store.src(0), store.src(1)];
  if (place.mode === 'function_temp' || place.mode === 'shader_temp' || place.mode === 'shader_out') {
    // No other invocation sees this memory, so the channels that stay can be written back.
    const swizzle = swizzleOfMask(mask);
    b.store(place, b.insert(b.load(place), swizzle, b.swizzle(value, swizzle)));
  } else for (let bit = 1; bit <= mask; bit <<= 1) if (mask & bit) b.store(place, value, bit).data = store.data;
  store.remove();
}

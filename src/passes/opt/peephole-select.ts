/**
 * Turns a small if into selects, where running both arms is cheap and can do no harm.
 *
 *     if %c { %1 = fneg %x }          %1 = fneg %x
 *     %2 = phi %1, %x           →     %2 = bcsel %c, %1, %x
 */
import { isReadOnly } from '../../analysis/alias.ts';
import type { Builder } from '../../ir/builder.ts';
import type { CfList, If } from '../../ir/control-flow.ts';
import type { Cursor } from '../../ir/cursor.ts';
import { deleteConstruct } from '../../ir/edit.ts';
import type { Deref, Instr } from '../../ir/instr.ts';
import { Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';

/** An if costs about this many instructions itself, and more where invocations disagree. */
export const DEFAULT_SELECT_LIMIT = 8;
/** With the Flatten hint. */
const HINTED_LIMIT = 256;

const DIVISIONS = new Set([Op.idiv, Op.udiv, Op.irem, Op.imod, Op.umod]);

/** Whether the memory surely exists: a constant path into a variable that is not one of an array of bindings. */
function isInBounds(deref: Deref): boolean {
  if (deref.op === Op.deref_var) return true;
  const parent = deref.src(0);
  if (deref.op === Op.deref_member) return isInBounds(parent);
  const isBinding = parent.op === Op.deref_var && (parent.mode === 'ubo' || parent.mode === 'ssbo');
  if (deref.op !== Op.deref_array || isBinding || !deref.src(1).isConstant) return false;
  return (parent.type.kind !== 'array' || deref.src(1).uintAt() < parent.type.length) && isInBounds(parent);
}

/** Whether an instruction may run where the source would have skipped it. */
export function canSpeculate(instr: Instr): boolean {
  const { op } = instr;
  if (op.kind === 'deref') return op !== Op.deref_cast && isInBounds(instr);
  if (op === Op.load_deref) return isReadOnly(instr.src(0)) && isInBounds(instr.src(0));
  if (op.kind !== 'alu') return op.kind === 'intrinsic' && op.traits === Trait.Pure && instr.arity === 0;
  if (!DIVISIONS.has(op)) return true;
  const divisor = instr.src(1);
  return divisor.isConstant && divisor.constant.every((_, i) => divisor.intAt(i) !== 0 && divisor.intAt(i) !== -1);
}

function costOf({ first, last }: CfList, limit: number): number {
  if (first !== last) return Infinity;
  let cost = 0;
  for (let instr = first.first; instr !== null && cost <= limit; instr = instr.next) {
    const { op } = instr;
    if (!canSpeculate(instr)) return Infinity;
    if (op.kind === 'deref' || op === Op.mov || op === Op.vec || instr.firstUse === null) continue;
    cost += op.resultType === null ? 1 : 4;
  }
  return cost;
}

/** Whether an if assigns to the source's variables, which selects would turn into temporaries. */
export function assignsVariables({ lists, next, hints }: If): boolean {
  if (hints?.Flatten || next.first?.op !== Op.phi) return false;
  const hasName = ({ first }: CfList): boolean => first.instructions().some(({ name }) => name !== '');
  return next.first.next?.op === Op.phi || lists.some(hasName);
}

/** Returns the gap before the code of the arms, or null if the if stays. */
export function flattenIf(b: Builder, node: If, defaultLimit: number): Cursor | null {
  const { thenList, elseList, hints, prev: head } = node;
  const limit = hints?.Flatten ? HINTED_LIMIT : defaultLimit;
  if (hints?.DontFlatten || head.jump !== null || costOf(thenList, limit) + costOf(elseList, limit) > limit) {
    return null;
  }
  const phis = node.next.phis();
  if (phis.some(({ type }) => type.columns > 1 || type.kind === 'pointer')) return null;
  const lastKept = head.last;
  for (const { first: arm } of node.lists) {
    for (let instr = arm.first; instr !== null; instr = arm.first) {
      arm.detach(instr);
      head.insert(instr, null);
      // It is no longer where a walk saw it.
      instr.mark = 0;
    }
  }
  for (const phi of phis) {
    b.replacing(phi).moveTo(head, null);
    phi.replaceWith(b.emit(Op.bcsel, phi.type, node.condition, phi.labelled(thenList)!, phi.labelled(elseList)!));
  }
  deleteConstruct(node);
  return { block: head, next: lastKept === null ? head.first : lastKept.next };
}

/**
 * Removes the continue lists of loops. One that only the end of the body leads to is put there. Any other moves to
 * the top of the loop, where it is skipped the first time.
 *
 *     loop {                       loop {
 *       body                         %again = phi false, true
 *     } continuing {       →         if %again { step }
 *       step                         body
 *     }                            }
 */
import { Builder } from '../../ir/builder.ts';
import {
  type Block,
  type CfList,
  type Construct,
  collectJumps,
  type Edge,
  type If,
  incomingEdges,
  type Loop,
} from '../../ir/control-flow.ts';
import { beforeConstruct, beforeJump, endOfList, startOf } from '../../ir/cursor.ts';
import { extractList, reinsert } from '../../ir/edit.ts';
import { Flag, type Instr } from '../../ir/instr.ts';
import type { Func, Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { BOOL } from '../../ir/types.ts';
import { constructsOf } from '../../ir/walk.ts';
import { promoteLocals } from '../opt/vars-to-ssa.ts';
import { eachFunction } from '../pass.ts';
import { repairFunction } from '../repair-ssa.ts';

/** The break or continue that is all of a list, if there is one. */
export function loneJump({ first, last }: CfList): Instr | null {
  const op = first === last ? first.first?.op : undefined;
  return op === Op.jump_break || op === Op.jump_continue ? first.first : null;
}

/** The `if (c) break` that ends a continue list, if there is one. */
export function finalBreak({ last }: CfList): If | null {
  const node = last.prev;
  if (last.first !== null || node === null || node.kind !== 'if') return null;
  const exit = node.lists.findIndex((list) => loneJump(list) !== null);
  return exit >= 0 && node.lists[1 - exit].isEmpty ? node : null;
}

/** Whether the code after a construct, or the construct itself, is cut off by jumps. */
const isDeadEnd = ({ prev, next }: Construct): boolean => prev.jump !== null || incomingEdges(next).length === 0;

/** Whether SPIR-V can say the continue list: every block of it leads to its end, and it breaks only there. */
export function hasPlainContinueList({ continueList }: Loop): boolean {
  if (continueList === null) return true;
  if (!continueList.isOneBlock && constructsOf(continueList).some(isDeadEnd)) return false;
  const breaks: Edge[] = [];
  collectJumps(continueList, Op.jump_break, breaks);
  return breaks.length === (finalBreak(continueList) === null ? 0 : 1);
}

/** Replaces a block's phis by variables that its predecessors store. */
export function phisToVariables(b: Builder, block: Block): Variable[] {
  return block.phis().map((phi) => {
    const variable = b.fn.addLocal(phi.name, phi.type, phi.has(Flag.Relaxed) ? { precision: 'mediump' } : {});
    for (const use of phi.sources()) b.at(beforeJump(use.block)).store(variable, use.def);
    phi.replaceWith(b.at(startOf(block)).load(variable));
    return variable;
  });
}

/** Puts the continue list at the end of the body, if nothing else leads to it. */
export function mergeContinueList(loop: Loop): boolean {
  const list = loop.continueList!;
  const continues: Edge[] = [];
  collectJumps(loop.body, Op.jump_continue, continues);
  if (continues.length > 0 || loop.body.last.jump !== null) return false;
  for (const phi of list.first.phis()) phi.replaceWith(phi.src(0));
  const piece = extractList(list);
  loop.lists.pop();
  for (const phi of loop.header.phis()) phi.use(phi.indexOfLabel(list)).label = loop.body;
  reinsert(piece, endOfList(loop.body));
  loop.body.fn.invalidate();
  return true;
}

/** Returns the variables that now stand for phis. Until SSA is repaired, the list reads values that do not dominate it. */
function moveToTop(loop: Loop): Variable[] {
  const list = loop.continueList!;
  const { fn } = list;
  const b = new Builder(fn);
  const variables = [...phisToVariables(b, list.first), ...phisToVariables(b, loop.header)];
  const again = fn.addLocal('again', BOOL);
  const piece = extractList(list);
  loop.lists.pop();
  b.at(beforeConstruct(loop));
  if (!b.hasJumped) b.store(again, b.bool(false));
  b.at(startOf(loop.header));
  b.if(b.load(again), () => reinsert(piece, b.cursor));
  b.store(again, b.bool(true));
  return [...variables, again];
}

export function lowerContinueLists(fn: Func, loops: readonly Loop[]): boolean {
  if (loops.length === 0) return false;
  const variables = loops.flatMap((loop) => (mergeContinueList(loop) ? [] : moveToTop(loop)));
  if (variables.length > 0) {
    repairFunction(fn);
    promoteLocals(fn, variables);
  }
  return true;
}

export function lowerContinue(module: Module, { filter }: { filter?: (loop: Loop) => boolean } = {}): boolean {
  const isChosen = (node: Construct): node is Loop =>
    node.kind === 'loop' && node.continueList !== null && (filter?.(node) ?? true);
  return eachFunction(module, (fn) => lowerContinueLists(fn, constructsOf(fn.body).filter(isChosen)));
}

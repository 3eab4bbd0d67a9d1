/**
 * Unrolls loops whose number of iterations is known.
 *
 *     loop { if (i >= 2) break; body(i) }     →     body(0); body(1)
 *
 * The copies stay inside the loop, which now never repeats, so that its other breaks keep their target. `dead_cf`
 * then takes the loop away.
 */
import { inductionValues, type TripCount, tripCount } from '../../analysis/loops.ts';
import { Builder } from '../../ir/builder.ts';
import { Cloner } from '../../ir/clone.ts';
import { isInside, type Loop } from '../../ir/control-flow.ts';
import { after, afterConstruct } from '../../ir/cursor.ts';
import { deletePiece, extractList } from '../../ir/edit.ts';
import type { Instr, Use, Value } from '../../ir/instr.ts';
import type { Func, Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { constructsOf, forEachInstr } from '../../ir/walk.ts';
import { mergeContinueList, phisToVariables } from '../lower/continue.ts';
import { eachFunction } from '../pass.ts';
import { rebuildDeref } from '../repair-ssa.ts';
import { canNestJumps, jumpsOf, nestJumps } from './nest-jumps.ts';
import { promoteLocals } from './vars-to-ssa.ts';

export interface UnrollOptions {
  /** Unrolls every loop of up to this many iterations. By default only those that get smaller, or that ask for it. */
  maxIterations?: number;
  /** The instructions that a loop may come to because of `maxIterations`. */
  maxUnrolledSize?: number;
  /** Whether the Unroll hint is obeyed. True by default. */
  followsHints?: boolean;
}

const HINTED_ITERATIONS = 256;
/** No loop with more iterations gets smaller, unless nearly all of it folds away. */
const SHRINKING_ITERATIONS = 8;
/** The instructions that one unrolled loop may come to. */
const MAX_UNROLLED_SIZE = 20_000;
/** The merge, the branches and the break of a loop. */
const LOOP_OVERHEAD = 5;
const CONSTRUCT_OVERHEAD = 3;

/** The instructions of a loop, and those of them that each copy would keep. */
function measure(loop: Loop, known: Set<Value>): { size: number; kept: number } {
  let size = LOOP_OVERHEAD;
  let kept = 0;
  for (const list of loop.lists) {
    for (const node of constructsOf(list)) {
      if (node.kind !== 'loop' && known.has(node.condition)) continue;
      size += CONSTRUCT_OVERHEAD;
      kept += CONSTRUCT_OVERHEAD;
    }
    forEachInstr(list, (instr) => {
      if (instr.op === Op.mov || instr.op.kind === 'jump') return;
      size++;
      if (!known.has(instr) && !(instr.op === Op.phi && instr.block === loop.header)) kept++;
    });
  }
  return { size, kept };
}

function plan(loop: Loop, options: UnrollOptions): TripCount | null {
  const { maxIterations = 0, maxUnrolledSize = MAX_UNROLLED_SIZE, followsHints = true } = options;
  if (loop.hints?.DontUnroll || loop.prev.jump !== null) return null;
  const known = inductionValues(loop);
  if (known.size === 0) return null;
  const { size, kept } = measure(loop, known);
  const shrinking = Math.min(SHRINKING_ITERATIONS, Math.floor(size / Math.max(kept, 1)));
  const allowed = Math.min(maxIterations, Math.floor(maxUnrolledSize / size));
  const wanted = Math.max(allowed, followsHints && loop.hints?.Unroll ? HINTED_ITERATIONS : shrinking);
  const count = tripCount(loop, known, Math.min(wanted, Math.floor(MAX_UNROLLED_SIZE / size)));
  return count !== null && canNestJumps(loop.body, Op.jump_continue) ? count : null;
}

/** Sends the values that are used after the loop through variables, which every copy stores. */
function escapeThroughVariables(b: Builder, loop: Loop): Variable[] {
  const outsideUses = (value: Instr): Use[] => value.uses().filter((use) => !isInside(use.block, loop));
  const variables: Variable[] = [];
  forEachInstr(loop.body, (deref) => {
    if (deref.op.kind !== 'deref') return;
    for (const use of outsideUses(deref)) use.set(rebuildDeref(b.replacing(use.user), deref));
  });
  forEachInstr(loop.body, (value) => {
    const uses = outsideUses(value);
    if (uses.length === 0) return;
    const variable = b.fn.addLocal(value.name, value.type);
    b.at(after(value)).store(variable, value);
    const loaded = b.at(afterConstruct(loop)).load(variable);
    for (const use of uses) use.set(loaded);
    variables.push(variable);
  });
  return variables;
}

function removeContinues(b: Builder, { body, continueList }: Loop): void {
  const phis = (continueList ?? body).first.phis();
  const results = nestJumps(b, body, Op.jump_continue, phis);
  if (body.last.jump === null) for (const [i, phi] of phis.entries()) phi.setLabelled(body, results[i]);
}

function unroll(b: Builder, loop: Loop, { trips, exit, arm }: TripCount): Variable[] {
  const { body } = loop;
  // First, since it has been planned for the body as it is, without the stores that phis become.
  if (jumpsOf(body, Op.jump_continue).length > 0) removeContinues(b, loop);
  const carried = loop.lists.toReversed().flatMap(({ first }) => phisToVariables(b, first));
  if (loop.continueList !== null && !mergeContinueList(loop)) return carried;
  const variables = [...carried, ...phisToVariables(b, loop.next), ...escapeThroughVariables(b, loop)];
  const iteration = extractList(body);
  b.enter(body);
  for (let i = 0; i <= trips && !b.hasJumped; i++) {
    exit.condition = b.bool((i === trips) === (arm === 0));
    new Cloner(b.module).list(iteration, b);
  }
  if (!b.hasJumped) b.break();
  deletePiece(iteration);
  return variables;
}

/** Unrolls the innermost loops that qualify. Those around them can be judged only once these are simplified. */
export function unrollLoops(fn: Func, options: UnrollOptions = {}): boolean {
  const b = new Builder(fn);
  const variables: Variable[] = [];
  const changed = new Set<unknown>();
  for (const loop of constructsOf(fn.body)) {
    const count = loop.kind === 'loop' && !changed.has(loop) ? plan(loop, options) : null;
    if (count !== null) variables.push(...unroll(b, loop as Loop, count));
    if (count !== null || changed.has(loop)) changed.add(loop.list.parent);
  }
  promoteLocals(fn, variables);
  return changed.size > 0;
}

export function loopUnroll(module: Module, options?: UnrollOptions): boolean {
  return eachFunction(module, (fn) => unrollLoops(fn, options));
}

/**
 * The rules of GLSL ES 1.00, which WebGL 1 enforces: a loop is a `for` that counts from a constant to a constant in
 * constant steps, and most indices may be made only of constants and such counters.
 */
import { Builder } from '../../../ir/builder.ts';
import { isInside, type Loop } from '../../../ir/control-flow.ts';
import type { Deref, Instr, Value } from '../../../ir/instr.ts';
import type { Func } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { BOOL, childCount, I32, withoutArrays } from '../../../ir/types.ts';
import { constructsOf, forEachInstr } from '../../../ir/walk.ts';
import { expandComposite } from '../../../passes/lower/composites.ts';
import { stepsOf } from '../../../passes/lower/derefs.ts';
import { replaceByLadder } from '../../../passes/lower/indirect-derefs.ts';
import {
  assignment,
  branch,
  type Declaration,
  type Repetition,
  type Statement,
  simple,
} from '../../source/rebuild/statements.ts';
import { type Expr, Precedence, type Syntax } from '../../source/rebuild/syntax.ts';
import type { Target } from './target.ts';

/** The most operations that an index is written out with at each use. */
const LARGEST_INDEX = 12;

const isFixed = (value: Value): boolean => value.floats && value.op !== Op.param;

export class Counters {
  readonly counters = new Set<Value>();
  /** What is made of counters and constants alone. It may not pass through a variable. */
  readonly formulas = new Set<Value>();

  /** Finds the counters of a function, and makes a ladder of ifs of each access whose index breaks the rules. */
  prepare(fn: Func, target: Target): void {
    for (const loop of constructsOf(fn.body)) if (loop.kind === 'loop') this.findCounter(loop);
    const b = new Builder(fn);
    const isForbidden = (step: Deref): boolean => {
      if (step.op !== Op.deref_array || this.claim(step.src(1))) return false;
      const isFree = target.stage === 'vertex' && step.mode === 'uniform' && withoutArrays(step.type).kind !== 'image';
      return !isFree && childCount(step.src(0).type) > 0;
    };
    forEachInstr(fn.body, (instr) => {
      const { op } = instr;
      if (op === Op.vector_extract && !this.claim(instr.src(1))) {
        instr.replaceWith(expandComposite(b.replacing(instr), instr));
      }
      const isAccess =
        op.kind !== 'deref' &&
        instr.sources().some(({ def }) => def.op.kind === 'deref' && stepsOf(def).some(isForbidden));
      if (isAccess) replaceByLadder(b.replacing(instr), instr, isForbidden);
    });
  }

  private findCounter(loop: Loop): void {
    const { header } = loop;
    if (header.next?.kind !== 'if') return;
    let test = header.next.condition;
    while (test.op === Op.inot) test = test.src(0);
    if (test.op.kind !== 'alu' || test.op.output.base !== 'bool' || test.arity !== 2) return;
    const [counter, limit] = isFixed(test.src(0)) ? [test.src(1), test.src(0)] : [test.src(0), test.src(1)];
    if (counter.op !== Op.phi || counter.block !== header || counter.arity !== 2 || !isFixed(limit)) return;
    const start = counter.labelled(loop)!;
    const step = counter.src(1 - counter.indexOfLabel(loop));
    const adds = step.op === Op.iadd || step.op === Op.fadd || step.op === Op.isub || step.op === Op.fsub;
    if (!adds || !isFixed(start) || counter.type.components > 1) return;
    if (!step.sources().every(({ def }) => def === counter || isFixed(def))) return;
    if (!counter.uses().every(({ block }) => isInside(block, loop))) return;
    this.counters.add(counter);
    this.formulas.add(step).add(test);
  }

  /** Whether a value is a lawful index. If so, all of it is marked to be written out. */
  private claim(value: Value): boolean {
    const parts: Instr[] = [];
    const visit = (part: Value): boolean => {
      if (isFixed(part) || this.counters.has(part)) return true;
      if (part.op.kind !== 'alu' || parts.push(part) > LARGEST_INDEX) return false;
      return part.sources().every(({ def }) => visit(def));
    };
    if (!visit(value)) return false;
    for (const part of parts) this.formulas.add(part);
    return true;
  }
}

export function isCounted({ kind, start, condition, step }: Repetition, { counters }: Counters): boolean {
  if (kind !== 'for' || start?.kind !== 'declare' || !counters.has(start.local.values[0])) return false;
  const counter = start.local.expr;
  const [advance] = step;
  const compares = condition?.precedence === Precedence.Relation || condition?.precedence === Precedence.Equality;
  return (
    compares &&
    condition.left === counter &&
    step.length === 1 &&
    advance.kind === 'assign' &&
    advance.target === counter
  );
}

/**
 * Says any other loop with a counter that never advances, and tests and steps inside the body:
 *
 *     for (int turn = 0; turn < 1; turn += 0) { if (!condition) break; … }
 */
export function recount(
  loop: Repetition,
  syntax: Syntax,
  declare: (name: string, value: Expr) => Declaration,
): Statement[] {
  const { kind, start, condition, step, body, span } = loop;
  const exit: Statement[] = condition === null ? [] : [branch(syntax.not(condition), [simple('break', 'break', span)])];
  const between = kind === 'do' ? exit : step;
  const before: Statement[] = start === null ? [] : [start];
  const opening: Statement[] = [];
  if (between.length > 0 && loop.isContinued) {
    const started = declare('started', syntax.literal('false', BOOL));
    before.push(started);
    opening.push(branch(started.local.expr!, between), assignment(started.local.expr!, syntax.literal('true', BOOL)));
  }
  const zero = syntax.literal('0', I32);
  const turn = declare('turn', zero);
  const counter = turn.local.expr!;
  const counted: Repetition = {
    ...loop,
    kind: 'for',
    start: turn,
    condition: syntax.binary('<', counter, syntax.literal('1', I32), BOOL),
    step: [assignment(counter, syntax.binary('+', counter, zero, I32))],
    body: [...opening, ...(kind === 'do' ? [] : exit), ...body, ...(loop.isContinued ? [] : between)],
  };
  return [...before, counted];
}

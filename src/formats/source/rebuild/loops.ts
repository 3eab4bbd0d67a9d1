/** Turns a loop's body and continue list into the `for`, `while`, `do` or `loop` that says it best. */
import { BOOL } from '../../../ir/types.ts';
import type { Dialect } from './dialect.ts';
import {
  assignment,
  type Branch,
  branch,
  breaksOut,
  fallsThrough,
  type Repetition,
  type Statement,
} from './statements.ts';
import type { Expr } from './syntax.ts';

export interface LoopParts {
  /** The statements so far of the scope that the loop stands in.  */
  before: Statement[];
  body: Statement[];
  /** What a `continue` goes to. Null if there is no `continue`: the continue list is then the end of `body`. */
  continuing: Statement[] | null;
  /** Variables that were declared before this position can be seen from the loop's head. */
  start: number;
  /** Whether nothing after the loop mentions a declaration's variable. */
  endsWithLoop(declaration: Statement): boolean;
  /** Declares a boolean at the end of `before`. */
  declareFlag(name: string, value: Expr): Expr;
}

function isBreakTest(statement: Statement | undefined): statement is Branch {
  if (statement?.kind !== 'if' || statement.whenFalse.length > 0) return false;
  return statement.whenTrue.length === 1 && statement.whenTrue[0].kind === 'break';
}

function mentions(expr: Expr, variable: Expr): boolean {
  if (expr.text === variable.text) return true;
  return (
    (expr.left !== null && mentions(expr.left, variable)) || (expr.right !== null && mentions(expr.right, variable))
  );
}

export function shapeLoop(parts: LoopParts, dialect: Dialect): Repetition {
  const { body, continuing, start } = parts;
  const { features } = dialect;
  const loop: Repetition = {
    kind: 'for',
    span: 0,
    newest: 0,
    start: null,
    condition: null,
    step: [],
    body,
    isContinued: continuing !== null,
  };
  const takeTest = (test: Branch): void => {
    loop.condition = dialect.not(test.condition);
    loop.span = test.span;
  };
  if (body.at(-1)?.kind === 'continue') body.pop();
  const step = continuing ?? [];
  const stepFits = step.every(({ kind }) => kind === 'assign' || kind === 'call');

  if (stepFits && (step.length <= 1 || features.commas)) {
    loop.step = step;
    // Tint proves more of a `loop` that never repeats than of such a `while`.
    const staysLoop = features.provesUniformity && continuing === null && !fallsThrough(body);
    if (isBreakTest(body[0]) && !staysLoop) takeTest(body.shift() as Branch);
    const last = body.at(-1);
    if (continuing === null && last !== undefined && last.newest < start) {
      if (loop.condition === null && isBreakTest(last) && !features.continuing) {
        takeTest(body.pop() as Branch);
        loop.kind = 'do';
      } else if (last.kind === 'assign' && isCounter(last.target, loop, parts)) step.push(body.pop()!);
    }
    takeStart(loop, parts);
  } else if (!features.continuing && step.length === 1 && isBreakTest(step[0])) {
    loop.kind = 'do';
    takeTest(step[0]);
  } else if (features.continuing && !breaksOut(isBreakTest(step.at(-1)) ? step.slice(0, -1) : step)) {
    loop.kind = 'loop';
    if (isBreakTest(step.at(-1))) takeTest(step.pop() as Branch);
    loop.step = step;
  } else {
    // The language has no place for this continue list, so it opens every turn but the first.
    const started = parts.declareFlag('started', dialect.literal('false', BOOL));
    body.unshift(branch(started, step), assignment(started, dialect.literal('true', BOOL)));
  }

  return loop;
}

function isCounter(variable: Expr, { condition }: Repetition, parts: LoopParts): boolean {
  if (condition !== null && mentions(condition, variable)) return startIndex(variable, parts.before) >= 0;
  const last = parts.before.at(-1);
  return (
    last?.kind === 'declare' &&
    last.local.expr === variable &&
    variable.type.base !== 'float' &&
    parts.endsWithLoop(last)
  );
}

/** The statement that sets a variable, if it can move to the end of the list past those after it. Else -1. */
function startIndex(variable: Expr, statements: readonly Statement[]): number {
  const assigned: string[] = [];
  for (let i = statements.length - 1; i >= 0; i--) {
    const statement = statements[i];
    if (statement.kind !== 'declare' && statement.kind !== 'assign') break;
    const target = statement.kind === 'declare' ? statement.local.expr : statement.target;
    if (target === variable) {
      const start = statement.value;
      // Any name or call in the start might read what was assigned after it.
      const isDisturbed = (name: string): boolean => start!.text.includes(name) || /\w\(/.test(start!.text);
      return start === null || (!start.isLiteral && assigned.some(isDisturbed)) ? -1 : i;
    }
    // Any value but a literal, and any index, might read the counter.
    if ((statement.value !== null && !statement.value.isLiteral) || target!.container !== null) break;
    if (statement.kind === 'assign') assigned.push(target!.text);
  }
  return -1;
}

function takeStart(loop: Repetition, parts: LoopParts): void {
  const counter = loop.step.findLast((statement) => statement.kind === 'assign');
  const index = counter === undefined ? -1 : startIndex(counter.target, parts.before);
  if (index < 0) return;
  const start = parts.before[index];
  if (start.kind === 'assign' || (start.kind === 'declare' && parts.endsWithLoop(start))) {
    parts.before.splice(index, 1);
    loop.start = start;
  }
}

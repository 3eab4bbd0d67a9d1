/** The statements that a function is rebuilt into, before they are printed. */
import type { Span } from '../../../ir/diagnostics.ts';
import type { Local } from './outline.ts';
import type { Expr } from './syntax.ts';

interface Common {
  span: Span;
  /** The position of the latest declaration among the variables that it mentions. */
  newest: number;
}

export interface Declaration extends Common {
  kind: 'declare';
  local: Local;
  value: Expr | null;
}

export interface Assignment extends Common {
  kind: 'assign';
  target: Expr;
  value: Expr;
  /** How many stores it stands for. */
  stores: number;
}

/** A call, or a jump with its keyword. */
export interface Simple extends Common {
  kind: 'call' | 'break' | 'continue' | 'exit';
  text: string;
}

export interface Branch extends Common {
  kind: 'if';
  condition: Expr;
  whenTrue: Statement[];
  whenFalse: Statement[];
}

export interface Selection extends Common {
  kind: 'switch';
  selector: Expr;
  /** A label is null for `default`. */
  cases: { labels: (Expr | null)[]; body: Statement[] }[];
}

/** `for` and `while` test before the body; `do` and `loop` go on to `step` and then test. */
export interface Repetition extends Common {
  kind: 'for' | 'do' | 'loop';
  start: Declaration | Assignment | null;
  condition: Expr | null;
  step: Statement[];
  body: Statement[];
  /** Whether the body holds a `continue`. */
  isContinued: boolean;
}

export interface Braces extends Common {
  kind: 'braces';
  body: Statement[];
}

export type Statement = Declaration | Assignment | Simple | Branch | Selection | Repetition | Braces;

/** Whether a `break` among the statements leaves what stands around them. */
export function breaksOut(statements: readonly Statement[]): boolean {
  for (let rest = statements; rest.length > 0; ) {
    const current = rest;
    rest = [];
    for (const statement of current) {
      if (statement.kind === 'break' || (statement.kind === 'braces' && breaksOut(statement.body))) return true;
      if (statement.kind !== 'if') continue;
      if (breaksOut(statement.whenTrue)) return true;
      if (statement === current.at(-1)) rest = statement.whenFalse;
      else if (breaksOut(statement.whenFalse)) return true;
    }
  }
  return false;
}

/**
 * Whether control can run off the end of the statements, by the plain rules that compilers apply. Firefox's
 * takes it that any loop can end.
 */
export function fallsThrough(statements: readonly Statement[]): boolean {
  let last = statements.at(-1);
  for (; last?.kind === 'if'; last = last.whenFalse.at(-1)) if (fallsThrough(last.whenTrue)) return true;
  switch (last?.kind) {
    case 'break':
    case 'continue':
    case 'exit':
      return false;
    case 'braces':
      return fallsThrough(last.body);
    case 'switch':
      return last.cases.some(({ body }) => fallsThrough(body) || breaksOut(body));
    default:
      return true;
  }
}

export function declaration(local: Local, value: Expr | null): Declaration {
  return { kind: 'declare', span: 0, newest: 0, local, value };
}

export function assignment(target: Expr, value: Expr): Assignment {
  return { kind: 'assign', span: 0, newest: 0, target, value, stores: 1 };
}

export function branch(condition: Expr, whenTrue: Statement[]): Branch {
  return { kind: 'if', span: 0, newest: 0, condition, whenTrue, whenFalse: [] };
}

export function simple(kind: Simple['kind'], text: string, span: Span = 0): Simple {
  return { kind, span, newest: 0, text };
}

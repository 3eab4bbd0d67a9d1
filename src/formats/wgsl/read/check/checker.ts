/** The state that all parts of the checker share, and the small judgements that they all make. */
import type { Stage } from '../../../../ir/attributes.ts';
import type { Span } from '../../../../ir/diagnostics.ts';
import type { Note, Reporter } from '../../../source/reporter.ts';
import { didYouMean } from '../../../source/suggest.ts';
import { type Constant, type Conversions, convertConstant, EvaluationError, zeroOf } from '../constants.ts';
import { type Declaration, Expr, type Expression, Phase } from '../syntax/tree.ts';
import { concrete, converts, type WgslType } from '../types.ts';

export const enum Severity {
  Off,
  Info,
  Warning,
  Error,
}

/** The severity in force for each diagnostic that can be filtered. */
export interface Filters {
  readonly derivative: Severity;
  readonly subgroup: Severity;
}

/** How a function touches memory, as a mask. */
export const enum Touch {
  Mention = 0,
  Read = 1,
  Write = 2,
}

/** What a function does, with all that it calls. */
export class FunctionFacts {
  /** Module-scope variables and its own pointer parameters. */
  readonly touches = new Map<Declaration, Touch>();
  /** Only those that it calls itself. */
  readonly callees = new Set<Declaration>();
  /** For each stage that it cannot be used in, the first reason. */
  barred: Map<Stage, Note> | null = null;
  /** It calls a built-in function that needs uniform control flow. */
  isCollective = false;
  /** It makes such a call where only the uniformity analysis can tell whether that is allowed. */
  needsAnalysis = false;

  touch(root: Declaration, touch: Touch): void {
    this.touches.set(root, (this.touches.get(root) ?? Touch.Mention) | touch);
  }

  bar(stage: Stage, reason: Note): void {
    this.barred ??= new Map();
    if (!this.barred.has(stage)) this.barred.set(stage, reason);
  }
}

/** The part of a loop in which a `continue` skips declarations that the continuing block may not use. */
export interface SkippedRange {
  readonly from: Span;
  readonly to: Span;
}

export const WGSL_STAGES: readonly Stage[] = ['vertex', 'fragment', 'compute'];

export class Checker {
  readonly conversions: Conversions = new Map();
  readonly extensions = new Set<string>();
  readonly overrideIds = new Map<number, Declaration>();
  entryCount = 0;
  filters: Filters = { derivative: Severity.Error, subgroup: Severity.Error };
  /** Those of the function that is being checked; null at module scope. */
  facts: FunctionFacts | null = null;
  /** Whether some invocations that entered the function may not get here. */
  isConditional = false;
  /** Inside the right side of a `&&` or `||` that its constant left side decides. */
  isUnevaluated = false;
  readonly skipped: SkippedRange[] = [];
  /** The names declared so far in this function, for suggestions. */
  locals: Declaration[] = [];

  constructor(
    readonly reporter: Reporter,
    readonly globals: readonly Declaration[],
  ) {}

  fail(at: { readonly span: Span }, message: string, notes?: readonly Note[]): never {
    return this.reporter.fail(at.span, message, notes);
  }

  requireExtension(at: { readonly span: Span }, extension: string, what: string): void {
    if (!this.extensions.has(extension)) this.fail(at, `${what} needs 'enable ${extension};'`);
  }

  /** Fails on a name that means nothing, and suggests one of the declared names or of `predeclared`. */
  unknown(node: Expression, what: string, predeclared: Iterable<string> = []): never {
    const declared = [...this.locals, ...this.globals].map(({ name }) => name);
    const { text } = node.word;
    return this.fail(node, `unknown ${what} '${text}'${didYouMean(text, [...declared, ...predeclared])}`);
  }

  /** What a name was declared as, or null if it can only be predeclared. */
  lookUp(node: Expression): Declaration | null {
    const declaration = node.declaration ?? node.word.global;
    if (declaration === null) return null;
    // Its own error is reported already.
    if (declaration.type === null) this.reporter.abandon();
    node.declaration = declaration;
    return declaration;
  }

  touch(root: Declaration, touch: Touch): void {
    if (root.isGlobal || root.kind === 'parameter') this.facts?.touch(root, touch);
  }

  restrictStages(at: { readonly span: Span }, what: string, allowed: readonly Stage[]): void {
    for (const stage of WGSL_STAGES) {
      if (!allowed.includes(stage)) this.facts?.bar(stage, { span: at.span, message: what });
    }
  }

  /** Makes `node` the constant that `compute` yields. */
  fold(node: Expression, type: WgslType, compute: () => Constant): void {
    try {
      node.constant = compute();
    } catch (error) {
      node.constant = this.failedEvaluation(node, type, error);
    }
    node.type = type;
    node.phase = Phase.Constant;
  }

  /** Converts a value to a type that it is known to convert to. Only constants are abstract, so no node is needed. */
  coerce(node: Expression, type: WgslType): void {
    if (node.type === type || !node.type.isAbstract) return;
    try {
      node.constant = convertConstant(node.constant!, node.type, type, this.conversions);
    } catch (error) {
      node.constant = this.failedEvaluation(node, type, error);
    }
    node.type = type;
  }

  /** @param role What the value is for, as in "`role` must be f32". */
  convert(node: Expression, type: WgslType, role: string): void {
    if (node.type === type) return;
    if (!converts(node.type, type)) this.fail(startOf(node), `${role} must be ${type.name}, but is ${node.type.name}`);
    this.coerce(node, type);
  }

  makeConcrete(node: Expression): WgslType {
    this.coerce(node, concrete(node.type));
    return node.type;
  }

  requirePhase(node: Expression, phase: Phase, role: string): void {
    if (node.phase <= phase) return;
    const wanted = phase === Phase.Constant ? 'a constant expression' : 'a constant or override expression';
    this.fail(startOf(node), `${role} must be ${wanted}`);
  }

  private failedEvaluation(node: Expression, type: WgslType, error: unknown): Constant {
    if (!(error instanceof EvaluationError)) throw error;
    return this.isUnevaluated ? zeroOf(type) : this.fail(node, error.message);
  }
}

/** The part of an expression that stands first in the source. */
export function startOf(node: Expression): Expression {
  let first = node;
  while (first.kind >= Expr.Binary) first = first.left;
  return first;
}

export function latestPhase(nodes: readonly Expression[]): Phase {
  let phase = Phase.Constant;
  for (const node of nodes) if (node.phase > phase) phase = node.phase;
  return phase;
}

export function describeArguments({ args }: Expression): string {
  return `(${args.map(({ type }) => type.name).join(', ')})`;
}

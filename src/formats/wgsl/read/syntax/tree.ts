/**
 * The syntax tree. Expressions, statements and declarations have one class each, so that every access is
 * monomorphic. The parser links local names to their declarations; the checker fills in the rest.
 */
import type { Qualifiers, Stage } from '../../../../ir/attributes.ts';
import type { Span } from '../../../../ir/diagnostics.ts';
import type { Instr } from '../../../../ir/instr.ts';
import type { Builtin } from '../builtins/builtin.ts';
import type { FunctionFacts } from '../check/checker.ts';
import type { Constant } from '../constants.ts';
import type { AccessMode, AddressSpace, WgslType } from '../types.ts';
import type { Word } from './tokens.ts';

const NONE: readonly never[] = [];

export const enum Expr {
  Literal,
  /** `word<template>`: a value, a type or an enumerant. */
  Name,
  /** `word<template>(args)`. The checker makes it `Construct` or `Builtin` unless it calls a declared function. */
  Call,
  Construct,
  Builtin,
  /** `op left` */
  Unary,
  /** `left op right` */
  Binary,
  /** `left[right]` */
  Index,
  /** `left.word`, which is member number `op`. The checker makes it `Swizzle` if `left` is a vector. */
  Member,
  /** `left.word`, with the packed swizzle in `op`. */
  Swizzle,
}

/** When the value of an expression becomes known. */
export const enum Phase {
  Constant,
  Override,
  Runtime,
}

export class Expression {
  /** A token, a member index, a swizzle, or the `Severity` in force at a built-in call. */
  op = 0;
  word: Word = null!;
  left: Expression = null!;
  right: Expression = null!;
  /** The binary expression whose `left` this is, so that a long chain is walked without recursion. */
  outer: Expression | null = null;
  args: readonly Expression[] = NONE;
  template: readonly Expression[] = NONE;
  declaration: Declaration | null = null;
  builtin: Builtin | null = null;
  /** For a reference, the type of what is stored. */
  type: WgslType = null!;
  phase = Phase.Runtime;
  /** Set exactly if `phase` is `Constant`. */
  constant: Constant | null = null;
  isReference = false;
  /** The variable or the pointer parameter that a reference or a pointer comes from. */
  root: Declaration | null = null;

  constructor(
    public kind: Expr,
    readonly span: Span,
  ) {}
}

export interface Attribute {
  readonly name: string;
  readonly span: Span;
  readonly args: readonly Expression[];
}

export const enum Stmt {
  /** `{ children }` */
  Block,
  Declare,
  /** `target = value` */
  Assign,
  /** `target op= …`, where `value` is the whole binary expression with `target` on its left. */
  Update,
  /** As `Update`, for `++` and `--`. */
  Increment,
  /** `_ = value` */
  Phony,
  Call,
  /** `if value body else rest`. `rest` is a block, another if, or null. */
  If,
  /** `switch value body`, whose body is a block of cases. */
  Switch,
  /** `case selectors body`. Null is the selector `default`. */
  Case,
  /** Every kind of loop: while `value`, if there is one, run `body` and then the continuing block `rest`. */
  Loop,
  Break,
  BreakIf,
  Continue,
  Return,
  Discard,
}

/** The ways in which a statement can end, as a mask. */
export const enum Behaviour {
  None = 0,
  Next = 1,
  Return = 2,
  Break = 4,
  Continue = 8,
}

export class Statement {
  attributes: readonly Attribute[] = NONE;
  declaration: Declaration = null!;
  target: Expression = null!;
  value: Expression | null = null;
  children: readonly Statement[] = NONE;
  selectors: readonly (Expression | null)[] = NONE;
  body: Statement = null!;
  rest: Statement | null = null;
  /** The continuing block of a `loop` stands inside its body, and sees its names and its attributes. */
  nestsRest = false;
  behaviours: Behaviour = Behaviour.Next;

  constructor(
    readonly kind: Stmt,
    readonly span: Span,
  ) {}
}

export type DeclarationKind =
  | 'const'
  | 'override'
  | 'let'
  | 'var'
  | 'parameter'
  | 'member'
  | 'result'
  | 'function'
  | 'struct'
  | 'alias'
  | 'const_assert';

export class Declaration {
  attributes: readonly Attribute[] = NONE;
  typeName: Expression | null = null;
  initializer: Expression | null = null;
  /** The address space and access mode of a variable, as written. */
  template: readonly Expression[] = NONE;
  /** The members of a struct, or the parameters of a function. */
  children: readonly Declaration[] = NONE;
  result: Declaration | null = null;
  body: Statement | null = null;
  /** For a module-scope declaration: the first use in it of each name that is not local. */
  mentions: Expression[] | null = null;
  /** For a local one: what its name meant outside its scope, and how deep that scope is. */
  shadowed: Declaration | null = null;
  depth = 0;

  /** Null until it is checked, and for good if that fails. A function has its result's type. */
  type: WgslType | null = null;
  constant: Constant | null = null;
  /** Those of a variable, or of what a pointer parameter points at. */
  space: AddressSpace = 'function';
  access: AccessMode = 'read_write';
  /** What its attributes say about bindings, locations, built-ins and interpolation. */
  qualifiers: Qualifiers | null = null;
  /** The name in `@builtin`. */
  builtin = '';
  /** The `@id` of an override, the offset of a member, or the slot of a local in the uniformity analysis. */
  number = -1;
  stage: Stage | null = null;
  facts: FunctionFacts | null = null;
  /** Its value or its memory, once it is emitted. */
  ir: Instr | null = null;

  constructor(
    readonly kind: DeclarationKind,
    readonly name: string,
    readonly span: Span,
  ) {}

  get isGlobal(): boolean {
    return this.mentions !== null;
  }

  attribute(name: string): Attribute | undefined {
    return this.attributes.find((attribute) => attribute.name === name);
  }
}

export interface Program {
  /** `enable`, `requires` and `diagnostic`, which have the form of attributes. */
  readonly directives: Attribute[];
  readonly declarations: Declaration[];
}

/** The innermost binary expression down the left side of `node`. Follow `outer` from there to get back. */
export function chainStart(node: Expression): Expression {
  let start = node;
  while (start.left.kind === Expr.Binary && start.left.constant === null) start = start.left;
  return start;
}

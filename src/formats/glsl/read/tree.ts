/** The typed tree that the parser builds, and what names stand for. */
import type { Qualifiers, VariableMode } from '../../../ir/attributes.ts';
import type { Datum } from '../../../ir/bits.ts';
import type { Span } from '../../../ir/diagnostics.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { Func } from '../../../ir/module.ts';
import { type Type, VOID } from '../../../ir/types.ts';
import type { Implementation } from './builtins/define.ts';
import type { Dialect, Feature } from './dialect.ts';
import type { Word } from './preprocess/words.ts';
import type { GlslReadOptions } from './read.ts';

/** The qualifier keywords of a declaration. */
export const enum Is {
  Plain = 0,
  Const = 1 << 0,
  In = 1 << 1,
  Out = 1 << 2,
  Attribute = 1 << 3,
  Varying = 1 << 4,
  Uniform = 1 << 5,
  Buffer = 1 << 6,
  Shared = 1 << 7,
  Centroid = 1 << 8,
  Sample = 1 << 9,
  Patch = 1 << 10,
  Flat = 1 << 11,
  Smooth = 1 << 12,
  NoPerspective = 1 << 13,
  PerVertex = 1 << 14,
  Invariant = 1 << 15,
  Precise = 1 << 16,
  Coherent = 1 << 17,
  Volatile = 1 << 18,
  Restrict = 1 << 19,
  ReadOnly = 1 << 20,
  WriteOnly = 1 << 21,
  NonUniform = 1 << 22,
  Lowp = 1 << 23,
  Mediump = 1 << 24,
  Highp = 1 << 25,
  Layout = 1 << 26,
  Subroutine = 1 << 27,
  InOut = In | Out,
  Storage = InOut | Attribute | Varying | Uniform | Buffer | Shared,
  Auxiliary = Centroid | Sample | Patch,
  Interpolation = Flat | Smooth | NoPerspective | PerVertex,
  Memory = Coherent | Volatile | Restrict | ReadOnly | WriteOnly,
  Precision = Lowp | Mediump | Highp,
}

const FLAGS: [Is, keyof Qualifiers][] = [
  [Is.Flat, 'flat'],
  [Is.NoPerspective, 'noPerspective'],
  [Is.Centroid, 'centroid'],
  [Is.Sample, 'sample'],
  [Is.Patch, 'patch'],
  [Is.PerVertex, 'perVertex'],
  [Is.Invariant, 'invariant'],
  [Is.Precise, 'precise'],
  [Is.Coherent, 'coherent'],
  [Is.Volatile, 'volatile'],
  [Is.Restrict, 'restrict'],
  [Is.ReadOnly, 'readonly'],
  [Is.WriteOnly, 'writeonly'],
];

/** The keywords that the IR keeps. */
export function flagsOf(is: Is): Qualifiers {
  const flags: Record<string, boolean> = {};
  if (is & ~(Is.Storage | Is.Const | Is.Precision)) for (const [bit, name] of FLAGS) if (is & bit) flags[name] = true;
  return flags;
}

/** An operation has the highest of its operands'. Literals and booleans have none. */
export const enum Precision {
  None,
  Low,
  Medium,
  High,
}

export const PRECISION_NAMES = [undefined, 'lowp', 'mediump', 'highp'] as const;

/** By the name of an id that takes a number (`location`), or of a group of ids that exclude each other (`packing`). */
export type LayoutIds = Map<string, number | string>;

export const enum Kind {
  /** `data`: a number, or a bigint at 64 bits. */
  Literal,
  /** `data`: its definition. */
  Variable,
  /** Components `detail` of `a`. */
  Swizzle,
  /** Member `detail` of `a`. */
  Member,
  /** `a[b]`. */
  Index,
  /** The block that the buffer reference `a` points at. */
  Dereference,
  /** The operator is `detail`, here and in the next five. */
  Unary,
  Binary,
  /** `&&` and `||`. */
  Logical,
  /** `a += b`; and `++a`, with 1 for `b`. */
  Update,
  /** `a++`, with 1 for `b`. */
  PostUpdate,
  Assign,
  /** `a ? b : c`. */
  Select,
  /** Of `list`. A conversion is a constructor with one argument; with none, it gives zeros. */
  Construct,
  /** `data`: the signature; `list`: the arguments. `detail` is 1 under a condition that is constant and false. */
  Call,
  /** The comma operator, or the statements of a block, in `list`. */
  Sequence,
  /** The length of the array `a`, where it is not a constant. */
  Length,

  /** `data`: the definition; `a`: its initialiser, if any. */
  Declare,
  /** `if (a) b else c`. `data` has the hints, here and in the next three. */
  If,
  /** `for (; a; c) b`. */
  Loop,
  /** `do b while (a)`. */
  DoLoop,
  /** `a`: the selector; `list`: the cases. */
  Switch,
  /** `data`: its labels, with a literal of type void for `default`; `list`: its statements. */
  Case,
  Break,
  Continue,
  Return,
  Discard,
  Demote,
}

/** What holds for an expression if it holds for any part of it. */
export const enum Fact {
  None = 0,
  /** It is no constant expression. */
  Varies = 1,
  /** It depends on a specialisation constant. */
  Specialized = 2,
  HasEffects = 4,
  NonUniform = 8,
  CallsBuiltin = 16,
  /** Its value is not known while compiling. */
  Unknown = Varies | Specialized,
}

export const NO_NODES: Node[] = [];
const NONE: readonly never[] = [];

/** One class for every expression and statement, so that each access is monomorphic. */
export class Node {
  a: Node = null!;
  b: Node = null!;
  c: Node = null!;
  list = NO_NODES;
  detail = 0;
  data: unknown = null;
  facts = Fact.None;
  precision = Precision.None;

  constructor(
    readonly kind: Kind,
    public type: Type,
    readonly span: Span,
  ) {}

  get definition(): Definition {
    return this.data as Definition;
  }

  get signature(): Signature {
    return this.data as Signature;
  }

  /** Whether it is a constant expression whose value can be worked out now. */
  get isKnown(): boolean {
    return (this.facts & Fact.Unknown) === 0;
  }

  /** Takes on the facts of an operand, and its precision if that is higher. */
  inherit(operand: Node): this {
    this.facts |= operand.facts;
    if (operand.precision > this.precision) this.precision = operand.precision;
    return this;
  }
}

/** `= {}`, which gives zeros. */
export function isEmptyInitializer({ kind, list }: Node): boolean {
  return kind === Kind.Construct && list.length === 0;
}

/** Drivers remove such a call before they look for its function. */
export function isDeadAndUndefined({ detail, signature }: Node): boolean {
  return detail === 1 && (signature.linkedTo ?? signature).body === null;
}

/** A call that can be read with floats or with integers holds the second reading in `c`. */
export function preferringInteger(node: Node): Node {
  return node.kind === Kind.Call ? (node.c ?? node) : node;
}

export function literal(type: Type, value: number | bigint, span: Span): Node {
  const node = new Node(Kind.Literal, type, span);
  node.data = value;
  return node;
}

/** A node of one or two operands, with their facts and precision. */
export function operation(kind: Kind, type: Type, span: Span, detail: number, a: Node, b?: Node): Node {
  const node = new Node(kind, type, span).inherit(a);
  node.detail = detail;
  node.a = a;
  if (b !== undefined) node.inherit(b).b = b;
  if (type.base === 'bool') node.precision = Precision.None;
  return node;
}

export function gathering(kind: Kind, type: Type, span: Span, list: Node[]): Node {
  const node = new Node(kind, type, span);
  node.list = list;
  for (let i = 0; i < list.length; i++) node.inherit(list[i]);
  if (type.base === 'bool') node.precision = Precision.None;
  return node;
}

export function reference(variable: Definition, span: Span): Node {
  const node = new Node(Kind.Variable, variable.type, span);
  node.data = variable;
  node.facts = variable.facts;
  node.precision = variable.precision;
  variable.isUsed = true;
  return node;
}

/** The expression that swizzles, members and indices select from. */
export function rootOf(node: Node): Node {
  let root = node;
  while (root.kind === Kind.Swizzle || root.kind === Kind.Member || root.kind === Kind.Index) root = root.a;
  return root;
}

/** The qualifiers of the variable and the members that an expression selects from. */
export function qualifiersOf(node: Node): Is {
  let is = Is.Plain;
  for (let part = node; ; part = part.a) {
    if (part.kind === Kind.Variable || part.kind === Kind.Member) is |= part.definition.is;
    if (part.kind !== Kind.Swizzle && part.kind !== Kind.Member && part.kind !== Kind.Index) return is;
  }
}

/** A known value: a list for a struct or an array. */
export type Folded<V = Datum> = V | Folded<V>[];

/** What a name stands for. `member` is one of a block that has no instance name, and `block` is a block's own name. */
export type DefinitionKind = 'variable' | 'function' | 'type' | 'member' | 'block' | 'subroutine';

export class Definition {
  /** How many scopes enclose it: 0 for a built-in, 1 for a global. */
  depth = 0;
  /** What the name meant before. */
  shadowed: Definition | null = null;
  mode: VariableMode = 'function_temp';
  is = Is.Plain;
  layout: LayoutIds | null = null;
  precision = Precision.None;
  /** Those of an expression that names it. */
  facts = Fact.Varies;
  isUsed = false;
  /** Whether anything but its initialiser sets it. */
  isWritten = false;
  /** Of a global, or of a constant. */
  initializer: Node | null = null;
  /** The value of a constant; for a specialisation, by default. */
  folded: Folded | null = null;
  /** The variable, or the value that stands for it, once IR is made. */
  ir: Instr | null = null;
  /** What only a few definitions have, which keeps the many locals small. */
  more: Particulars | null = null;

  constructor(
    readonly kind: DefinitionKind,
    public word: Word | null,
    public type: Type,
    public span: Span,
  ) {}

  get name(): string {
    return this.word === null ? '' : this.word.text;
  }

  get particulars(): Particulars {
    this.more ??= new Particulars();
    return this.more;
  }
}

export class Particulars {
  /** Of a function. A subroutine uniform has the signature of its type, and then that of the dispatcher. */
  overloads: readonly Signature[] = NONE;
  /** Of a `member`: the block, and its place in it. */
  block: Definition | null = null;
  index = 0;
  /** Of a block: what each member was declared with. */
  members: readonly Definition[] = NONE;
  /** Of a buffer: its type with offsets and strides. */
  storedType: Type | null = null;
  /** As SPIR-V names it. */
  builtin = '';
  /** A built-in that was declared again, or a channel of Shadertoy that its first use has given a type. */
  isRedeclared = false;
  /** The value of a specialisation constant, or of an expression on them. */
  specialization: Folded<Instr> | null = null;
  /** The declaration in another unit of the stage that this one is the same as. */
  linkedTo: Definition | null = null;
}

export const enum Passing {
  In = 1,
  Out = 2,
  InOut = 3,
  /** A built-in function works on the argument's own memory. */
  InPlace = 4,
  /** The argument must be a constant expression. */
  Constant = 8,
}

export interface Parameter {
  type: Type;
  passing: Passing;
  is: Is;
}

export class Signature {
  /** Of the result. A built-in function that has none takes that of its arguments. */
  precision = Precision.None;
  /** Null for a function of the shader's own. */
  builtin: Implementation | null = null;
  /** What a built-in function needs. */
  features: readonly Feature[] = NONE;
  isPrecise = false;
  body: Node | null = null;
  /** The parameters, as the body knows them. */
  variables: readonly Definition[] = NONE;
  /** The calls in the body, but for those of built-in functions. */
  calls: Node[] = [];
  /** The definition in another unit of the stage, for a prototype that has none in its own. */
  linkedTo: Signature | null = null;
  ir: Func | null = null;

  constructor(
    readonly name: string,
    readonly returnType: Type = VOID,
    readonly parameters: Parameter[] = [],
    public span: Span = 0,
  ) {}
}

/** One source file, parsed and typed. */
export class Unit {
  /** In the order of their declarations. Built-ins are among them once they are named. */
  globals: Definition[] = [];
  /** The global constants, which other units of the stage must agree with. */
  readonly constants: Definition[] = [];
  readonly functions: Signature[] = [];
  /** What `layout(...) in;` and `layout(...) out;` say about the whole stage. */
  readonly layout: LayoutIds = new Map();
  /** For each axis, the specialisation constant that stands for the workgroup's size, if one does. */
  readonly workgroupSize: (Definition | null)[] = [null, null, null];
  /** How many bytes of a vertex each buffer of transform feedback gets, by the key of its stride in `layout`. */
  readonly feedbackEnds = new Map<string, number>();
  /** The highest constant index into each array that was declared without a size. */
  readonly highestIndices = new Map<Type, number>();
  /** What is left of gl_PerVertex, for each direction in which the shader has declared it again. */
  readonly perVertex = new Map<VariableMode, Definition[]>();
  /** A call that emits to a stream other than 0. */
  streamCall: Span = 0;
  /** Whether `dFdy` and `gl_FragCoord` count from the bottom of the picture. */
  flipsY = false;

  constructor(
    readonly dialect: Dialect,
    readonly options: GlslReadOptions,
  ) {}
}

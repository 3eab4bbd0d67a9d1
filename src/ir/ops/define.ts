/** What the opcode tables are made of. */
import type { Algebra, Typed } from '../algebra.ts';
import type { BaseType, Type } from '../types.ts';

export type OpKind =
  | 'alu'
  | 'deref'
  | 'intrinsic'
  | 'texture'
  | 'call'
  | 'phi'
  | 'jump'
  | 'constant'
  | 'undef'
  /** A parameter or a specialisation constant: a value that comes from outside. */
  | 'input'
  /** The condition of an if or the selector of a switch, as the user of that value. */
  | 'branch';

export const enum Trait {
  None = 0,
  /** Does nothing but yield its result. */
  CanEliminate = 1,
  /** Its result depends on its sources alone, wherever it stands. */
  CanReorder = 2,
  Pure = 3,
  /** Its result depends on which invocations run it together, so it stays in its control flow. */
  Convergent = 4,
  /** The first two sources can be swapped. */
  Commutative = 8,
  /** Has any number of sources, all like the last one in its signature. */
  Variadic = 16,
  /** Each channel of the result depends on the same channel of the sources alone. */
  PerComponent = 32,
  /** Writes the memory behind its first source. */
  Writes = 64,
  /** Other invocations' writes may become visible here, and this one's to them. */
  Synchronizes = 128,
}

/** The size of an operand that is tied to the others like it, and the width of one that is per component. */
export const TIED = 0;
/** A size or width that the operand chooses by itself. */
export const FREE = -1;

export interface OperandType {
  /** `integer` takes either sign, or a bool; `any` only moves bits. */
  readonly base: BaseType | 'integer' | 'any' | 'deref' | 'void';
  readonly bits: number;
  readonly width: number;
  /** May be a matrix. */
  readonly matrix: boolean;
}

const BASES: Record<string, OperandType['base']> = {
  f: 'float',
  i: 'int',
  u: 'uint',
  b: 'bool',
  n: 'integer',
  t: 'any',
  d: 'deref',
  v: 'void',
};

const operandTypes = new Map<string, OperandType>();

/**
 * An operand is a letter of `BASES`, then its size (a number, `*` for any, or nothing to tie it to the other
 * operands), then its width (`x3`, `x*` for any vector, `xm` for any vector or matrix, or nothing for per component).
 */
function parseOperand(text: string): OperandType {
  let operand = operandTypes.get(text);
  if (operand === undefined) {
    const [size, width = ''] = text.slice(1).split('x');
    const count = (digits: string): number => (digits === '' ? TIED : Number(digits) || FREE);
    operand = { base: BASES[text[0]], bits: count(size), width: count(width), matrix: width === 'm' };
    operandTypes.set(text, operand);
  }
  return operand;
}

/**
 * The meaning of one channel. Floats arrive as numbers, integers as bigints and bools as booleans, each read as the
 * signature says. The size of the first source follows the last source. The result is rounded or wrapped to fit.
 */
// biome-ignore lint/suspicious/noExplicitAny: the signature decides each parameter's type
export type Meaning = (...sources: any[]) => number | bigint | boolean;

/** The meaning of a big operation in terms of smaller ones. It serves both to evaluate and to lower it. */
export type Expansion = <V extends Typed>(m: Algebra<V>, a: V, b: V, c: V, d: V) => V;

const defined: Opcode[] = [];
const byName = new Map<string, Opcode>();

/** Every opcode, by index. Listing the `Op` namespace instead would put each name in a user's bundle twice. */
export const OPCODES: readonly Opcode[] = defined;

export function opcodeNamed(name: string): Opcode | undefined {
  return byName.get(name);
}

export class Opcode {
  /** Dense, for side tables. It differs between builds, so it must not decide any output. */
  readonly index = defined.push(this) - 1;
  readonly inputs: readonly OperandType[];
  readonly output: OperandType;
  readonly traits: Trait;
  meaning: Meaning | null = null;
  expand: Expansion | null = null;
  /** The result's type, where the signature cannot tell it. */
  resultType: ((a: Type, b: Type) => Type) | null = null;

  /** @param signature The sources and the result, such as `f f -> b*`: see `parseOperand`. */
  constructor(
    readonly name: string,
    readonly kind: OpKind,
    readonly signature: string,
    traits: Trait,
  ) {
    const words = signature.split(' ');
    this.inputs = words.slice(0, -2).map(parseOperand);
    this.output = parseOperand(words[words.length - 1]);
    this.traits = kind === 'alu' && this.output.width === TIED ? traits | Trait.PerComponent : traits;
    byName.set(name, this);
  }

  has(trait: Trait): boolean {
    return (this.traits & trait) !== 0;
  }

  input(index: number): OperandType {
    return this.inputs[index < this.inputs.length ? index : this.inputs.length - 1];
  }
}

export function alu(name: string, signature: string, meaning: Meaning | null, traits = Trait.None): Opcode {
  const op = new Opcode(name, 'alu', signature, traits | Trait.Pure);
  op.meaning = meaning;
  return op;
}

export function composite(name: string, signature: string, expand: Expansion, traits = Trait.None): Opcode {
  const op = alu(name, signature, null, traits);
  op.expand = expand;
  return op;
}

export function intrinsic(name: string, signature: string, traits = Trait.None): Opcode {
  return new Opcode(name, 'intrinsic', signature, traits);
}

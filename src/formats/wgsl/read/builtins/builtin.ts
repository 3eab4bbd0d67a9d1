/** What the tables of built-in functions are made of, and how a call is matched with a signature. */
import type { Algebra, Typed } from '../../../../ir/algebra.ts';
import type { Stage } from '../../../../ir/attributes.ts';
import type { Datum } from '../../../../ir/bits.ts';
import type { Builder } from '../../../../ir/builder.ts';
import type { Value } from '../../../../ir/instr.ts';
import { type Checker, describeArguments, startOf, Touch } from '../check/checker.ts';
import type { Scalar } from '../constants.ts';
import { type Expression, Phase } from '../syntax/tree.ts';
import {
  ABSTRACT_INT,
  BOOL,
  commonScalar,
  Domain,
  F32,
  I32,
  type ResultKind,
  resultStruct,
  shaped,
  U32,
  VOID,
  type WgslType,
  withScalar,
} from '../types.ts';

/** Serves constants and instructions alike. A result struct is the list of its members. */
export type Compute = <V extends Typed>(m: Algebra<V>, args: V[], call: Expression) => V | V[];

/** Pointers, textures and samplers arrive as derefs. */
export type Emit = (b: Builder, args: Value[], call: Expression) => Value | Value[];

/** Converts the arguments of a call and gives the type of its result, or fails. */
export type Resolve = (c: Checker, call: Expression) => WgslType;

export interface Builtin {
  readonly resolve: Resolve;
  /** Set for those that constant expressions may call. The others have `emit`. */
  readonly compute: Compute | null;
  /** For constants, where that differs from `compute`. */
  readonly fold: ((m: Algebra<Datum>, args: Datum[], call: Expression) => Datum) | null;
  readonly emit: Emit | null;
  /** Further rules, on those arguments that are constant. */
  readonly validate: ((c: Checker, call: Expression) => void) | null;
  readonly stages: readonly Stage[] | null;
  readonly mustUse: boolean;
  /** What it does to the memory behind its first argument. */
  readonly touch: Touch;
  /** Why it needs uniform control flow, if it does. */
  readonly collective: 'derivative' | 'barrier' | 'subgroup' | null;
  /** The index of an argument that must be uniform too, or -1. */
  readonly uniformArgument: number;
  /** Its result is uniform if its `arguments` are, or then only within a `subgroup`, or `always`, or `never`. */
  readonly uniformity: 'arguments' | 'subgroup' | 'always' | 'never';
}

export function builtin(resolve: Resolve, traits: Partial<Builtin>): Builtin {
  return {
    resolve,
    compute: null,
    fold: null,
    emit: null,
    validate: null,
    stages: null,
    mustUse: true,
    touch: Touch.Mention,
    collective: null,
    uniformArgument: -1,
    uniformity: 'arguments',
    ...traits,
  };
}

/** A parameter or a result in a signature. */
interface Pattern {
  /**
   * `T` is a scalar or a vector and `V` a vector, of one width in a call. `1` to `4` are fixed widths. `M` is a matrix,
   * `Q` a square one, and `A` a pointer to an atomic.
   */
  readonly shape: string;
  /** The scalar types that it takes by itself; `None` ties it to the others like it. */
  readonly own: Domain;
}

const OWN_DOMAINS: Record<string, Domain> = {
  '': Domain.None,
  bool: Domain.Bool,
  i32: Domain.I32,
  u32: Domain.U32,
  f32: Domain.F32,
  int: Domain.ConcreteInteger,
  exponent: Domain.AbstractInt | Domain.I32,
};

const RESULT_SCALARS: Record<string, WgslType> = { bool: BOOL, i32: I32, u32: U32, f32: F32 };

type Result = (scalar: WgslType, width: number, first: WgslType) => WgslType;

function parseResult(text: string): Result {
  if (text === 'void') return () => VOID;
  if (text === 'transposed') return (scalar, _, matrix) => shaped(scalar, matrix.columns, matrix.width);
  if (text.startsWith('__')) return (scalar, width) => resultStruct(text.slice(2) as ResultKind, shaped(scalar, width));
  const own = RESULT_SCALARS[text.slice(2)];
  return (scalar, width) => shaped(own ?? scalar, Number(text[0]) || width);
}

function fitsShape(shape: string, type: WgslType, width: number): boolean {
  switch (shape) {
    case 'T':
      return type.columns === 1 && type.width === width;
    case 'V':
      return type.kind === 'vector' && type.width === width;
    case 'M':
      return type.kind === 'matrix';
    case 'Q':
      return type.kind === 'matrix' && type.width === type.columns;
    case 'A':
      return type.kind === 'pointer' && type.element.kind === 'atomic';
    default:
      return type.columns === 1 && type.width === Number(shape);
  }
}

/** The scalar type that the tied parameters take, or null if the arguments do not fit. */
function match(patterns: readonly Pattern[], { args }: Expression, domain: Domain): WgslType | null {
  if (args.length !== patterns.length) return null;
  let tied: WgslType | null = null;
  for (let i = 0; i < args.length; i++) {
    const { shape, own } = patterns[i];
    const { type } = args[i];
    if (!fitsShape(shape, type, args[0].type.width)) return null;
    const scalar = shape === 'A' ? type.element.element : type.scalar;
    if (own === Domain.None) tied = commonScalar(tied ?? scalar, scalar, Domain.Any);
    if ((own === Domain.None ? tied : commonScalar(scalar, scalar, own)) === null) return null;
  }
  return tied === null ? ABSTRACT_INT : commonScalar(tied, tied, domain);
}

/**
 * Resolves calls by signatures such as `T T 1 -> T` or `4:f32 -> 1:u32`, separated by ` | `: see `Pattern`.
 * They are parsed at the first call, so that loading the tables costs little.
 * @param domain The scalar types that the tied parameters may have.
 */
export function signature(domain: Domain, text: string): Resolve {
  let overloads: { patterns: Pattern[]; result: Result }[] | undefined;
  return (c, call) => {
    overloads ??= text.split(' | ').map((overload) => {
      const words = overload.split(' ');
      const patterns = words.slice(0, -2).map((word) => ({ shape: word[0], own: OWN_DOMAINS[word.slice(2)] }));
      return { patterns, result: parseResult(words.at(-1)!) };
    });
    // Abstract numbers last only as long as the whole call is constant.
    const allowed = call.phase === Phase.Constant ? Domain.Any : ~Domain.Abstract;
    for (const { patterns, result } of overloads) {
      const scalar = match(patterns, call, domain & allowed);
      if (scalar === null) continue;
      const { args } = call;
      for (let i = 0; i < args.length; i++) {
        const { type } = args[i];
        if (!type.isAbstract) continue;
        const { own } = patterns[i];
        c.coerce(
          args[i],
          withScalar(type, own === Domain.None ? scalar : commonScalar(type.scalar, type.scalar, own & allowed)!),
        );
      }
      return result(scalar, args[0]?.type.width || 1, args[0]?.type);
    }
    return refuseArguments(c, call);
  };
}

export function refuseArguments(c: Checker, call: Expression, hint = ''): never {
  return c.fail(call, `'${call.word.text}' does not take ${describeArguments(call)}${hint}`);
}

/** Fails if the argument is constant and a component lies outside the range. */
export function checkRange(c: Checker, arg: Expression, role: string, low: number, high: number): void {
  const outside = (arg.constant as Scalar[] | null)?.find((value) => value < low || value > high);
  if (outside === undefined) return;
  c.fail(
    startOf(arg),
    `${role} must be ${low === -Infinity ? 'at most' : `from ${low} to`} ${high}, but is ${outside}`,
  );
}

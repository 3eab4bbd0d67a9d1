/** What the tables of built-in functions are made of. Signatures stay text until a shader calls the function. */
import type { Algebra, Typed } from '../../../../ir/algebra.ts';
import type { Attributes } from '../../../../ir/attributes.ts';
import type { Builder } from '../../../../ir/builder.ts';
import type { Deref, Value } from '../../../../ir/instr.ts';
import type { Opcode } from '../../../../ir/ops/define.ts';
import { type BaseType, numericType, type Type, VOID } from '../../../../ir/types.ts';
import { EVERYWHERE, feature } from '../dialect.ts';
import type { Parser } from '../parse/parser.ts';
import { Is, type Node, type Parameter, Passing, Precision, Signature, type Unit } from '../tree.ts';
import { ATOMIC_UINT, featureOfType } from '../types.ts';

export interface CallSite {
  b: Builder;
  /** A deref for each opaque, `out` or in-place argument. */
  args: Value[];
  /** The sampler of Vulkan's `sampler2D(texture, sampler)`, whose texture is the first argument. */
  sampler: Deref | null;
  signature: Signature;
  unit: Unit;
}

export type Compute = <V extends Typed>(m: Algebra<V>, args: V[], signature: Signature) => V;
/** Whatever it returns for a function of type `void` is ignored. */
export type Emit = (site: CallSite) => Value;
export type Check = (p: Parser, call: Node) => void;

export interface Implementation {
  /** For a function that may stand in a constant expression. Where there is `emit` too, it serves only there. */
  compute: Compute | null;
  emit: Emit | null;
  /** Reports what is wrong with a call, beyond the types of its arguments. */
  check: Check | null;
}

export interface BuiltinFunction extends Implementation {
  /**
   * Groups of overloads between bars: `130 300es; IU: TN(TN TN) TV(TV T)`. A group may start with where it exists,
   * and with the letters of `SCALARS` that `T` stands for in turn. A type is such a letter and then a shape:
   * a width, `N` for each of 1 to 4, `V` for each of 2 to 4, `Q` for each square matrix, and `M` for each matrix,
   * with `W` for its transpose, `R` for a column of it and `K` for a row. `^` marks a result that is always highp,
   * `>` an out parameter, `&` one that is worked on in place, and `!` one that must be constant.
   */
  overloads: string;
}

export function pure(overloads: string, compute: Compute): BuiltinFunction {
  return { overloads, compute, emit: null, check: null };
}

export function impure(overloads: string, emit: Emit, check: Check | null = null): BuiltinFunction {
  return { overloads, compute: null, emit, check };
}

export const call =
  (op: Opcode, attrs?: Attributes): Emit =>
  ({ b, args, signature }) =>
    b.intrinsic(op, signature.returnType, args, attrs);

export const direct = (op: Opcode, overloads: string, attrs?: Attributes, check?: Check): BuiltinFunction =>
  impure(overloads, call(op, attrs), check);

/** The IR's name for an atomic or a reduction: `add` of floats is `fadd`. */
export function typedName(operation: string, { base }: Type): string {
  if (operation.endsWith('xchg')) return operation;
  if (base === 'float') return `f${operation}`;
  return `${base === 'uint' && /min|max/.test(operation) ? 'u' : 'i'}${operation}`;
}

const SCALARS: Record<string, [BaseType, number]> = {
  f: ['float', 32],
  d: ['float', 64],
  h: ['float', 16],
  i: ['int', 32],
  u: ['uint', 32],
  b: ['bool', 1],
  l: ['int', 64],
  L: ['uint', 64],
  s: ['int', 16],
  S: ['uint', 16],
  c: ['int', 8],
  C: ['uint', 8],
};

/** Letters for all the sizes of floats, of signed integers and of unsigned integers. */
const GROUPS: Record<string, string> = { F: 'fdh', I: 'ilsc', U: 'uLSC' };
const PASSING: Record<string, Passing> = { '>': Passing.Out, '&': Passing.InPlace, '!': Passing.In | Passing.Constant };

function typeOf(text: string, generic: string, rows: number, columns: number): Type {
  const [letter, shape = '1'] = text.replace(/^\W/, '');
  if (letter === 'v') return VOID;
  if (letter === 'a') return ATOMIC_UINT;
  const [base, bits] = SCALARS[letter === 'T' ? generic : letter];
  if (shape === 'W') return numericType(base, bits, columns, rows);
  const width = shape === 'K' ? columns : Number(shape) || rows;
  return numericType(base, bits, width, shape === 'M' ? columns : shape === 'Q' ? rows : 1);
}

/** The rows and columns that the shapes of a signature go through. */
function sizesOf(text: string): number[][] {
  if (/[MW]/.test(text)) return [2, 3, 4].flatMap((columns) => [2, 3, 4].map((rows) => [rows, columns]));
  return (text.includes('N') ? [1, 2, 3, 4] : /[VQ]/.test(text) ? [2, 3, 4] : [1]).map((rows) => [rows, 1]);
}

export function builtinSignature(
  name: string,
  returnType: Type,
  parameters: Parameter[],
  builtin: Implementation,
  ...needs: string[]
): Signature {
  const signature = new Signature(name, returnType, parameters);
  signature.builtin = builtin;
  signature.features = needs.map(feature);
  return signature;
}

/** @param withAllSizes Whether `T` also stands for scalars that have other than 32 bits, which few shaders use. */
export function expandOverloads(name: string, builtin: BuiltinFunction, withAllSizes: boolean): Signature[] {
  const signatures: Signature[] = [];
  for (const group of builtin.overloads.split('|')) {
    const [, versions, letters = 'f', forms] = /^\s*(?:([^;]*);)?\s*(?:(\w+):)?(.*)/s.exec(group)!;
    const needs = versions === undefined ? [] : [feature(versions)];
    for (const generic of letters.replace(/[FIU]/g, (letter) => GROUPS[letter])) {
      if (!withAllSizes && !'fiub'.includes(generic)) continue;
      const ofType = featureOfType(typeOf('T', generic, 1, 1));
      const features = ofType === EVERYWHERE ? needs : [...needs, ofType];
      for (const [form, result, list] of forms.matchAll(/(\S+)\(([^)]*)\)/g)) {
        for (const [rows, columns] of sizesOf(form)) {
          const parameters = (list.match(/\S+/g) ?? []).map((text) => ({
            type: typeOf(text, generic, rows, columns),
            passing: PASSING[text[0]] ?? Passing.In,
            is: Is.Plain,
          }));
          const signature = builtinSignature(name, typeOf(result, generic, rows, columns), parameters, builtin);
          signature.features = features;
          if (result.startsWith('^')) signature.precision = Precision.High;
          signatures.push(signature);
        }
      }
    }
  }
  return signatures;
}

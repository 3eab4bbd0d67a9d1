/**
 * Arithmetic on values of some kind. The builder is the algebra that makes instructions and the evaluator the one
 * that computes constants, so a big operation is written once, against this class, and serves both.
 */
import { type Bits, encode } from './bits.ts';
import './ops/arithmetic.ts';
import type * as arithmetic from './ops/arithmetic.ts';
import { FREE, OPCODES, type Opcode, type OperandType, TIED } from './ops/define.ts';
import { broadcast, parseSwizzle, type Swizzle } from './swizzle.ts';
import { type BaseType, numericType, type Type, withBase } from './types.ts';

export interface Typed {
  readonly type: Type;
}

/** A number stands for a scalar constant of the type that the operation takes there. */
export type Operand<V> = V | number;

type ArithmeticMethods<V> = Record<
  keyof typeof arithmetic,
  (a: Operand<V>, b?: Operand<V>, c?: Operand<V>, d?: Operand<V>) => V
>;

/** Gives `Algebra` a method for each arithmetic opcode: `m.fadd(a, b)` is `m.alu(Op.fadd, a, b)`. */
const WithArithmetic = class {} as new <V>() => ArithmeticMethods<V>;

// The module's own namespace would put a second list of all the names into every bundle.
for (const op of OPCODES.filter(({ kind }) => kind === 'alu')) {
  WithArithmetic.prototype[op.name] = function <V extends Typed>(this: Algebra<V>, a: V, b?: V, c?: V, d?: V): V {
    return this.alu(op, a, b, c, d);
  };
}

export abstract class Algebra<V extends Typed> extends WithArithmetic<V> {
  abstract constant(type: Type, bits: readonly Bits[]): V;

  /** Applies an operation whose result type is given. A scalar stands for a vector where the operation needs one. */
  abstract emit(op: Opcode, type: Type, a?: V, b?: V, c?: V, d?: V): V;

  /** A vector of all the components of `parts`. */
  abstract vec(parts: readonly V[]): V;

  abstract mat(columns: readonly V[]): V;

  abstract column(matrix: V, index: number): V;

  /** The same bits as components of another size. */
  abstract bitcast(value: V, bits: number, base?: BaseType): V;

  protected abstract swizzled(value: V, swizzle: Swizzle): V;

  /** Applies an ALU operation, and works out its result type. */
  alu(op: Opcode, a: Operand<V>, b?: Operand<V>, c?: Operand<V>, d?: Operand<V>): V {
    if (typeof a === 'number' || typeof b === 'number' || typeof c === 'number' || typeof d === 'number') {
      const [w, x, y, z] = this.withLiterals(op, [a, b, c, d]);
      return this.alu(op, w!, x, y, z);
    }
    return this.emit(op, resultType(op, a.type, b?.type, c?.type), a, b, c, d);
  }

  /** Applies one of the conversions: `m.convert(Op.f2i, x, 16)`. */
  convert(op: Opcode, value: V, bits = 32): V {
    const base = op.output.base === 'integer' ? 'int' : (op.output.base as BaseType);
    return this.emit(op, numericType(base, bits, value.type.components), value);
  }

  /** A constant of `type` from one number for all components, or one for each. */
  literal(type: Type, ...values: (number | bigint | boolean)[]): V {
    const bits: Bits[] = [];
    for (let i = 0; i < type.components * type.columns; i++) bits.push(encode(values[i] ?? values[0], type));
    return this.constant(type, bits);
  }

  swizzle(value: V, swizzle: Swizzle | string): V {
    const packed = typeof swizzle === 'string' ? parseSwizzle(swizzle) : swizzle;
    return packed === value.type.components ? value : this.swizzled(value, packed);
  }

  channel(value: V, component: number): V {
    return this.swizzle(value, broadcast(component));
  }

  /** A vector with `scalar` in every component. */
  splat(scalar: V, components: number): V {
    return this.swizzle(scalar, broadcast(0, components));
  }

  channels(value: V): V[] {
    const channels = new Array<V>(value.type.components);
    for (let i = 0; i < channels.length; i++) channels[i] = this.channel(value, i);
    return channels;
  }

  columns(matrix: V): V[] {
    return Array.from({ length: matrix.type.columns }, (_, i) => this.column(matrix, i));
  }

  private withLiterals(op: Opcode, operands: (Operand<V> | undefined)[]): (V | undefined)[] {
    const tied = operands.find((operand, i) => typeof operand === 'object' && op.input(i).bits === TIED) as
      | V
      | undefined;
    return operands.map((operand, i) =>
      typeof operand === 'number' ? this.literal(literalType(op.input(i), tied?.type), operand) : operand,
    );
  }
}

/** The scalar type of a bare number in the place of `input`, beside a source of type `tied`. */
export function literalType(input: OperandType, tied: Type | undefined): Type {
  const free = input.base === 'bool' ? 1 : 32;
  const bits = input.bits > 0 ? input.bits : input.bits === FREE ? free : (tied?.bits ?? 32);
  return numericType(baseOf(input, input.bits === TIED ? tied : undefined, bits), bits);
}

function baseOf({ base }: OperandType, tied: Type | undefined, bits: number): BaseType {
  if (base === 'any') return tied?.base ?? 'float';
  if (base !== 'integer') return base as BaseType;
  return bits === 1 ? 'bool' : tied === undefined ? 'int' : tied.base === 'float' ? 'uint' : tied.base;
}

/** The type of `op`'s result, given those of its sources. Not for conversions and moves, which are told theirs. */
export function resultType(op: Opcode, a: Type, b: Type = a, c: Type = a): Type {
  if (op.resultType !== null) return withBase(op.resultType(a, b), 'float');
  const { inputs, output } = op;
  const tied = inputs[0].bits === TIED ? a : b;
  const bits = output.bits === TIED ? tied.bits : output.bits === FREE ? 1 : output.bits;
  const width =
    output.width === TIED
      ? Math.max(a.components, b.components, c.components)
      : output.width === FREE
        ? a.components
        : output.width;
  if (tied.kind === 'pointer' && output.base === 'any' && width === 1) return tied;
  return numericType(baseOf(output, tied, bits), bits, width);
}

/** Computes ALU operations on known values, by the meanings in the opcode table. */
import { Algebra } from './algebra.ts';
import { type Bits, type Datum, decodeFloat, encodeFloat, encodeInt } from './bits.ts';
import type { Value } from './instr.ts';
import type { Opcode, OperandType } from './ops/define.ts';
import * as Op from './ops.ts';
import { componentOf, type Swizzle, widthOf } from './swizzle.ts';
import { type BaseType, numericType, type Type, vectorOf } from './types.ts';

function decodeAs(operand: OperandType, bits: Bits, size: number): number | bigint | boolean {
  if (operand.base === 'float') return decodeFloat(bits, size);
  if (operand.base === 'bool') return !!bits;
  return operand.base === 'int' ? BigInt.asIntN(size, BigInt(bits)) : BigInt(bits);
}

function operandAt(op: Opcode, sources: readonly Datum[], index: number, channel: number): number | bigint | boolean {
  const { constant, type } = sources[index];
  return decodeAs(op.inputs[index], constant[constant.length === 1 ? 0 : channel], type.bits);
}

/** A meaning takes its operands, and then the sizes of the first and of the result. */
function meaningAt(op: Opcode, type: Type, sources: readonly Datum[], channel: number): number | bigint | boolean {
  const first = operandAt(op, sources, 0, channel);
  const { bits } = sources[0].type;
  if (sources.length === 1) return op.meaning!(first, bits, type.bits);
  if (sources.length === 2) return op.meaning!(first, operandAt(op, sources, 1, channel), bits, type.bits);
  return op.meaning!(...sources.map((_, i) => operandAt(op, sources, i, channel)), bits, type.bits);
}

function applyMeaning(op: Opcode, type: Type, sources: readonly Datum[]): Bits[] {
  const result = new Array<Bits>(type.components);
  for (let channel = 0; channel < type.components; channel++) {
    const value = meaningAt(op, type, sources, channel);
    if (op.output.base === 'float') result[channel] = encodeFloat(value as number, type.bits);
    else result[channel] = encodeInt(typeof value === 'boolean' ? -Number(value) : value, type.bits);
  }
  return result;
}

function regroup({ constant, type }: Datum, size: number): Bits[] {
  const all = constant.reduceRight<bigint>((high, low) => (high << BigInt(type.bits)) | BigInt(low), 0n);
  return Array.from({ length: (constant.length * type.bits) / size }, (_, i) =>
    encodeInt(all >> BigInt(i * size), size),
  );
}

/**
 * The bits of an ALU operation's result.
 * @param sources Already swizzled. A scalar may stand for a vector in a per-component operation.
 * @param imm The instruction's immediate, which only `column` has.
 */
export function evaluate(op: Opcode, type: Type, sources: readonly Datum[], imm = 0): readonly Bits[] {
  if (op.meaning !== null) return applyMeaning(op, type, sources);
  if (op === Op.vec || op === Op.mat) return joinBits(sources);
  if (op === Op.column) return sources[0].constant.slice(imm * type.components, (imm + 1) * type.components);
  if (op === Op.bitcast) return regroup(sources[0], type.bits);
  const result = op.expand!(evaluator, sources[0], sources[1], sources[2], sources[3]);
  // An expansion compares to 1-bit bools, where a lowered instruction may want wider ones.
  if (result.type.bits !== type.bits) return result.constant.map((bit) => encodeInt(bit ? -1 : 0, type.bits));
  return result.constant;
}

/** The components of all the parts, in order. */
export function joinBits(parts: readonly Datum[]): Bits[] {
  const bits: Bits[] = [];
  for (const { constant } of parts) for (let i = 0; i < constant.length; i++) bits.push(constant[i]);
  return bits;
}

export function swizzleDatum(datum: Datum, swizzle: Swizzle): Datum {
  if (swizzle === datum.type.components) return datum;
  const constant = new Array<Bits>(widthOf(swizzle));
  for (let channel = 0; channel < constant.length; channel++) {
    constant[channel] = datum.constant[componentOf(swizzle, channel)];
  }
  return { type: vectorOf(datum.type, constant.length), constant };
}

/** The value of a constant or a specialisation when every specialisation constant has its default, or else 0. */
export function evaluateSpecialization(value: Value): Datum {
  if (value.isConstant) return value;
  const known = new Map<Value, Datum>();
  // A chain of them can be longer than the call stack.
  const stack = [value];
  while (stack.length > 0) {
    const top = stack[stack.length - 1];
    const unknown = top.sources().find(({ def }) => !def.isConstant && !known.has(def));
    if (unknown !== undefined) {
      stack.push(unknown.def);
      continue;
    }
    const { op, type, imm } = stack.pop()!;
    const sources = top.sources().map(({ def, swizzle }) => swizzleDatum(known.get(def) ?? def, swizzle));
    const datum = op.kind === 'alu' ? { type, constant: evaluate(op, type, sources, imm) } : sources[0];
    known.set(top, datum ?? evaluator.literal(type, 0));
  }
  return known.get(value)!;
}

/** What the length of an array or a side of a workgroup comes to by default, or null if that is no size. */
export function defaultSize(size: Value): number | null {
  const count = Number(evaluateSpecialization(size).constant[0]);
  return count >= 1 && count < 2 ** 31 ? count : null;
}

class Evaluator extends Algebra<Datum> {
  constant(type: Type, constant: readonly Bits[]): Datum {
    return { type, constant };
  }

  emit(op: Opcode, type: Type, a: Datum, b?: Datum, c?: Datum, d?: Datum): Datum {
    const sources = d ? [a, b!, c!, d] : c ? [a, b!, c] : b ? [a, b] : [a];
    return { type, constant: evaluate(op, type, sources) };
  }

  vec(parts: readonly Datum[]): Datum {
    const constant = joinBits(parts);
    return { type: vectorOf(parts[0].type, constant.length), constant };
  }

  mat(columns: readonly Datum[]): Datum {
    const { bits, components } = columns[0].type;
    const type = numericType('float', bits, components, columns.length);
    return { type, constant: evaluate(Op.mat, type, columns) };
  }

  column(matrix: Datum, index: number): Datum {
    const type = vectorOf(matrix.type, matrix.type.components);
    return { type, constant: evaluate(Op.column, type, [matrix], index) };
  }

  bitcast(value: Datum, bits: number, base: BaseType = 'uint'): Datum {
    const constant = regroup(value, bits);
    return { type: numericType(base, bits, constant.length), constant };
  }

  protected swizzled(value: Datum, swizzle: Swizzle): Datum {
    return swizzleDatum(value, swizzle);
  }
}

/** The builder's arithmetic on known values: `evaluator.fadd(a, b)`. */
export const evaluator: Algebra<Datum> = new Evaluator();

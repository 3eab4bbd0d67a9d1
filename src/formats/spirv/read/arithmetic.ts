/** Arithmetic: the core instructions, and those of GLSL.std.450. */
import { Flag, type Instr, type Value } from '../../../ir/instr.ts';
import { sumOf } from '../../../ir/ops/bytes.ts';
import { FREE, type Opcode, TIED, Trait } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { isAggregate, type Type, withBase } from '../../../ir/types.ts';
import { Glsl, Spv } from '../grammar.generated.ts';
import {
  EXTENDED_OPERATIONS,
  INTERPOLATIONS,
  LOGICAL_OPERATIONS,
  NAN_AWARE_OPERATIONS,
  NEGATED_COMPARISONS,
  OPERATIONS,
  PACKED_DOTS,
  PAIRED_OPERATIONS,
  SWAPPED_COMPARISONS,
} from '../tables.ts';
import { Aggregate } from './aggregate.ts';
import { defineResult, readWideSelect } from './composites.ts';
import type { Reader } from './reader.ts';

interface Form {
  op: Opcode;
  swapped: boolean;
  negated: boolean;
}

/** By opcode. All of these are in the core of SPIR-V, whose numbers are small. */
const FORMS = new Array<Form | undefined>(256).fill(undefined);
for (const [opcode, op] of [...OPERATIONS, ...LOGICAL_OPERATIONS]) {
  FORMS[opcode] = { op, swapped: false, negated: false };
}
for (const [opcode, op] of SWAPPED_COMPARISONS) FORMS[opcode] = { op, swapped: true, negated: false };
for (const [opcode, ordered] of NEGATED_COMPARISONS) FORMS[opcode] = { ...FORMS[ordered]!, negated: true };

const EXTENDED = new Map([...EXTENDED_OPERATIONS, ...NAN_AWARE_OPERATIONS]);

/** Whether the sources of a per-component instruction plainly fit. The validator decides the other cases. */
function plainlyFits(instr: Instr): boolean {
  const { op, type } = instr;
  if (!op.has(Trait.PerComponent) || op.output.bits !== TIED || type.columns > 1 || type.bits < 16) return false;
  for (let i = 0; i < instr.arity; i++) {
    const use = instr.use(i);
    if (use.width !== type.components || use.def.type.columns > 1 || use.def.type.bits !== type.bits) return false;
    if (op.inputs[i].bits === FREE || op.inputs[i].width !== TIED) return false;
  }
  return true;
}

/** Builds `op` on the operands from word `first` on. */
function build(r: Reader, op: Opcode, type: Type, first: number, swapped = false): Value {
  const arity = op.inputs.length;
  if (r.count !== first + arity) throw r.fault('it has the wrong number of operands');
  const x = r.value(first);
  const y = arity > 1 ? r.value(first + 1) : undefined;
  const z = arity > 2 ? r.value(first + 2) : undefined;
  const instr = swapped
    ? r.b.emit(op, type, y, x)
    : r.b.emit(op, type, x, y, z, arity > 3 ? r.value(first + 3) : undefined);
  return plainlyFits(instr) ? instr : r.checked(instr);
}

/**
 * Reads an instruction that is one operation of the IR, and says whether it was.
 * @param first Where the operands start, which is one word later in OpSpecConstantOp.
 */
export function readArithmetic(r: Reader, opcode: Spv, first: number): boolean {
  const form = opcode < FORMS.length ? FORMS[opcode] : undefined;
  if (form === undefined) return false;
  const b = r.begin();
  const type = r.type(1);
  if (form.op === Op.bcsel && first === 3 && (isAggregate(type) || type.columns > 1)) readWideSelect(r, type);
  else {
    const result = build(r, form.op, type, first, form.swapped);
    r.define(2, form.negated ? b.inot(result) : result);
  }
  return true;
}

export function readVectorTimesScalar(r: Reader): void {
  r.begin();
  r.define(2, build(r, Op.fmul, r.valueType(1), 3));
}

/** Every cast that keeps the bits. Between equal sizes it is the value itself. */
export function readBitcast(r: Reader): void {
  const type = r.valueType(1);
  const value = r.value(3);
  const b = r.begin();
  if (r.opcode !== Spv.Bitcast && value.type.bits !== type.bits) r.define(2, r.checked(b.emit(Op.u2u, type, value)));
  else if (value.type.shape !== type.shape) r.define(2, r.checked(b.emit(Op.bitcast, type, value)));
  else if (value.isConstant) r.define(2, b.constant(type, value.constant));
  // An address carries its pointee in its type, which a later access chain needs.
  else if (type.kind === 'pointer' || b.flags & Flag.NonUniform) r.define(2, b.emit(Op.mov, type, value));
  else {
    r.castTypes.set(r.id(2), type);
    r.define(2, value);
  }
}

function definePair(r: Reader, first: Value, second: Value): void {
  const type = r.type(1);
  const fits = type.kind === 'struct' && type.members.length === 2;
  if (!fits || [first, second].some((part, i) => part.type.shape !== type.members[i].type.shape)) {
    throw r.misuse(1, 'a struct of its two results');
  }
  r.define(2, new Aggregate(type, [first, second]));
}

export function readPaired(r: Reader): void {
  const [, low, high] = PAIRED_OPERATIONS.find(([opcode]) => opcode === r.opcode)!;
  const { type } = r.value(3);
  r.begin();
  definePair(r, build(r, low, type, 3), build(r, high, type, 3));
}

/** The integer dot products. A sixth word says that each operand is four bytes in one word. */
export function readIntegerDot(r: Reader): void {
  const type = r.valueType(1);
  const b = r.begin();
  const isSigned = r.opcode !== Spv.UDot;
  const widen = (value: Value, signed: boolean): Value =>
    value.type.bits === type.bits ? value : r.checked(b.convert(signed ? Op.i2i : Op.u2u, value, type.bits));
  const [first, second] = [r.value(3), r.value(4)];
  const [, packed] = PACKED_DOTS.find(([opcode]) => opcode === r.opcode)!;
  const dot =
    r.count > 5
      ? widen(r.checked(b.alu(packed, first, second)), isSigned)
      : sumOf(b, r.checked(b.imul(widen(first, isSigned), widen(second, r.opcode === Spv.SDot))));
  defineResult(r, dot, type);
}

/** Modf and Frexp, whose second result is stored through a pointer or returned beside the first. */
function readSplit(r: Reader, which: Glsl): void {
  const { b } = r;
  const x = r.value(5);
  const type = withBase(x.type, 'float');
  let first: Value;
  let second: Value;
  if (which === Glsl.Modf || which === Glsl.ModfStruct) {
    second = r.checked(b.emit(Op.ftrunc, type, x));
    first = b.fsub(x, second);
  } else {
    first = r.checked(b.emit(Op.frexp_sig, type, x));
    second = b.frexp_exp(x);
  }
  if (which === Glsl.ModfStruct || which === Glsl.FrexpStruct) definePair(r, first, second);
  else {
    r.checked(b.store(r.pointer(6), second));
    defineResult(r, first, r.type(1));
  }
}

export function readGlslInstruction(r: Reader): void {
  const which: Glsl = r.word(4);
  const op = EXTENDED.get(which);
  const b = r.begin();
  if (op !== undefined) {
    if (which >= Glsl.NMin) b.flags |= Flag.NanAware;
    r.define(2, build(r, op, r.valueType(1), 5));
  } else if ([Glsl.Modf, Glsl.ModfStruct, Glsl.Frexp, Glsl.FrexpStruct].includes(which)) readSplit(r, which);
  else if (which === Glsl.PackDouble2x32 || which === Glsl.UnpackDouble2x32) {
    r.define(2, r.checked(b.emit(Op.bitcast, r.valueType(1), r.value(5))));
  } else {
    const interpolation = INTERPOLATIONS.find(([number]) => number === which)?.[1];
    if (interpolation === undefined) throw r.fault(`GLSL.std.450 has no instruction ${which}`);
    r.define(2, r.checked(b.emit(interpolation, r.valueType(1), r.pointer(5), r.count > 6 ? r.value(6) : undefined)));
  }
}

/** SPV_AMD_shader_trinary_minmax: the minimum, the maximum and the median of three, each for three types. */
export function readTrinary(r: Reader): void {
  const which = r.word(4) - 1;
  if (which < 0 || which > 8) throw r.fault(`there is no trinary instruction ${r.word(4)}`);
  const b = r.begin();
  const [min, max] = [
    [Op.fmin, Op.fmax],
    [Op.umin, Op.umax],
    [Op.imin, Op.imax],
  ][which % 3];
  const apply = (op: Opcode, x: Value, y: Value): Value => r.checked(b.emit(op, r.valueType(1), x, y));
  const [x, y, z] = [r.value(5), r.value(6), r.value(7)];
  if (which >= 6) r.define(2, apply(max, apply(min, x, y), apply(min, apply(max, x, y), z)));
  else r.define(2, apply(which < 3 ? min : max, apply(which < 3 ? min : max, x, y), z));
}

/** ALU instructions. */

import { encode } from '../../../ir/bits.ts';
import { Flag, type Instr } from '../../../ir/instr.ts';
import { OPCODES, type Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { broadcast, componentOf, fullMask, isBroadcast } from '../../../ir/swizzle.ts';
import { numericType, type Type } from '../../../ir/types.ts';
import { Glsl, Spv } from '../grammar.generated.ts';
import {
  EXTENDED_OPERATIONS,
  LOGICAL_OPERATIONS,
  NAN_AWARE_OPERATIONS,
  NEGATED_COMPARISONS,
  OPERATIONS,
  PACKED_DOTS,
  PAIRED_OPERATIONS,
} from '../tables.ts';
import type { Emitter } from './emitter.ts';

/** A table by opcode index, with 0 where there is no entry. */
function byOpcode(rows: readonly (readonly [number, Opcode])[]): Uint16Array {
  const table = new Uint16Array(OPCODES.length);
  for (const [number, op] of rows) table[op.index] = number;
  return table;
}

/** The one value of PackedVectorFormat. */
const PACKED_4X8 = 0;

const CORE = byOpcode(OPERATIONS);
const LOGICAL = byOpcode(LOGICAL_OPERATIONS);
const EXTENDED = byOpcode(EXTENDED_OPERATIONS);
const NAN_AWARE = byOpcode(NAN_AWARE_OPERATIONS);
const NEGATED = byOpcode(
  OPERATIONS.flatMap(([ordered, op]) =>
    NEGATED_COMPARISONS.flatMap(([not, of]) => (of === ordered ? [[not, op] as const] : [])),
  ),
);

/** The instructions whose integer operands may have either sign, whatever the result has. */
const SIGNLESS = byOpcode(
  [Op.ineg, Op.iadd, Op.isub, Op.imul, Op.idiv, Op.irem, Op.imod, Op.inot, Op.iand, Op.ior, Op.ixor, Op.ishl, Op.ishr]
    .concat(Op.ushr, Op.ieq, Op.ine, Op.ilt, Op.ige, Op.ult, Op.uge, Op.i2f, Op.u2f, Op.i2i, Op.u2u, Op.bit_count)
    .map((op) => [1, op]),
);

function literal(w: Emitter, type: Type, value: number): number {
  return w.constant(w.module.constant(type, new Array(type.components).fill(encode(value, type))));
}

/** A float comparison that only `inot` reads is written there, as its unordered opposite. */
function isNegatedComparison(instr: Instr): boolean {
  return (
    NEGATED[instr.op.index] !== 0 && instr.hasOneUse && instr.firstUse!.user.op === Op.inot && instr.firstUse!.isWhole
  );
}

/** A vector that is only ever read in parts need not be put together. */
function isReadWhole(vec: Instr): boolean {
  for (let use = vec.firstUse; use !== null; use = use.next) {
    if (use.isWhole && (use.user.op !== Op.store_deref || use.user.imm === fullMask(use.width))) return true;
  }
  return false;
}

function writeProduct(w: Emitter, instr: Instr, typeId: number): number {
  for (let scalar = 1; scalar >= 0 && instr.type.components > 1; scalar--) {
    const { def, swizzle } = instr.use(scalar);
    if (!isBroadcast(swizzle)) continue;
    const factor = w.read(def, broadcast(componentOf(swizzle, 0)), instr.type);
    return w.op(Spv.VectorTimesScalar, typeId, w.source(instr, 1 - scalar), factor);
  }
  return w.op(Spv.FMul, typeId, w.source(instr, 0), w.source(instr, 1));
}

function writeSelect(w: Emitter, instr: Instr, typeId: number): number {
  const { def, swizzle } = instr.use(0);
  const takesScalar = w.features.version >= '1.4' && isBroadcast(swizzle);
  const condition = takesScalar ? w.read(def, broadcast(componentOf(swizzle, 0)), def.type) : w.source(instr, 0);
  return w.op(Spv.Select, typeId, condition, w.source(instr, 1), w.source(instr, 2));
}

/** The second result of an instruction that yields two. */
function writeSecond(w: Emitter, instr: Instr, typeId: number, opcode: Spv): number {
  const pair = w.op(opcode, w.intern(Spv.TypeStruct, [typeId, typeId]), w.source(instr, 0), w.source(instr, 1));
  return w.op(Spv.CompositeExtract, typeId, pair, 1);
}

function writeFrexp(w: Emitter, instr: Instr, typeId: number): number {
  const { def, width } = instr.use(0);
  const parts = [numericType('float', def.type.bits, width), numericType('int', 32, width)];
  const pair = w.glsl(
    Glsl.FrexpStruct,
    w.intern(
      Spv.TypeStruct,
      parts.map((part) => w.type(part)),
    ),
    w.source(instr, 0),
  );
  return w.op(Spv.CompositeExtract, typeId, pair, instr.op === Op.frexp_sig ? 0 : 1);
}

/** Only a module that came with the capability may use it, since not every device has it. */
function writePackedDot(w: Emitter, instr: Instr, typeId: number): number {
  if (!w.features.capabilities.has('DotProductInput4x8BitPacked')) return 0;
  const [opcode] = PACKED_DOTS.find(([, op]) => op === instr.op)!;
  return w.op(opcode, typeId, w.source(instr, 0), w.source(instr, 1), PACKED_4X8);
}

/** The operations that are not one row of a table. Returns 0 for the rest. */
function writeSpecial(w: Emitter, instr: Instr, typeId: number): number {
  const { op, type } = instr;
  switch (op) {
    case Op.mat:
      return w.opList(
        Spv.CompositeConstruct,
        typeId,
        instr.sources().map((_, i) => w.source(instr, i)),
      );
    case Op.bitcast: {
      const { def, swizzle } = instr.use(0);
      return w.op(Spv.Bitcast, typeId, w.read(def, swizzle, def.type));
    }
    case Op.frcp:
      return w.op(Spv.FDiv, typeId, literal(w, type, 1), w.source(instr, 0));
    case Op.fsat:
      return w.glsl(Glsl.NClamp, typeId, w.source(instr, 0), literal(w, type, 0), literal(w, type, 1));
    case Op.b2f:
    case Op.b2i:
      return w.op(Spv.Select, typeId, w.source(instr, 0), literal(w, type, 1), literal(w, type, 0));
    case Op.frexp_sig:
    case Op.frexp_exp:
      return writeFrexp(w, instr, typeId);
    case Op.sdot_4x8:
    case Op.udot_4x8:
    case Op.sudot_4x8:
      return writePackedDot(w, instr, typeId);
    default: {
      const paired = PAIRED_OPERATIONS.find(([, , second]) => second === op);
      return paired === undefined ? 0 : writeSecond(w, instr, typeId, paired[0]);
    }
  }
}

/** Some of SPIR-V's instructions take only vectors, or only a change of size. */
function isDegenerate(instr: Instr): boolean {
  const { op } = instr;
  if (op === Op.fdot || op === Op.bany || op === Op.ball) return instr.use(0).width === 1;
  return (op === Op.f2f || op === Op.i2i || op === Op.u2u) && instr.src(0).type.bits === instr.type.bits;
}

function writeCore(w: Emitter, instr: Instr, typeId: number, opcode: Spv): number {
  const { op, arity } = instr;
  if (op === Op.fmul) return writeProduct(w, instr, typeId);
  if (op === Op.bcsel) return writeSelect(w, instr, typeId);
  if (op === Op.inot && isNegatedComparison(instr.src(0))) {
    const comparison = instr.src(0);
    return w.op(NEGATED[comparison.op.index], typeId, w.source(comparison, 0), w.source(comparison, 1));
  }
  if (isDegenerate(instr)) {
    if (op === Op.fdot) return writeProduct(w, instr, typeId);
    return w.op(Spv.CopyObject, typeId, w.source(instr, 0));
  }
  if (SIGNLESS[op.index] !== 0) {
    const logical = instr.src(0).type.bits === 1 ? LOGICAL[op.index] : opcode;
    return logical && w.op(logical, typeId, w.signless(instr, 0), arity > 1 ? w.signless(instr, 1) : undefined);
  }
  const x = w.source(instr, 0);
  const y = arity > 1 ? w.source(instr, 1) : undefined;
  return w.op(
    opcode,
    typeId,
    x,
    y,
    arity > 2 ? w.source(instr, 2) : undefined,
    arity > 3 ? w.source(instr, 3) : undefined,
  );
}

/** Writes an ALU instruction, or leaves it to be written where it is used. False if SPIR-V has nothing like it. */
export function writeAlu(w: Emitter, instr: Instr): boolean {
  const { op, arity } = instr;
  if (op === Op.mov || op === Op.column || isNegatedComparison(instr)) return true;
  if (op === Op.vec) {
    if (w.isSpecializing || isReadWhole(instr)) w.define(instr, w.whole(instr));
    return true;
  }
  const typeId = w.type(instr.type);
  const extended = (instr.has(Flag.NanAware) && NAN_AWARE[op.index]) || EXTENDED[op.index];
  let id: number;
  if (CORE[op.index] !== 0) id = writeCore(w, instr, typeId, CORE[op.index]);
  else if (extended === 0) id = writeSpecial(w, instr, typeId);
  else {
    const x = w.source(instr, 0);
    id = w.glsl(
      extended,
      typeId,
      x,
      arity > 1 ? w.source(instr, 1) : undefined,
      arity > 2 ? w.source(instr, 2) : undefined,
    );
  }
  if (id !== 0) w.result(instr, id);
  return id !== 0;
}

/** Whether OpSpecConstantOp can do the operation in a shader. */
export function isSpecializable(instr: Instr, version: string): boolean {
  const { op } = instr;
  if (op === Op.u2u) return version >= '1.4';
  if (op === Op.i2f || op === Op.u2f || op === Op.bit_count) return false;
  const others = [
    Op.mov,
    Op.vec,
    Op.mat,
    Op.column,
    Op.bcsel,
    Op.udiv,
    Op.umod,
    Op.f2f,
    Op.fquantize16,
    Op.b2i,
    Op.b2f,
  ];
  return SIGNLESS[op.index] !== 0 || others.includes(op);
}

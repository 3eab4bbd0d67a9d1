/**
 * WGSL evaluates constant expressions when it compiles, and rejects those that overflow, divide by zero or index out
 * of range, where other languages only leave the result undefined. So none may be left for it: operations on constants
 * are folded, and an operand that WGSL would reject is replaced by one that gives a result which the IR allows.
 */
import { decode } from '../../ir/bits.ts';
import type { Builder } from '../../ir/builder.ts';
import { evaluate, evaluateSpecialization, swizzleDatum } from '../../ir/evaluate.ts';
import type { Instr, Use, Value } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { componentsOf } from '../../ir/swizzle.ts';
import { type BaseType, BOOL, childCount, withBase } from '../../ir/types.ts';
import { expandComposite } from '../lower/composites.ts';
import { foldLoad } from '../opt/constant-folding.ts';
import { rewriteDeeply } from '../pass.ts';

const CHECKS_SECOND_OPERAND = [
  Op.idiv,
  Op.udiv,
  Op.idiv_total,
  Op.udiv_total,
  Op.irem,
  Op.umod,
  Op.ishl,
  Op.ishr,
  Op.ushr,
];

/** An undef is written as zero. */
const isKnown = ({ op }: Value): boolean => op === Op.constant || op === Op.undef;

function known(b: Builder, { def, swizzle }: Use): Value {
  const { type, constant } = swizzleDatum(def.isConstant ? def : b.zero(def.type), swizzle);
  return b.constant(type, constant);
}

/** Reads the constant channels of a `vec` directly, as the text would show them. */
function seeThroughVec(b: Builder, use: Use): boolean {
  const parts = componentsOf(use.swizzle).map((component) => use.def.use(component));
  if (!parts.every(({ def }) => isKnown(def))) return false;
  use.set(b.vec(parts.map((part) => known(b, part))), parts.length);
  return true;
}

function fold(b: Builder, instr: Instr): Value | null {
  for (let i = 0; i < instr.arity; i++) if (!isKnown(instr.src(i))) return null;
  const sources = instr.sources().map((use) => known(b, use));
  return b.constant(instr.type, evaluate(instr.op, instr.type, sources, instr.imm));
}

/** Passes each integer of a constant source through `limit`. */
function limitSource(b: Builder, use: Use, limit: (value: number) => number, signed = false): boolean {
  if (!isKnown(use.def)) return false;
  const constant = known(b, use);
  const values = constant.constant.map((_, i) => (signed ? constant.intAt(i) : constant.uintAt(i)));
  if (values.every((value) => limit(value) === value)) return false;
  const bits = values.map((value) => limit(value) >>> 0);
  use.set(b.constant(constant.type, bits), bits.length);
  return true;
}

/** How far an index is searched for something that is not constant. */
const CONSTANT_DEPTH = 6;

/** Whether its text would be a constant expression, as that of unoptimised code can be. */
function isOfConstants(value: Value, depth: number): boolean {
  if (value.op.kind !== 'alu' || depth === 0) return isKnown(value);
  return value.sources().every(({ def }) => isOfConstants(def, depth - 1));
}

/** Brings the constant index of a `deref_array` or a `vector_extract` into range. GLSL too rejects one that is not. */
export function limitIndex(b: Builder, instr: Instr): boolean {
  const { type } = instr.src(0);
  const isOpen = type.kind === 'array' && (type.length === 0 || type.specLength !== null);
  const count = instr.op === Op.vector_extract ? instr.use(0).width : isOpen ? Infinity : childCount(type);
  if (!isOfConstants(instr.src(1), CONSTANT_DEPTH)) return false;
  const { type: indexType, constant } = evaluateSpecialization(instr.src(1));
  const index = b.constant(indexType, constant);
  if (index.type.components === 1 && index.intAt() >= 0 && index.intAt() < count) return false;
  const isFolded = index !== instr.src(1);
  instr.use(1).set(index);
  return limitSource(b, instr.use(1), (value) => Math.max(0, Math.min(value, count - 1)), true) || isFolded;
}

/** Whether both bounds are constant and, in some component, not in the order that `inOrder` asks for. */
function hasBadBounds(
  b: Builder,
  instr: Instr,
  first: number,
  inOrder: (low: number, high: number) => boolean,
): boolean {
  if (!isKnown(instr.src(first)) || !isKnown(instr.src(first + 1))) return false;
  const type = withBase(instr.type, instr.op.output.base as BaseType);
  const [low, high] = [first, first + 1].map((i) => known(b, instr.use(i)).constant);
  return !low.every((bits, i) => inOrder(decode(bits, type), decode(high[i], type)));
}

/** One step takes an exponent as far as WGSL lets a constant one go, and another the rest of the way. */
function splitExponent(b: Builder, instr: Instr): Value | null {
  if (!instr.src(1).isConstant) return null;
  const most = instr.type.bits === 16 ? 16 : 128;
  const exponent = known(b, instr.use(1));
  const wanted = exponent.constant.map((_, i) => Math.min(exponent.intAt(i), 3 * most));
  if (wanted.every((value) => value <= most)) return null;
  const type = withBase(exponent.type, 'int');
  const first = b.literal(type, ...wanted.map((value) => Math.min(value, most)));
  const rest = b.literal(type, ...wanted.map((value) => Math.max(value - most, 0)));
  return b.ldexp(b.ldexp(b.read(instr.use(0)), first), rest);
}

function hasBadField(instr: Instr): boolean {
  const [offset, width] = [instr.use(instr.arity - 2), instr.use(instr.arity - 1)];
  if (!offset.def.isConstant || !width.def.isConstant) return false;
  const [start, count] = [offset, width].map(({ def, swizzle }) => Number(swizzleDatum(def, swizzle).constant[0]));
  return start + count > instr.type.bits;
}

const isOverride = (value: Value): boolean => value.floats && value.block !== null;

/**
 * WGSL evaluates an expression on overrides when the pipeline is made, with the same errors, even in a branch that
 * would not run. Reading one override through a move, which is written as a `let`, leaves it to run time.
 */
function shieldOverrides(b: Builder, instr: Instr): boolean {
  const { op, arity } = instr;
  let shielded = -1;
  for (let i = 0; i < arity; i++) {
    if (isOverride(instr.src(i))) shielded = i;
    else if (!isKnown(instr.src(i)) && (i > 0 || !CHECKS_SECOND_OPERAND.includes(op))) return false;
  }
  if (shielded < 0 || op === Op.mov || op.output.base === 'bool' || instr.type.bits === 1) return false;
  const use = instr.use(shielded);
  use.set(b.emit(Op.mov, use.def.type, use.def));
  return true;
}

export function avoidConstantError(b: Builder, instr: Instr): Value | boolean | null {
  const { op } = instr;
  if (op === Op.load_deref) return foldLoad(b.module, instr);
  if (op === Op.deref_array) return limitIndex(b, instr);
  if (op.kind !== 'alu') return null;
  let sawThrough = false;
  for (let i = 0; i < instr.arity; i++) {
    if (instr.src(i).op === Op.vec && !instr.use(i).isWhole && seeThroughVec(b, instr.use(i))) sawThrough = true;
  }
  return fold(b, instr) ?? (shieldOverrides(b, instr) || limitOperands(b, instr) || sawThrough);
}

/** `true || x` and `false && x` are constant expressions too. */
function shortCircuited(b: Builder, instr: Instr): Value | null {
  const left = instr.type === BOOL && isKnown(instr.src(0)) ? known(b, instr.use(0)) : null;
  return left === b.bool(instr.op === Op.ior) ? left : null;
}

function limitOperands(b: Builder, instr: Instr): Value | boolean | null {
  switch (instr.op) {
    case Op.ior:
    case Op.iand:
      return shortCircuited(b, instr);
    case Op.idiv:
    case Op.udiv:
    case Op.idiv_total:
    case Op.udiv_total:
    case Op.irem:
    case Op.umod:
      // Dividing by 1 gives what WGSL gives for 0 at run time.
      return limitSource(b, instr.use(1), (divisor) => divisor || 1);
    case Op.ishl:
    case Op.ishr:
    case Op.ushr:
      return limitSource(b, instr.use(1), (count) => count % 32);
    case Op.vector_extract:
      return limitIndex(b, instr);
    case Op.fclamp:
    case Op.iclamp:
    case Op.uclamp:
      return hasBadBounds(b, instr, 1, (low, high) => low <= high) && expandComposite(b, instr);
    case Op.fsmoothstep:
      return hasBadBounds(b, instr, 0, (low, high) => low < high) && expandComposite(b, instr);
    case Op.ldexp:
      return splitExponent(b, instr);
    case Op.ubitfield_extract:
    case Op.ibitfield_extract:
    case Op.bitfield_insert:
      return hasBadField(instr) && b.zero(instr.type);
    default:
      return null;
  }
}

/** Hides the constant expressions that WGSL would reject. */
export function avoidConstantErrors(module: Module): boolean {
  return rewriteDeeply(module, avoidConstantError);
}

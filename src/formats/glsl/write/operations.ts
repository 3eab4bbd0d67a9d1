/** Says the operations that a version of GLSL lacks in terms of those that it has. */
import type { Builder } from '../../../ir/builder.ts';
import { defaultSize } from '../../../ir/evaluate.ts';
import { type Deref, Flag, Instr, type Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { isBroadcast } from '../../../ir/swizzle.ts';
import { vectorOf, withoutArrays } from '../../../ir/types.ts';
import { isBitOperationOfOtherSize, Lacks } from '../../../passes/lower/alu/lacks.ts';
import { buildWithout, replaceDeeply } from '../../../passes/lower/alu/lower-alu.ts';
import { isIndirect, stepsOf } from '../../../passes/lower/derefs.ts';
import { rewriteInstrs } from '../../../passes/pass.ts';
import { limitIndex } from '../../../passes/webgpu/constants.ts';
import { lazy } from '../lazy.ts';
import { contains, isOpaque } from '../read/types.ts';
import { glslFunctions, isForDoubles } from './functions.ts';
import { splitBarrier } from './intrinsics.ts';
import type { Target } from './target.ts';
import { lowerShadowLevel } from './textures.ts';

/** Those that are an operator or a constructor in every version. */
const spelt = lazy(
  () =>
    new Set([
      ...[Op.mov, Op.vec, Op.mat, Op.column, Op.vector_extract, Op.frcp, Op.fneg, Op.ineg, Op.inot],
      ...[Op.fadd, Op.fsub, Op.fmul, Op.fdiv, Op.iadd, Op.isub, Op.imul, Op.idiv, Op.udiv, Op.umod],
      ...[Op.ishl, Op.ishr, Op.ushr, Op.flt, Op.fge, Op.feq, Op.fneu, Op.ieq, Op.ine, Op.ilt, Op.ige, Op.ult, Op.uge],
      ...[Op.mat_times_scalar, Op.mat_times_vec, Op.vec_times_mat, Op.mat_times_mat],
      ...[Op.f2f, Op.f2i, Op.f2u, Op.i2f, Op.u2f, Op.i2i, Op.u2u, Op.b2f, Op.b2i],
    ]),
);

/** Tells a recipe which other operations it cannot lean on. */
function lacksOf(target: Target): Lacks {
  return new Lacks([...glslFunctions()].filter(([, { needs }]) => !target.has(needs)).map(([{ name }]) => name));
}

/** Where there is no finer derivative, the plain one serves. */
const PLAIN_DERIVATIVES = new Map([
  ...[Op.ddx_fine, Op.ddx_coarse].map((op) => [op, Op.ddx] as const),
  ...[Op.ddy_fine, Op.ddy_coarse].map((op) => [op, Op.ddy] as const),
  ...[Op.fwidth_fine, Op.fwidth_coarse].map((op) => [op, Op.fwidth] as const),
]);

const readAll = (b: Builder, instr: Instr): Value[] => instr.sources().map((use) => b.read(use));

function byChannel(b: Builder, instr: Instr): Value {
  const sources = readAll(b, instr);
  const channel = (i: number): Value =>
    b.emit(instr.op, vectorOf(instr.type, 1), ...sources.map((source) => b.channel(source, i)));
  return b.vec(Array.from({ length: instr.type.components }, (_, i) => channel(i)));
}

/** GLSL changes the size of components only between a scalar and a vector. */
function splitBitcast(b: Builder, instr: Instr): Value | null {
  const { type } = instr;
  const { width } = instr.use(0);
  if (width === 1 || type.components === 1) return null;
  const source = b.read(instr.use(0));
  const count = Math.min(width, type.components);
  const channels = b.channels(source);
  const group = (i: number): Value => b.vec(channels.slice((i * width) / count, ((i + 1) * width) / count));
  return b.vec(
    Array.from({ length: count }, (_, i) => b.emit(Op.bitcast, vectorOf(type, type.components / count), group(i))),
  );
}

/** GLSL leaves `%` undefined for a negative operand, as does Vulkan for SPIR-V's. */
function remainder(b: Builder, instr: Instr, target: Target): Value | null {
  const { language } = target.module.origin;
  const isUndefinedAnyway = language === 'glsl' || (language === 'spirv' && instr.op === Op.imod);
  if (isUndefinedAnyway && target.has('130 300es EXT_gpu_shader4')) return null;
  const [x, y] = readAll(b, instr);
  const rest = b.isub(x, b.imul(b.idiv(x, y), y));
  if (instr.op === Op.irem || isUndefinedAnyway) return rest;
  return b.bcsel(b.iand(b.ine(rest, 0), b.ine(b.ilt(rest, 0), b.ilt(y, 0))), b.iadd(rest, y), rest);
}

/** GLSL's `min` and `max` may give either operand for a NaN. */
function ignoreNan(b: Builder, instr: Instr): Value {
  const [x, y, z] = readAll(b, instr);
  b.flags &= ~Flag.NanAware;
  const choose = (op: typeof Op.fmin, p: Value, q: Value): Value =>
    b.bcsel(b.fisnan(p), q, b.bcsel(b.fisnan(q), p, b.alu(op, p, q)));
  return instr.op === Op.fclamp ? choose(Op.fmin, choose(Op.fmax, x, y), z) : choose(instr.op, x, y);
}

const DOUBLE_WORD = [Op.uadd_carry, Op.usub_borrow, Op.umul_high, Op.imul_high];

/** GLSL would refuse a wider integer for these, and silently widen a narrower one. */
function isOfOtherSize(instr: Instr): boolean {
  return isBitOperationOfOtherSize(instr) || (instr.type.bits !== 32 && DOUBLE_WORD.includes(instr.op));
}

function lowerAlu(b: Builder, instr: Instr, target: Target): Value | boolean | null {
  const { op, type } = instr;
  if (op === Op.vector_extract) return instr.use(0).width === 1 ? b.read(instr.use(0)) : limitIndex(b, instr);
  if (spelt().has(op)) return null;
  switch (op) {
    case Op.iand:
    case Op.ior:
      return type.bits === 1 && type.components > 1 ? byChannel(b, instr) : null;
    case Op.ixor:
      return null;
    case Op.bcsel: {
      const hasMix = type.base === 'float' ? target.since(130, 300) : target.since(450, 310);
      return hasMix || isBroadcast(instr.use(0).swizzle) ? null : byChannel(b, instr);
    }
    case Op.irem:
    case Op.imod:
      return remainder(b, instr, target);
    case Op.bitcast:
      return splitBitcast(b, instr);
    default:
      if (instr.has(Flag.NanAware) && (op === Op.fmin || op === Op.fmax || op === Op.fclamp)) {
        return ignoreNan(b, instr);
      }
  }
  const known = glslFunctions().get(op);
  if (known !== undefined && !isOfOtherSize(instr) && (target.has(known.needs) || isForDoubles(instr))) return null;
  // Nothing can stand in for the conversions to and from half floats.
  if (op === Op.pack_half_2x16 || op === Op.unpack_half_2x16) return null;
  return buildWithout(b, instr, lacksOf(target));
}

/** Whether a step picks one of an array of textures or buffers, by an index that is no constant. */
export function choosesResource(step: Deref): boolean {
  if (!isIndirect(step) || step.src(1).op === Op.spec_constant) return false;
  const element = withoutArrays(step.type);
  return (
    contains(element, isOpaque) || (element.kind === 'struct' && element.block && !step.mode.startsWith('shader_'))
  );
}

/** A constant index must lie within the default of a specialised length, which glslang takes for 1 if it is computed. */
function limitToLength(b: Builder, step: Deref, { vulkan }: Target): boolean {
  const [{ type }, index] = [step.src(0), step.src(1)];
  const length = type.kind === 'array' ? type.specLength : null;
  if (length === null || !index.isConstant) return false;
  const known = vulkan && length.op !== Op.spec_constant ? null : defaultSize(length);
  if (index.uintAt() < (known ?? 1)) return false;
  step.use(1).set(b.umin(b.isub(length, 1), index.uintAt()));
  return true;
}

/** Only GLSL 4.40 interpolates one component, as SPIR-V can, and GLSL ES interpolates no member of a struct. */
function interpolateWhole(b: Builder, instr: Instr, target: Target): Value | null {
  const [input, ...place] = instr.sources().map(({ def }) => def);
  const isInStruct = ({ type }: Deref): boolean => type.kind === 'struct' && !type.block;
  if (target.es && stepsOf(input).some((step) => isInStruct(step.src(0)))) {
    throw target.refusal('the interpolation of a member of a struct', instr);
  }
  if (input.op !== Op.deref_array || input.src(0).type.columns !== 1) return null;
  const vector = input.src(0);
  return b.vector_extract(b.intrinsic(instr.op, vector.type, [vector, ...place]), input.src(1));
}

function lowerOperation(b: Builder, instr: Instr, target: Target): Value | boolean | null {
  const { op } = instr;
  if (op.kind === 'alu') return lowerAlu(b, instr, target);
  if (op === Op.deref_array) return limitIndex(b, instr) || limitToLength(b, instr, target);
  if (op.kind === 'intrinsic' && op.name.startsWith('interp_at')) return interpolateWhole(b, instr, target);
  if (op === Op.txl) return lowerShadowLevel(b, instr, target);
  if (op === Op.barrier) return splitBarrier(b, instr, target);
  if (op === Op.read_invocation && !instr.src(1).isConstant) instr.op = Op.shuffle;
  if (op.kind === 'intrinsic' && PLAIN_DERIVATIVES.has(op) && !target.has(glslFunctions().get(op)!.needs)) {
    instr.op = PLAIN_DERIVATIVES.get(op)!;
  }
  return instr.op !== op;
}

export function lowerOperations(target: Target): void {
  rewriteInstrs(target.module, (b, first) => {
    let isChanged = false;
    const isReplaced = replaceDeeply(b, first, (instr) => {
      const result = lowerOperation(b, instr, target);
      isChanged ||= result === true;
      return result instanceof Instr ? result : null;
    });
    return isReplaced || isChanged;
  });
}

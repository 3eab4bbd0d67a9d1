/**
 * Adds the guards that keep what WGSL defines and SPIR-V and GLSL do not: division by zero, shift counts, conversions
 * out of range, reversed bounds, indices and texels out of bounds, and zeroed workgroup memory. Constants that are in
 * range get no guard; the optimiser removes the others where it can prove a range.
 *
 *     %2 = deref_array @lights, %1     →     %a = umin %1, 7u
 *                                            %2 = deref_array @lights, %a
 *
 * It does nothing unless the module's origin says `needsGuards`, and so it runs once however often it is called.
 */
import type { Builder } from '../../ir/builder.ts';
import type { Deref, Instr, Value } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { componentsOf } from '../../ir/swizzle.ts';
import { childCount, I32, type ImageType, U32, vectorOf } from '../../ir/types.ts';
import { rewriteInstrs } from '../pass.ts';
import { expandComposite } from './composites.ts';
import { zeroSharedMemory } from './zero-shared.ts';

export interface GuardOptions {
  /**
   * Before 4.30 GLSL cannot count a texture's levels, and before 4.50 its samples. A fetch beyond them is then left to
   * the context's robust access, which in WebGL gives zeros, as WGSL allows.
   */
  glslVersion?: string;
}

const LOWEST_INT = -0x8000_0000;
const LARGEST_F16 = 65504;
/** The largest 32-bit floats that fit an i32 and a u32. */
const LAST_SIGNED = 0x7fff_ff80;
const LAST_UNSIGNED = 0xffff_ff00;

/** The channels of a source as numbers, if it is constant. */
function knownChannels(instr: Instr, source: number, as: 'floatAt' | 'intAt' | 'uintAt'): number[] | null {
  const { def, swizzle } = instr.use(source);
  return def.isConstant ? componentsOf(swizzle).map((component) => def[as](component)) : null;
}

function replaceSource(instr: Instr, source: number, value: Value): true {
  instr.use(source).set(value, value.type.components);
  return true;
}

/** Dividing by 1 gives what WGSL asks for where the quotient does not exist: the dividend, and no remainder. */
function guardUnsignedDivision(b: Builder, instr: Instr): Value | null {
  if (knownChannels(instr, 1, 'uintAt')?.every((divisor) => divisor !== 0)) return null;
  return b.alu(instr.op === Op.umod ? Op.umod : Op.udiv, b.read(instr.use(0)), b.umax(b.read(instr.use(1)), 1));
}

function guardSignedDivision(b: Builder, instr: Instr): Value | null {
  const isSafe = knownChannels(instr, 1, 'intAt')?.every((divisor) => divisor !== 0 && divisor !== -1);
  if (isSafe && instr.op !== Op.irem) return null;
  const dividend = b.read(instr.use(0));
  let divisor = b.read(instr.use(1));
  if (!isSafe) {
    const overflows = b.iand(b.ieq(dividend, LOWEST_INT), b.ieq(divisor, -1));
    divisor = b.bcsel(b.ior(b.ieq(divisor, 0), overflows), b.int(1), divisor);
  }
  const quotient = b.idiv(dividend, divisor);
  // Vulkan and GLSL leave the remainder undefined if either operand is negative.
  return instr.op === Op.irem ? b.isub(dividend, b.imul(quotient, divisor)) : quotient;
}

function guardShift(b: Builder, instr: Instr): boolean {
  const { bits } = instr.type;
  if (knownChannels(instr, 1, 'uintAt')?.every((count) => count < bits)) return false;
  return replaceSource(instr, 1, b.iand(b.read(instr.use(1)), bits - 1));
}

function guardConversion(b: Builder, instr: Instr): boolean {
  const value = b.read(instr.use(0));
  const limit = value.type.bits === 16 ? LARGEST_F16 : Infinity;
  const [low, high] = instr.op === Op.f2i ? [LOWEST_INT, LAST_SIGNED] : [0, LAST_UNSIGNED];
  return replaceSource(instr, 0, b.fclamp(value, Math.max(low, -limit), Math.min(high, limit)));
}

/** WGSL gives clamps and smooth steps by their formulas, whichever bound is the lower. */
function guardBounds(b: Builder, instr: Instr, firstBound: number, as: 'floatAt' | 'intAt' | 'uintAt'): Value | null {
  const lows = knownChannels(instr, firstBound, as);
  const highs = knownChannels(instr, firstBound + 1, as);
  return highs !== null && lows?.every((low, i) => low < highs[i]) ? null : expandComposite(b, instr);
}

/** Read as unsigned, a negative index is too large as well. */
function guardIndex(b: Builder, instr: Instr, length: number): boolean {
  const known = knownChannels(instr, 1, 'uintAt');
  if (known !== null && known[0] < length) return false;
  return replaceSource(instr, 1, known === null ? b.umin(b.read(instr.use(1)), length - 1) : b.int(length - 1));
}

function guardElement(b: Builder, deref: Deref): boolean {
  const array = deref.src(0);
  const index = deref.src(1);
  const { type } = array;
  if (type.kind !== 'array' || (type.length > 0 && type.specLength === null)) {
    return guardIndex(b, deref, childCount(type));
  }
  // Every array has at least one element.
  if (index.isConstant && index.uintAt() === 0) return false;
  const length = type.specLength ?? b.intrinsic(Op.array_length, U32, [array]);
  return replaceSource(deref, 1, b.umin(index, b.isub(length, 1)));
}

/** Stores need no guard: Vulkan and OpenGL drop those that are out of bounds, as WGSL allows. */
function guardTexelLoad(b: Builder, load: Instr, { glslVersion = '' }: GuardOptions): boolean {
  const texture = load.src(0);
  const version = Number.parseInt(glslVersion, 10) || Infinity;
  const keepBelow = (source: 'lod' | 'ms_index' | 'coord', limit: () => Value): void => {
    const value = load.labelled(source);
    if (value === null || (value.isConstant && value.constant.every((bits) => bits === 0))) return;
    load.setLabelled(source, b.umin(value, b.isub(limit(), 1)));
  };
  if (version >= 430) keepBelow('lod', () => b.texture(Op.query_levels, I32, { texture }));
  if (version >= 450) keepBelow('ms_index', () => b.texture(Op.texture_samples, I32, { texture }));
  const sizeOp = (texture.type as ImageType).image.usage === 'storage' ? Op.image_size : Op.txs;
  const sizeType = vectorOf(I32, load.labelled('coord')!.type.components);
  keepBelow('coord', () => b.texture(sizeOp, sizeType, { texture, lod: load.labelled('lod') }));
  return true;
}

function guard(b: Builder, instr: Instr, options: GuardOptions): Value | boolean | null {
  switch (instr.op) {
    case Op.deref_array:
      return guardElement(b, instr);
    case Op.vector_extract:
      return guardIndex(b, instr, instr.use(0).width);
    case Op.udiv_total:
    case Op.umod:
      return guardUnsignedDivision(b, instr);
    case Op.idiv_total:
    case Op.idiv:
    case Op.irem:
      return guardSignedDivision(b, instr);
    case Op.ishl:
    case Op.ishr:
    case Op.ushr:
      return guardShift(b, instr);
    case Op.f2i:
    case Op.f2u:
      return guardConversion(b, instr);
    case Op.fclamp:
      return guardBounds(b, instr, 1, 'floatAt');
    case Op.iclamp:
      return guardBounds(b, instr, 1, 'intAt');
    case Op.uclamp:
      return guardBounds(b, instr, 1, 'uintAt');
    case Op.fsmoothstep:
      return guardBounds(b, instr, 0, 'floatAt');
    case Op.txf:
    case Op.txf_ms:
    case Op.image_load:
      return guardTexelLoad(b, instr, options);
    default:
      return null;
  }
}

export function lowerDefinedBehaviour(module: Module, options: GuardOptions = {}): boolean {
  if (!module.origin.needsGuards) return false;
  const { needsGuards: _, ...origin } = module.origin;
  module.origin = origin;
  rewriteInstrs(module, (b, instr) => guard(b, instr, options));
  zeroSharedMemory(module);
  return true;
}

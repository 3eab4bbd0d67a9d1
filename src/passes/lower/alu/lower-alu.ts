/**
 * Rewrites the operations that a target lacks in terms of those that it has. What a rewrite builds is lowered in turn.
 *
 *     lacks fmod and fdiv:     %r = fmod %a, %b     →     %1 = frcp %b
 *                                                         %2 = fmul %a, %1
 *                                                         %3 = ffloor %2
 *                                                         %4 = fmul %b, %3
 *                                                         %r = fsub %a, %4
 */
import type { Builder } from '../../../ir/builder.ts';
import { Flag, type Instr, type Value } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { withBits } from '../../../ir/types.ts';
import { forEachBetween } from '../../../ir/walk.ts';
import { rewriteInstrs, rewriteKind } from '../../pass.ts';
import { expandComposite } from '../composites.ts';
import { splitPhi } from '../split-phi.ts';
import { divisionRecipes } from './division.ts';
import { FLOAT_RECIPES } from './float.ts';
import { INT64_RECIPES } from './int64.ts';
import { INTEGER_RECIPES } from './integer.ts';
import { Lacks, type Recipes, workingBits } from './lacks.ts';
import { PACK_RECIPES } from './pack.ts';
import { TRANSCENDENTAL_RECIPES } from './transcendental.ts';

export interface AluOptions {
  /** Opcodes, each at every size or at one: `fdiv`, `imul@64`. */
  lacks?: readonly string[] | Lacks;
  /** Divides 8-bit integers as 16-bit floats. */
  halfFloatDivision?: boolean;
}

const RECIPES: Recipes = { ...FLOAT_RECIPES, ...TRANSCENDENTAL_RECIPES, ...INTEGER_RECIPES, ...PACK_RECIPES };
const WITH_DIVISION = [false, true].map((halfFloats) => ({ ...RECIPES, ...divisionRecipes(halfFloats) }));

/** Far deeper than any chain of recipes, unless the lacks make them build each other. */
const MAX_DEPTH = 32;

/** Builds, before `instr`, the same result without its operation. */
export function buildWithout(b: Builder, instr: Instr, lacks: Lacks, halfFloatDivision = false): Value {
  const name = instr.op.name as keyof Recipes;
  const recipe =
    (workingBits(instr) === 64 ? INT64_RECIPES[name] : undefined) ?? WITH_DIVISION[Number(halfFloatDivision)][name];
  if (recipe === undefined && instr.op.expand === null) {
    throw b.module.error(`the target lacks ${name}, and nothing can stand in for it`, instr);
  }
  // A recipe may work on bits, or need more precision on the way than its result has.
  if (recipe !== undefined) b.flags &= ~Flag.Relaxed;
  const read = (): Value[] => instr.sources().map((use) => b.read(use));
  const result = recipe === undefined ? expandComposite(b, instr) : recipe(b, read(), instr, lacks);
  // Recipes compare to 1-bit booleans.
  return result.type.bits === instr.type.bits ? result : b.emit(Op.i2i, instr.type, result);
}

/** Replaces `instr` by what `build` makes of it, if anything, and so on for each instruction of that. */
export function replaceDeeply(b: Builder, instr: Instr, build: (instr: Instr) => Value | null, depth = 0): boolean {
  const { block, prev, next } = instr;
  const result = build(instr);
  if (result === null) return false;
  if (depth > MAX_DEPTH) throw b.module.error(`the target also lacks what could stand in for ${instr.op.name}`, instr);
  instr.replaceWith(result);
  forEachBetween(block!, prev, next, (built) => {
    // Swizzles that the builder saw through are left unused.
    if (built.firstUse === null && built !== result) built.remove();
    else replaceDeeply(b.replacing(built), built, build, depth + 1);
  });
  return true;
}

export function lowerAlu(module: Module, options: AluOptions = {}): boolean {
  const lacks = Lacks.from(options.lacks);
  const lower = (b: Builder, first: Instr): boolean =>
    replaceDeeply(b, first, (instr) =>
      lacks.covers(instr) ? buildWithout(b, instr, lacks, options.halfFloatDivision) : null,
    );
  return rewriteInstrs(module, lower, lacks.sizes);
}

export const DIVISIONS = ['idiv', 'udiv', 'irem', 'imod', 'umod'];

/** The 64-bit integer operations, in classes that hardware tends to have or lack together. */
export const INT64_CLASSES = {
  add: ['iadd', 'isub', 'ineg'],
  carry: ['uadd_carry', 'usub_borrow', 'uadd_sat', 'usub_sat'],
  multiply: ['imul', 'amul', 'imul_high', 'umul_high'],
  divide: DIVISIONS,
  compare: ['ieq', 'ine', 'ilt', 'ige', 'ult', 'uge', 'ball_iequal', 'bany_inequal'],
  select: ['bcsel', 'imin', 'imax', 'umin', 'umax', 'iclamp', 'uclamp', 'iabs', 'isign'],
  logic: ['inot', 'iand', 'ior', 'ixor'],
  shift: ['ishl', 'ishr', 'ushr', 'urol', 'uror', 'ubitfield_extract', 'ibitfield_extract', 'bitfield_insert'],
  bytes: ['extract_u8', 'extract_i8', 'extract_u16', 'extract_i16', 'insert_u8', 'insert_u16'],
  count: ['bit_count', 'bitfield_reverse', 'find_lsb', 'ufind_msb', 'ifind_msb'],
  convert: ['i2i', 'u2u', 'b2i', 'i2f', 'u2f', 'f2i', 'f2u'],
};

export const atSize = (bits: number, names: readonly string[]): string[] => names.map((name) => `${name}@${bits}`);

/** Does the chosen classes of 64-bit integer operation, by default all, on 32-bit halves. */
export function lowerInt64(module: Module, { classes }: { classes?: readonly string[] } = {}): boolean {
  const chosen = Object.entries(INT64_CLASSES).flatMap(([name, ops]) => (classes?.includes(name) === false ? [] : ops));
  return lowerAlu(module, { lacks: atSize(64, chosen) });
}

/** Makes two 32-bit phis of each 64-bit one. */
export function lower64bitPhis(module: Module): boolean {
  return rewriteKind(module, 'phi', (b, phi) => {
    if (phi.type.bits !== 64 || phi.type.columns > 1) return false;
    const halfOf = (whole: Value, i: number): Value =>
      i === 0 ? b.unpack_64_2x32_split_x(whole) : b.unpack_64_2x32_split_y(whole);
    const [low, high] = splitPhi(b, phi, withBits(phi.type, 32), 2, halfOf);
    return b.pack_64_2x32_split(low, high);
  });
}

/** Rewrites integer division without dividing. Division and remainder up to 32 bits. */
export function lowerIdiv(module: Module, { halfFloatDivision }: AluOptions = {}): boolean {
  return lowerAlu(module, { lacks: [8, 16, 32].flatMap((bits) => atSize(bits, DIVISIONS)), halfFloatDivision });
}

/** Takes significands and exponents by bit operations. */
export function lowerFrexp(module: Module): boolean {
  return lowerAlu(module, { lacks: ['frexp_sig', 'frexp_exp'] });
}

/** Bitcasts between sizes and half packs become their split, scalar forms. */
export function lowerPack(module: Module): boolean {
  return lowerAlu(module, { lacks: ['bitcast', 'pack_half_2x16', 'unpack_half_2x16'] });
}

export interface FlrpOptions {
  /** All by default. */
  sizes?: readonly number[];
  /** True by default. If false, an inexact flrp becomes `a + t × (b - a)`, which can miss `b` at t = 1. */
  alwaysPrecise?: boolean;
}

/** Rewrites `flrp` as products and sums. */
export function lowerFlrp(module: Module, { sizes, alwaysPrecise = true }: FlrpOptions = {}): boolean {
  return rewriteInstrs(module, (b, instr) => {
    if (instr.op !== Op.flrp || sizes?.includes(instr.type.bits) === false) return false;
    if (alwaysPrecise || instr.has(Flag.Exact)) return expandComposite(b, instr);
    const [from, to, t] = instr.sources().map((use) => b.read(use));
    return b.fadd(from, b.fmul(t, b.fsub(to, from)));
  });
}

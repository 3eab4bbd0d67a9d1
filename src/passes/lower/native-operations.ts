/**
 * Forms the operations that some hardware has but no source language does, out of the code that spells them out.
 *
 *     %1 = ushr %a, 8u
 *     %2 = iand %1, 255u     →     %2 = extract_u8 %a, 1u
 */
import type { Module } from '../../ir/module.ts';
import { applyRules } from '../rules/matcher.ts';
import { RuleSet } from '../rules/rule-set.ts';
import { Lacks } from './alu/lacks.ts';

export interface NativeOptions {
  /** What must not be formed, as for `lowerAlu`. */
  lacks?: readonly string[] | Lacks;
}

/** These span a vector, and so must be seen before it is taken apart. */
const VECTOR_RULES = new RuleSet([
  'ball(feq?(a, b)) => ball_fequal(a, b)',
  'ball(ieq?(a@32, b)) => ball_iequal(a, b)',
  'bany(fneu?(a, b)) => bany_fnequal(a, b)',
  'bany(ine?(a@32, b)) => bany_inequal(a, b)',
  'fdot(vec(x, y, z, 1.0), b) => fdph(vec(x, y, z), b)',
]);

/** These hide what the optimiser looks for, and so come after it. */
const CHANNEL_RULES = new RuleSet([
  '~fsub(fmul?(a, b), c) => ffma(a, b, fneg(c))',
  '~fsub(c, fmul?(a, b)) => ffma(fneg(a), b, c)',
  'fmin(fmax?(a, 0.0), 1.0) => fsat(a)',
  'b2f@32(flt?(a@32, b)) => slt(a, b)',
  'b2f@32(fge?(a@32, b)) => sge(a, b)',
  'b2f@32(feq?(a@32, b)) => seq(a, b)',
  'b2f@32(fneu?(a@32, b)) => sne(a, b)',
  'imin(imax(a, -1), 1) => isign(a)',
  'imax(imin(a, 1), -1) => isign(a)',
  'isub(umax(a, b), b) => usub_sat(a, b)',
  'bcsel(ult(iadd(a, b), a), -1, iadd(a, b)) => uadd_sat(a, b)',
  'iand(ushr(a@32, 8), 255) => extract_u8(a, 1)',
  'iand(ushr(a@32, 16), 255) => extract_u8(a, 2)',
  'ushr(ishl(a@32, 24), 24) => extract_u8(a, 0)',
  'ushr(ishl(a@32, 16), 24) => extract_u8(a, 1)',
  'ushr(ishl(a@32, 8), 24) => extract_u8(a, 2)',
  'ishr(ishl(a@32, 24), 24) => extract_i8(a, 0)',
  'ishr(ishl(a@32, 16), 24) => extract_i8(a, 1)',
  'ishr(ishl(a@32, 8), 24) => extract_i8(a, 2)',
  'ushr(ishl(a@32, 16), 16) => extract_u16(a, 0)',
  'ishr(ishl(a@32, 16), 16) => extract_i16(a, 0)',
  'ishl(iand(a@32, 255), 8) => insert_u8(a, 1)',
  'ishl(iand(a@32, 255), 16) => insert_u8(a, 2)',
  'ishl(iand(a@32, 65535), 16) => insert_u16(a, 1)',
]);

const FUSING_RULES = new RuleSet(['~fadd(fmul?(a, b), c) => ffma(a, b, c)']);

function form(module: Module, rules: RuleSet, options: NativeOptions): boolean {
  const lacks = Lacks.from(options.lacks);
  return applyRules(module, rules, { allows: (op, bits) => !lacks.includes(op, bits) });
}

/** Forms the whole-vector operations that only hardware has. Vector comparisons and `fdph`. */
export function formVectorOperations(module: Module, options: NativeOptions = {}): boolean {
  return form(module, VECTOR_RULES, options);
}

/** Makes `ffma` of a sum and a product that nothing else uses, unless they are exact. */
export function fuseMultiplyAdds(module: Module, options: NativeOptions = {}): boolean {
  return form(module, FUSING_RULES, options);
}

/**
 * Forms the per-channel operations that only hardware has. Comparisons that give floats, signs, saturating sums, and
 * byte and word moves.
 */
export function formChannelOperations(module: Module, options: NativeOptions = {}): boolean {
  return form(module, CHANNEL_RULES, options);
}

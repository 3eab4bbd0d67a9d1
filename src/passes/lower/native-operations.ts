/**
 * Forms the operations that some hardware has but no source language does, out of the code that spells them out.
 *
 *     %1 = ushr %a, 8u
 *     %2 = iand %1, 255u     →     %2 = extract_u8 %a, 1u
 */
import type { Module } from '../../ir/module.ts';
import { type OpcodeSet, opcodesWhere, rewriteDeeply } from '../pass.ts';
import { Matcher } from '../rules/matcher.ts';
import { RuleSet } from '../rules/rule-set.ts';
import { Lacks } from './alu/lacks.ts';

export interface NativeOptions {
  /** What must not be formed, as for `lowerAlu`. */
  lacks?: readonly string[] | Lacks;
}

/** The rules of a set, and the opcodes that they start at. */
class Forms {
  private readonly rules: RuleSet;
  private readonly roots: OpcodeSet;

  constructor(texts: string[]) {
    const names = new Set(texts.map((text) => /\w+/.exec(text)![0]));
    this.rules = new RuleSet(texts);
    this.roots = opcodesWhere(({ name }) => names.has(name));
  }

  form(module: Module, options: NativeOptions): boolean {
    const lacks = Lacks.from(options.lacks);
    const matcher = new Matcher(this.rules, { allows: (op, bits) => !lacks.includes(op, bits) });
    return rewriteDeeply(module, (b, instr) => matcher.rewrite(b, instr), this.roots);
  }
}

/** These span a vector, and so must be seen before it is taken apart. */
const VECTOR_RULES = new Forms([
  'ball(feq?(a, b)) => ball_fequal(a, b)',
  'ball(ieq?(a@32, b)) => ball_iequal(a, b)',
  'bany(fneu?(a, b)) => bany_fnequal(a, b)',
  'bany(ine?(a@32, b)) => bany_inequal(a, b)',
  'fdot(vec(x, y, z, 1.0), b) => fdph(vec(x, y, z), b)',
]);

/** These hide what the optimiser looks for, and so come after it. */
const CHANNEL_RULES = new Forms([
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

const FUSING_RULES = new Forms(['~fadd(fmul?(a, b), c) => ffma(a, b, c)']);

/** Forms the whole-vector operations that only hardware has. Vector comparisons and `fdph`. */
export function formVectorOperations(module: Module, options: NativeOptions = {}): boolean {
  return VECTOR_RULES.form(module, options);
}

/** Makes `ffma` of a sum and a product that nothing else uses, unless they are exact. */
export function fuseMultiplyAdds(module: Module, options: NativeOptions = {}): boolean {
  return FUSING_RULES.form(module, options);
}

/**
 * Forms the per-channel operations that only hardware has. Comparisons that give floats, signs, saturating sums, and
 * byte and word moves.
 */
export function formChannelOperations(module: Module, options: NativeOptions = {}): boolean {
  return CHANNEL_RULES.form(module, options);
}

/** The names that profiles give to operations, and the list of lacks that follows from a profile. */
import { OPCODES } from '../ir/ops/define.ts';
import { Lacks } from '../passes/lower/alu/lacks.ts';
import { atSize, DIVISIONS, INT64_CLASSES } from '../passes/lower/alu/lower-alu.ts';
import { hasFloatForm } from '../passes/lower/int-to-float.ts';
import type { Operation, Profile } from './profile.ts';

const words = (text: string): string[] => text.split(' ');
const namesLike = (pattern: RegExp): string[] => OPCODES.map(({ name }) => name).filter((name) => pattern.test(name));

/** Operations that hardware tends to have or lack together. */
export const OPERATION_GROUPS: ReadonlyMap<string, readonly string[]> = new Map([
  ['division', DIVISIONS],
  ['carry', words('uadd_carry usub_borrow')],
  ['mul_high', words('imul_high umul_high')],
  ['saturating', words('uadd_sat usub_sat')],
  ['insert', words('insert_u8 insert_u16')],
  ['extract', words('extract_u8 extract_i8 extract_u16 extract_i16')],
  ['bitfield', words('bitfield_insert ubitfield_extract ibitfield_extract')],
  ['bit_order', words('bit_count bitfield_reverse')],
  ['find', words('find_lsb ifind_msb')],
  ['rotate', words('urol uror')],
  ['frexp', words('frexp_sig frexp_exp')],
  ['pack_norm', namesLike(/pack_[su]norm/)],
  ['pack_half', words('pack_half_2x16 unpack_half_2x16')],
  ['split_pack', namesLike(/_split/)],
  ['vector_compare', words('ball_fequal ball_iequal bany_fnequal bany_inequal')],
  ['set_compare', words('slt sge seq sne')],
]);

/** What a profile lacks unless it says otherwise. It also lacks the big operations that `LISTED` leaves out. */
export const USUALLY_LACKING = words(
  'fdiv fmod frem fpow flrp rotate fcsel amul imul24 bitcast fquantize16 fwidth fwidth_fine fwidth_coarse ' +
    'fexp flog ftan fasin facos fatan fatan2 fsinh fcosh ftanh fasinh facosh fatanh',
);

/** The operations with an expansion that a profile has unless it says that it lacks them. */
const LISTED = words('fdot fdph saturating insert extract pack_norm pack_half split_pack vector_compare set_compare');

/** The opcodes that names stand for, each with its size if it has one. */
export function spelledOut(operations: readonly Operation[]): string[] {
  return operations.flatMap((operation) => {
    const [name, size] = operation.split('@');
    const names = OPERATION_GROUPS.get(name) ?? [name];
    return size === undefined ? names : atSize(Number(size), names);
  });
}

/** The operations that `lowerAlu` is to get rid of. */
export function lacksOf(profile: Profile): Lacks {
  const { width, widths = {}, sizes, bool, has = [] } = profile;
  const listed = new Set(spelledOut(LISTED));
  const big = OPCODES.filter(({ name, expand }) => expand !== null && !listed.has(name));
  const reductions = spelledOut(words('fdot fdph vector_compare')).filter((name) => (widths[name] ?? width) === 1);
  const lacks = [...big.map(({ name }) => name), ...reductions, ...spelledOut([...USUALLY_LACKING, ...profile.lacks])];
  if (!sizes.includes(64)) lacks.push(...atSize(64, Object.values(INT64_CLASSES).flat()));
  if (bool !== 'float') return new Lacks(lacks, spelledOut(has));
  // Integers and booleans become floats, by their own passes.
  return new Lacks(lacks, [...spelledOut(has), ...lacks.filter(hasFloatForm), 'fcsel']);
}

/** ALU operations that no source language has. Lowerings form them for the targets that do. */
import { b2f, f2f, u2u } from './conversion.ts';
import { composite, type Opcode, Trait } from './define.ts';
import { feq, fge, flt, fneu } from './float.ts';
import { ball, bany, ieq, ine, ishr, ushr } from './integer.ts';

const setIf = (name: string, test: Opcode): Opcode =>
  composite(name, 'f f -> f', (m, a, b) => m.convert(b2f, m.alu(test, a, b), a.type.bits), test.traits);

const compareVectors = (name: string, signature: string, reduce: Opcode, test: Opcode): Opcode =>
  composite(name, signature, (m, a, b) => m.alu(reduce, m.alu(test, a, b)), Trait.Commutative);

/** Sources: value, and which of its bytes or words to move to the bottom. */
const extract = (name: string, signature: string, size: number, shiftDown: Opcode): Opcode =>
  composite(name, signature, (m, a, index) => {
    const rest = a.type.bits - size;
    return m.alu(shiftDown, m.ishl(a, m.isub(rest, m.imul(index, size))), rest);
  });

/** Sources: value, and where to move its lowest byte or word. All other bits are zero. */
const insert = (name: string, size: number): Opcode =>
  composite(name, 'u u32 -> u', (m, a, index) => m.ishl(m.iand(a, (1 << size) - 1), m.imul(index, size)));

const join = (name: string, half: number): Opcode =>
  composite(name, `u${half} u${half} -> u${2 * half}`, (m, low, high) =>
    m.ior(m.convert(u2u, low, 2 * half), m.ishl(m.convert(u2u, high, 2 * half), half)),
  );

const part = (name: string, half: number, index: number): Opcode =>
  composite(name, `u${2 * half} -> u${half}`, (m, a) => m.convert(u2u, index === 0 ? a : m.ushr(a, half), half));

/** The dot product of xyz, plus the second source's w. */
export const fdph = composite('fdph', 'fx3 fx4 -> fx1', (m, a, b) =>
  m.fadd(m.fdot(a, m.swizzle(b, 'xyz')), m.channel(b, 3)),
);

// Comparisons that give 1.0 or 0.0, and the select that reads them.
export const slt = setIf('slt', flt);
export const sge = setIf('sge', fge);
export const seq = setIf('seq', feq);
export const sne = setIf('sne', fneu);
export const fcsel = composite('fcsel', 'f32 t t -> t', (m, condition, a, b) => m.bcsel(m.fneu(condition, 0), a, b));

export const ball_fequal = compareVectors('ball_fequal', 'fx* fx* -> b*x1', ball, feq);
export const ball_iequal = compareVectors('ball_iequal', 'nx* nx* -> b*x1', ball, ieq);
export const bany_fnequal = compareVectors('bany_fnequal', 'fx* fx* -> b*x1', bany, fneu);
export const bany_inequal = compareVectors('bany_inequal', 'nx* nx* -> b*x1', bany, ine);

export const extract_u8 = extract('extract_u8', 'u u32 -> u', 8, ushr);
export const extract_i8 = extract('extract_i8', 'i u32 -> i', 8, ishr);
export const extract_u16 = extract('extract_u16', 'u u32 -> u', 16, ushr);
export const extract_i16 = extract('extract_i16', 'i u32 -> i', 16, ishr);
export const insert_u8 = insert('insert_u8', 8);
export const insert_u16 = insert('insert_u16', 16);

export const uadd_sat = composite('uadd_sat', 'u u -> u', (m, a, b) => m.iadd(a, m.umin(b, m.inot(a))));
export const usub_sat = composite('usub_sat', 'u u -> u', (m, a, b) => m.isub(a, m.umin(a, b)));

/** A product that is part of an address, so that its factors are no larger than the memory addressed. */
export const amul = composite('amul', 'n n -> n', (m, a, b) => m.imul(a, b), Trait.Commutative);

/** The product of the low 24 bits of each source, sign-extended. */
export const imul24 = composite(
  'imul24',
  'i32 i32 -> i32',
  (m, a, b) => m.imul(m.ishr(m.ishl(a, 8), 8), m.ishr(m.ishl(b, 8), 8)),
  Trait.Commutative,
);

// What `bitcast` and the half packs do, with each half as a value of its own.
export const pack_64_2x32_split = join('pack_64_2x32_split', 32);
export const unpack_64_2x32_split_x = part('unpack_64_2x32_split_x', 32, 0);
export const unpack_64_2x32_split_y = part('unpack_64_2x32_split_y', 32, 1);
export const pack_32_2x16_split = join('pack_32_2x16_split', 16);
export const unpack_32_2x16_split_x = part('unpack_32_2x16_split_x', 16, 0);
export const unpack_32_2x16_split_y = part('unpack_32_2x16_split_y', 16, 1);

export const pack_half_2x16_split = composite('pack_half_2x16_split', 'f32 f32 -> u32', (m, low, high) =>
  m.pack_32_2x16_split(m.convert(f2f, low, 16), m.convert(f2f, high, 16)),
);

export const unpack_half_2x16_split_x = composite('unpack_half_2x16_split_x', 'u32 -> f32', (m, a) =>
  m.convert(f2f, m.unpack_32_2x16_split_x(a)),
);

export const unpack_half_2x16_split_y = composite('unpack_half_2x16_split_y', 'u32 -> f32', (m, a) =>
  m.convert(f2f, m.unpack_32_2x16_split_y(a)),
);

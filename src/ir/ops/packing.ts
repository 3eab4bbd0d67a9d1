/** Small numbers packed into one word, the first component in the lowest bits. */
import type { Algebra, Typed } from '../algebra.ts';
import { bytesOf, sumOf } from './bytes.ts';
import { f2f, f2i, f2u, i2f, u2f } from './conversion.ts';
import { composite, type Opcode } from './define.ts';

function packNorm(name: string, count: number, signed: boolean): Opcode {
  const size = 32 / count;
  const largest = (1 << (signed ? size - 1 : size)) - 1;
  return composite(name, `f32x${count} -> u32x1`, (m, a) => {
    const scaled = m.fround_even(m.fmul(signed ? m.fclamp(a, -1, 1) : m.fsat(a), largest));
    const fields = signed ? m.iand(m.convert(f2i, scaled), (1 << size) - 1) : m.convert(f2u, scaled);
    return m.channels(fields).reduce((word, field, i) => m.ior(word, m.ishl(field, i * size)));
  });
}

function unpackNorm(name: string, count: number, signed: boolean): Opcode {
  const size = 32 / count;
  const largest = (1 << (signed ? size - 1 : size)) - 1;
  return composite(name, `u32x1 -> f32x${count}`, <V extends Typed>(m: Algebra<V>, word: V) => {
    const atTop = m.vec(Array.from({ length: count }, (_, i) => m.ishl(word, 32 - size * (i + 1))));
    if (!signed) return m.fdiv(m.convert(u2f, m.ushr(atTop, 32 - size)), largest);
    return m.fmax(m.fdiv(m.convert(i2f, m.ishr(atTop, 32 - size)), largest), -1);
  });
}

/** @param signedCount How many of the two words, from the first, hold signed bytes. */
function packedDot(name: string, signedCount: number): Opcode {
  return composite(name, `u32x1 u32x1 -> ${signedCount > 0 ? 'i' : 'u'}32x1`, (m, a, b) =>
    sumOf(m, m.imul(bytesOf(m, a, signedCount > 0), bytesOf(m, b, signedCount > 1))),
  );
}

export const udot_4x8 = packedDot('udot_4x8', 0);
export const sudot_4x8 = packedDot('sudot_4x8', 1);
export const sdot_4x8 = packedDot('sdot_4x8', 2);

export const pack_unorm_4x8 = packNorm('pack_unorm_4x8', 4, false);
export const pack_snorm_4x8 = packNorm('pack_snorm_4x8', 4, true);
export const pack_unorm_2x16 = packNorm('pack_unorm_2x16', 2, false);
export const pack_snorm_2x16 = packNorm('pack_snorm_2x16', 2, true);
export const unpack_unorm_4x8 = unpackNorm('unpack_unorm_4x8', 4, false);
export const unpack_snorm_4x8 = unpackNorm('unpack_snorm_4x8', 4, true);
export const unpack_unorm_2x16 = unpackNorm('unpack_unorm_2x16', 2, false);
export const unpack_snorm_2x16 = unpackNorm('unpack_snorm_2x16', 2, true);

export const pack_half_2x16 = composite('pack_half_2x16', 'f32x2 -> u32x1', (m, a) =>
  m.bitcast(m.convert(f2f, a, 16), 32),
);

export const unpack_half_2x16 = composite('unpack_half_2x16', 'u32x1 -> f32x2', (m, a) =>
  m.convert(f2f, m.bitcast(a, 16)),
);

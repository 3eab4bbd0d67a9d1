/** Where texels lie, and what they hold. */

import { isIntegerFormat, type TexelFormat } from '../../../ir/texel-format.ts';
import type { Address, Heap } from '../../heap.ts';
import type { Texture } from '../../resources.ts';
import type { Extent } from '../../sampling/lookup.ts';
import { fromFloat, signExtend, toFloat } from '../conversions.ts';
import { divide } from '../division.ts';
import { type Node, Rate } from '../graph.ts';
import { STORE_VECTOR } from '../operations.ts';
import { type Translator, truncate, type Words } from '../translator.ts';
import { type Mutability, ROUNDING_BIAS, type Vectors } from '../vectors.ts';

/** One level of a texture, which may differ from lane to lane. */
export interface LevelNodes extends Extent<Node> {
  readonly address: Node;
}

/** An entry is the address and the size as integers, and then the same as floats. */
const ENTRY_BYTES = 32;

function writeLevelTable({ views }: Heap, { levels }: Texture, table: Address): void {
  levels.forEach(({ address, width, height, depth }, i) => {
    const entry = (table + i * ENTRY_BYTES) / 4;
    views.words.set([address, width, height, depth], entry);
    views.floats.set([width, height, depth], entry + 4);
  });
}

function knownLevel(v: Vectors, texture: Texture, index: number): LevelNodes {
  const { address, width, height, depth } = texture.levels[index];
  const size = [width, height, depth];
  return { address: v.int(address), size: size.map((n) => v.int(n)), floatSize: size.map((n) => v.float(n)) };
}

function tabledLevel(v: Vectors, table: Address, index: Node, isQuadWide: boolean): LevelNodes {
  const entry = v.iadd(v.imul(index, ENTRY_BYTES), table);
  const fourWords = (offset: number): Node[] =>
    isQuadWide
      ? [0, 4, 8, 12].map((at) => v.loadSplat(entry, 'fixed', offset + at))
      : v.gatherFour(entry, 'fixed', offset);
  const [address, ...size] = fourWords(0);
  return { address, size, floatSize: fourWords(16) };
}

/** @param index In range. @param isQuadWide Whether it is the same in the four lanes. */
export function levelOf(t: Translator, texture: Texture, index: Node, isQuadWide = false): LevelNodes {
  const { length } = texture.levels;
  if (index.word !== undefined || length === 1) return knownLevel(t.v, texture, index.word ?? 0);
  const table = t.allocate(texture, length * ENTRY_BYTES, (at) => writeLevelTable(t.context.heap, texture, at));
  return tabledLevel(t.v, table, index, isQuadWide || index.rate !== Rate.Varying);
}

/** Bytes from the start of a level to that of a row. */
export function rowOffset(v: Vectors, texture: Texture, { size }: LevelNodes, y: Node, z: Node): Node {
  const row = z === v.zero ? y : v.iadd(v.imul(z, size[1]), y);
  return row === v.zero ? v.zero : v.imul(row, v.imul(size[0], texelStride(texture)));
}

export function texelStride({ samples, texelBytes }: Texture): number {
  return samples * texelBytes;
}

export function loadTexel(v: Vectors, { texelBytes }: Texture, addresses: Node, mutability: Mutability): Words {
  if (texelBytes === 16) return v.gatherFour(addresses, mutability);
  const word = v.gather(addresses, mutability);
  const bytes = [v.and(word, 255), v.and(v.ushr(word, 8), 255), v.and(v.ushr(word, 16), 255), v.ushr(word, 24)];
  return bytes.map((byte) => divide(v, v.fromInt(byte), v.float(255)));
}

/** The unsigned floats of 11 and 10 bits, which have the exponent of a half. */
function toSmallFloat(v: Vectors, x: Node, fractionBits: number): Node {
  // In a sum with this, the last bit is worth as much as in the small float.
  const bias = v.mul(v.clamp(v.and(x, v.float(Infinity)), 2 ** -14, 2 ** 15), 2 ** (23 - fractionBits));
  const rounded = v.min(v.sub(v.add(v.max(x, 0), bias), bias), 65536 - 2 ** (15 - fractionBits));
  return v.select(v.feq(x, Infinity), x, rounded);
}

/** The nearest value that a channel can hold. Integers wrap. */
function quantized(v: Vectors, x: Node, kind: TexelFormat['kind'], bits: number): Node {
  if (kind === 'uint') return truncate(v, x, bits);
  if (kind === 'sint') return signExtend(v, x, bits);
  if (kind === 'float') return bits < 16 ? toSmallFloat(v, x, bits - 5) : toFloat(v, fromFloat(v, x, bits)[0], bits);
  const largest = 2 ** (kind === 'snorm' ? bits - 1 : bits) - 1;
  const clamped = kind === 'snorm' ? v.clamp(v.and(x, v.feq(x, x)), -1, 1) : v.clamp(x, 0, 1);
  return v.div(v.floor(v.add(v.mul(clamped, largest), 0.5)), largest);
}

/** Every lane is stored. */
export function storeTexel(v: Vectors, { texelBytes, format }: Texture, addresses: Node, texel: Words): void {
  if (texelBytes === 4) {
    v.scatter(addresses, packBytes(v, texel));
    return;
  }
  const missing = [v.zero, v.zero, v.zero, isIntegerFormat(format) ? v.int(1) : v.float(1)];
  const { kind, bits } = format;
  const channels = missing.map((filler, i) =>
    i < bits.length ? quantized(v, texel[i] ?? v.zero, kind, bits[i]) : filler,
  );
  for (const [lane, words] of v.transpose(channels).entries()) v.effect(STORE_VECTOR, [addresses, words], [lane, 0]);
}

/** Four floats as 8-bit unorm channels. */
export function packBytes(v: Vectors, channels: Words): Node {
  const [red, green, blue, alpha] = channels.map((x) => v.add(v.mul(v.clamp(x, 0, 1), 255), ROUNDING_BIAS));
  // Each byte is the lowest of its word, and the next one is zero.
  return joinHalves(v, v.or(red, v.shl(green, 8)), v.or(v.shl(blue, 16), v.shl(alpha, 24)));
}

/** The low half of each lane of `low`, and the high half of each lane of `high`. */
function joinHalves(v: Vectors, low: Node, high: Node): Node {
  const bytes = Array.from({ length: 16 }, (_, byte) => (byte & 2 ? 16 + byte : byte));
  return v.shuffleBytes(low, high, bytes);
}

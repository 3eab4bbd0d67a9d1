/** Between packs of whole vectors and their split forms, which take and give scalars. A target has one or the other. */
import type { Builder } from '../../../ir/builder.ts';
import type { Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import type { Recipe, Recipes } from './lacks.ts';

function halve(b: Builder, x: Value): Value[] {
  if (x.type.bits === 64) return [b.unpack_64_2x32_split_x(x), b.unpack_64_2x32_split_y(x)];
  if (x.type.bits === 32) return [b.unpack_32_2x16_split_x(x), b.unpack_32_2x16_split_y(x)];
  return [x, b.ushr(x, 8)].map((part) => b.convert(Op.u2u, part, 8));
}

function double(b: Builder, low: Value, high: Value): Value {
  if (low.type.bits === 32) return b.pack_64_2x32_split(low, high);
  if (low.type.bits === 16) return b.pack_32_2x16_split(low, high);
  return b.ior(b.convert(Op.u2u, low, 16), b.ishl(b.convert(Op.u2u, high, 16), 8));
}

const splitBitcast: Recipe = (b, [x], { type }) => {
  let parts = b.channels(x);
  while (parts[0].type.bits > type.bits) parts = parts.flatMap((part) => halve(b, part));
  while (parts[0].type.bits < type.bits) {
    parts = parts.flatMap((part, i, all) => (i % 2 === 0 ? double(b, part, all[i + 1]) : []));
  }
  return b.vec(parts);
};

/** Builds each channel of a result from the same channel of the sources. */
const byChannel =
  (build: (b: Builder, scalars: Value[]) => Value): Recipe =>
  (b, sources) =>
    b.vec(b.channels(sources[0]).map((first, i) => build(b, [first, ...sources.slice(1).map((x) => b.channel(x, i))])));

const joinByBitcast = byChannel((b, halves) => b.bitcast(b.vec(halves), 2 * halves[0].type.bits));

const halfByBitcast = (index: number): Recipe => byChannel((b, [x]) => b.channel(b.bitcast(x, x.type.bits / 2), index));

export const PACK_RECIPES: Recipes = {
  bitcast: splitBitcast,
  pack_half_2x16: (b, [x]) => b.pack_half_2x16_split(b.channel(x, 0), b.channel(x, 1)),
  unpack_half_2x16: (b, [x]) => b.vec([b.unpack_half_2x16_split_x(x), b.unpack_half_2x16_split_y(x)]),
  pack_64_2x32_split: joinByBitcast,
  pack_32_2x16_split: joinByBitcast,
  unpack_64_2x32_split_x: halfByBitcast(0),
  unpack_64_2x32_split_y: halfByBitcast(1),
  unpack_32_2x16_split_x: halfByBitcast(0),
  unpack_32_2x16_split_y: halfByBitcast(1),
  pack_half_2x16_split: byChannel((b, halves) => b.pack_half_2x16(b.vec(halves))),
  unpack_half_2x16_split_x: byChannel((b, [x]) => b.channel(b.unpack_half_2x16(x), 0)),
  unpack_half_2x16_split_y: byChannel((b, [x]) => b.channel(b.unpack_half_2x16(x), 1)),
};

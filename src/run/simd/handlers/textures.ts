/** Textures and storage images. Gathers with four offsets are lowered first. */
import * as Op from '../../../ir/ops.ts';
import { coordinateCount } from '../../../ir/types.ts';
import type { Texture } from '../../resources.ts';
import { gathered, holdsFloats } from '../../texture-rules.ts';
import { type Node, Rate } from '../graph.ts';
import { log2, roughLog2 } from '../math.ts';
import { type Access, accessing } from '../textures/access.ts';
import { VectorLookup } from '../textures/lookup.ts';
import { loadTexel, storeTexel } from '../textures/texels.ts';
import type { Handler, HandlerTable } from '../translator.ts';
import { LANES } from '../vectors.ts';
import { applyAtomic } from './memory.ts';

function lookupOf(access: Access): VectorLookup {
  const { v, dim } = access;
  const projector = access.floats('projector')?.[0];
  const projected = (at: Node): Node => (projector === undefined ? at : v.div(at, projector));
  const coord = access.floats('coord')!.map((at, axis) => (axis < coordinateCount({ dim }) ? projected(at) : at));
  const lookup = new VectorLookup(access, coord);
  lookup.offset = access.ints('offset')?.map((step) => v.fromInt(step)) ?? [];
  lookup.comparator = access.floats('comparator')?.map(projected)[0] ?? null;
  return lookup;
}

function footprintOf(access: Access, lookup: VectorLookup): Node {
  if (access.instr.op === Op.txd) return lookup.footprintOf([access.floats('ddx')!, access.floats('ddy')!]);
  return access.t.module.entry.hasDerivatives ? lookup.implicitFootprint() : access.v.float(1);
}

const sample = accessing((access) => {
  const { v, dim } = access;
  const { op } = access.instr;
  const lookup = lookupOf(access);
  const [bias, minLod] = [access.floats('bias')?.[0], access.floats('min_lod')?.[0]];
  let lod = op === Op.txl ? access.floats('lod')![0] : v.mul(roughLog2(v, footprintOf(access, lookup)), 0.5);
  if (bias !== undefined) lod = v.add(lod, bias);
  const isImplicit = op === Op.tex || op === Op.txb;
  lookup.isQuadWide = isImplicit && dim !== 'cube' && bias?.rate !== Rate.Varying && minLod?.rate !== Rate.Varying;
  return access.result(access.swizzled(lookup.sample(lod, minLod)));
});

const gather = accessing((access) => {
  const lookup = lookupOf(access);
  const isCompared = lookup.comparator !== null;
  const texels = lookup.gather().map((texel) => (isCompared ? texel : access.swizzled(texel)));
  return access.result(gathered(access.instr, texels, isCompared));
});

const queryLod = accessing((access) => {
  const { v } = access;
  const lookup = lookupOf(access);
  const lod = v.mul(log2(v, footprintOf(access, lookup)), 0.5);
  return access.result([lookup.levelAt(lod), v.add(lod, access.sampler.lodBias)], true);
});

const fetch = accessing((access) => {
  const { v, texture } = access;
  const { addresses, inBounds } = access.texel();
  const texel = access.swizzled(loadTexel(v, texture, addresses, 'fixed'));
  // What stands in for a missing texel is all zero, but a swizzle may make a one of it.
  return access.result(texel.map((channel) => (channel.word === undefined ? channel : v.and(channel, inBounds))));
});

const loadImage = accessing((access) =>
  access.result(loadTexel(access.v, access.texture, access.texel().addresses, 'mutable')),
);

const storeImage = accessing((access) => {
  const { t, v, texture, instr } = access;
  const { addresses, inBounds } = access.texel();
  const writers = v.and(t.writers, v.and(inBounds, access.lanes));
  const data = (holdsFloats(instr) ? access.floats('data') : access.ints('data'))!;
  storeTexel(
    v,
    texture,
    v.select(writers, addresses, t.sink),
    LANES.map((channel) => data[channel] ?? v.zero),
  );
  return undefined;
});

const imageAtomic = accessing((access) => {
  const { t, v, instr } = access;
  const { addresses, inBounds } = access.texel();
  const operands = [instr.labelled('data'), instr.labelled('compare')].flatMap((value) =>
    value ? [t.wordsOf(value)] : [],
  );
  if (operands.length === 0) return [v.gather(addresses, 'mutable')];
  return applyAtomic(t, instr, addresses, v.and(inBounds, access.lanes), operands);
});

const counting = (count: (texture: Texture) => number): Handler =>
  accessing(({ v, texture }) => [v.int(count(texture))]);

const size = accessing((access) => access.size());
const samples = counting((texture) => texture.samples);

export const TEXTURE_HANDLERS: HandlerTable = [
  [Op.tex, sample],
  [Op.txb, sample],
  [Op.txl, sample],
  [Op.txd, sample],
  [Op.txf, fetch],
  [Op.txf_ms, fetch],
  [Op.tg4, gather],
  [Op.lod, queryLod],
  [Op.txs, size],
  [Op.query_levels, counting(({ levels }) => levels.length)],
  [Op.texture_samples, samples],
  [Op.image_load, loadImage],
  [Op.image_store, storeImage],
  [Op.image_atomic, imageAtomic],
  [Op.image_size, size],
  [Op.image_samples, samples],
];

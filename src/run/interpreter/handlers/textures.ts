/** Sampling, fetching and querying textures. */
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { coordinateCount } from '../../../ir/types.ts';
import { readTexel } from '../../texture.ts';
import { gathered, hasLevels } from '../../texture-rules.ts';
import type { Group, Lanes } from '../group.ts';
import { LaneLookup } from '../sampling.ts';
import { TextureAccess, textureSource } from '../texture-access.ts';
import { LaneValue } from '../value.ts';
import { Axis, difference } from './derivatives.ts';
import { type Handler, type HandlerTable, yielding } from './handler.ts';

export function accessing(compute: (access: TextureAccess, lanes: Lanes) => LaneValue): Handler {
  return yielding((group, instr, lane, lanes) => compute(new TextureAccess(group, instr, lane), lanes));
}

/** A lane's coordinate without its layer, divided by its projector. Nothing if the lane has not computed it. */
function projectedCoord(group: Group, instr: Instr, lane: number): LaneValue | undefined {
  const coord = textureSource(group, instr, 'coord', lane);
  const projector = textureSource(group, instr, 'projector', lane);
  if (coord === undefined) return undefined;
  const spatial = coord.swizzled(coordinateCount({ dim: instr.attrs.dim! }));
  if (projector === undefined) return spatial;
  const projected = spatial.floats.map((at) => at / projector.floats[0]);
  return LaneValue.ofFloats(spatial.type, projected).dependingOn(coord, projector);
}

function lookupOf(access: TextureAccess): LaneLookup {
  const spatial = access.using(projectedCoord(access.group, access.instr, access.lane)!).floats;
  const layer = access.source('coord')!.floats.slice(spatial.length);
  const lookup = new LaneLookup(access, [...spatial, ...layer]);
  lookup.offset = access.source('offset')?.ints ?? [];
  const comparator = access.source('comparator')?.floats[0];
  if (comparator !== undefined) {
    lookup.comparator = Math.fround(comparator / (access.source('projector')?.floats[0] ?? 1));
  }
  return lookup;
}

function implicitLod(access: TextureAccess, lookup: LaneLookup, lanes: Lanes): number {
  const { group, instr, lane, texture, sampler } = access;
  if (!group.machine.entry.hasDerivatives) return 0;
  const isFine = group.machine.options.otherDerivatives === true;
  const [ddx, ddy] = [Axis.X, Axis.Y].map((axis) =>
    difference(instr, lane, lanes, axis, isFine, (other) => projectedCoord(group, instr, other)),
  );
  if (hasLevels(texture, sampler) || sampler.minFilter !== sampler.magFilter || instr.op === Op.lod) {
    access.using(ddx.dependingOn(ddy));
  }
  return lookup.lodOf(ddx.floats, ddy.floats);
}

function sampling(lodOf: (access: TextureAccess, lookup: LaneLookup, lanes: Lanes) => number): Handler {
  return accessing((access, lanes) => {
    const lookup = lookupOf(access);
    const lod = lodOf(access, lookup, lanes) + (access.source('bias')?.floats[0] ?? 0);
    return access.result(access.swizzled(lookup.sample(lod || 0, access.source('min_lod')?.floats[0])));
  });
}

function gather(access: TextureAccess): LaneValue {
  const { offsets } = access.instr.attrs;
  const lookup = lookupOf(access);
  const atOwnOffset = (index: number): readonly number[] => {
    lookup.offset = offsets!.slice(2 * index, 2 * index + 2);
    return lookup.gather()[3];
  };
  const texels = offsets === undefined ? lookup.gather() : [0, 1, 2, 3].map(atOwnOffset);
  const isCompared = lookup.comparator !== null;
  return access.result(
    gathered(access.instr, isCompared ? texels : texels.map((texel) => access.swizzled(texel)), isCompared),
  );
}

function queryLod(access: TextureAccess, lanes: Lanes): LaneValue {
  if (!access.group.machine.entry.hasDerivatives) return access.result([0, 0], true);
  const lookup = lookupOf(access);
  const lod = implicitLod(access, lookup, lanes);
  return access.result([lookup.levelAt(lod || 0), lod + access.sampler.lodBias], true);
}

function fetch(access: TextureAccess): LaneValue {
  const address = access.addressOfTexel();
  return access.result(
    address === null ? [0, 0, 0, 0] : access.swizzled(readTexel(access.views, access.texture, address)),
  );
}

export const TEXTURE_HANDLERS: HandlerTable = [
  [Op.tex, sampling(implicitLod)],
  [Op.txb, sampling(implicitLod)],
  [Op.txl, sampling((access) => access.source('lod')?.floats[0] ?? 0)],
  [Op.txd, sampling((access, lookup) => lookup.lodOf(access.source('ddx')!.floats, access.source('ddy')!.floats))],
  [Op.txf, accessing(fetch)],
  [Op.txf_ms, accessing(fetch)],
  [Op.tg4, accessing(gather)],
  [Op.lod, accessing(queryLod)],
  [Op.txs, accessing((access) => access.size())],
  [Op.query_levels, accessing((access) => access.result([access.texture.levels.length], false))],
  [Op.texture_samples, accessing((access) => access.result([access.texture.samples], false))],
];

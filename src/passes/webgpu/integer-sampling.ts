/**
 * Samples a 2D integer texture, which WGSL can only gather from and load from. The shader picks the nearest level.
 * Level 0 is gathered, so the sampler wraps it. No function applies a sampler to the other levels, or tells its state:
 * they are loaded, and wrapped as overrides say, which are named after the sampler and have WebGPU's defaults.
 *
 *     texture(ids, uv)    →    if level == 0 { textureGather(…, ids, ids_sampler, …) } else { textureLoad(ids, …, level) }
 */
import { usesSampler } from '../../analysis/resource-use.ts';
import type { TextureSource } from '../../ir/attributes.ts';
import { Builder } from '../../ir/builder.ts';
import type { Deref, Instr, Value } from '../../ir/instr.ts';
import type { Module, Variable } from '../../ir/module.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { coordinateCount, type ImageType, U32, vectorOf } from '../../ir/types.ts';
import { levelOfSteps } from '../lower/tex/gradients.ts';

const enum AddressMode {
  ClampToEdge,
  Repeat,
  MirrorRepeat,
}

export const samplesIntegers = (instr: Instr): boolean =>
  usesSampler(instr) && instr.op !== Op.tg4 && (instr.src(0).type as ImageType).element.base !== 'float';

/** The width and height of a level, as floats, and then the number of layers if there are any. */
export function extentOf(b: Builder, texture: Deref, lod = b.int(0)): Value {
  const type = vectorOf(U32, coordinateCount((texture.type as ImageType).image));
  return b.convert(Op.u2f, b.texture(Op.txs, type, { texture, lod }));
}

/** Overrides for the members of a GPUSamplerDescriptor. */
interface SamplerState {
  readonly addressModes: Value[];
  readonly lodMinClamp: Value;
  readonly lodMaxClamp: Value;
}

/** By the deref of the sampler. */
export type SamplerStates = Map<Deref, SamplerState>;

/** A sampler that has lost its name is known by its binding. */
function nameOf({ name, qualifiers: { standsFor = name, set = 0, binding } }: Variable): string {
  return standsFor === '' ? `sampler_${set}_${binding}` : name;
}

function declareState(module: Module, sampler: Variable): SamplerState {
  const b = new Builder(module.specializations);
  const declare = (member: string, fallback: Value): Value => {
    const override = b.intrinsic(Op.spec_constant, fallback.type, [fallback]);
    override.name = `${nameOf(sampler)}_${member}`;
    return override;
  };
  return {
    addressModes: ['addressModeU', 'addressModeV'].map((member) => declare(member, b.uint(AddressMode.ClampToEdge))),
    lodMinClamp: declare('lodMinClamp', b.float(0)),
    lodMaxClamp: declare('lodMaxClamp', b.float(32)),
  };
}

function nearestLevel(b: Builder, instr: Instr, size: Value, state: SamplerState): Value {
  const [coord, bias] = [instr.labelled('coord')!, instr.labelled('bias')];
  const gradient = (role: TextureSource, op: Opcode): Value => instr.labelled(role) ?? b.emit(op, coord.type, coord);
  const unbiased = instr.labelled('lod') ?? levelOfSteps(b, [gradient('ddx', Op.ddx), gradient('ddy', Op.ddy)], size);
  const lod = b.fclamp(bias === null ? unbiased : b.fadd(unbiased, bias), state.lodMinClamp, state.lodMaxClamp);
  const last = b.isub(b.texture(Op.query_levels, U32, { texture: instr.src(0) }), 1);
  return b.umin(b.convert(Op.f2u, b.fceil(b.fsub(lod, 0.5))), last);
}

/** Gathers at the far corner of the texel that holds the coordinate, which makes it the last of the four. */
function gatherTexel(b: Builder, instr: Instr, size: Value): Value {
  const coord = b.fdiv(b.fadd(b.ffloor(b.fmul(instr.labelled('coord')!, size)), 1), size);
  const [sampler, layer, offset] = (['sampler', 'layer', 'offset'] as const).map((role) => instr.labelled(role));
  const sources = { texture: instr.src(0), sampler, coord, layer, offset };
  return b.vec([0, 1, 2, 3].map((component) => b.channel(b.texture(Op.tg4, instr.type, sources, { component }), 3)));
}

function wrapped(b: Builder, coord: Value, mode: Value): Value {
  const mirrored = b.fabs(b.fsub(coord, b.fmul(b.fround_even(b.fmul(coord, 0.5)), 2)));
  const unrepeated = b.bcsel(b.ieq(mode, AddressMode.MirrorRepeat), mirrored, coord);
  return b.bcsel(b.ieq(mode, AddressMode.Repeat), b.ffract(coord), unrepeated);
}

function loadTexel(b: Builder, instr: Instr, lod: Value, state: SamplerState): Value {
  const [texture, layer, offset] = [instr.src(0), instr.labelled('layer'), instr.labelled('offset')];
  const extent = extentOf(b, texture, lod);
  const size = b.swizzle(extent, 'xy');
  const inside = (index: Value, count: Value): Value => b.convert(Op.f2i, b.fclamp(index, 0, b.fsub(count, 1)));
  const texel = b.ffloor(b.fmul(instr.labelled('coord')!, size));
  const centre = b.fdiv(b.fadd(offset === null ? texel : b.fadd(texel, b.convert(Op.i2f, offset)), 0.5), size);
  return b.texture(Op.txf, instr.type, {
    texture,
    coord: inside(b.fmul(wrapped(b, centre, b.vec(state.addressModes)), size), size),
    layer: layer && inside(b.convert(Op.i2f, layer), b.channel(extent, 2)),
    lod,
  });
}

/** The layer must be a source of its own already. */
export function sampleIntegers(b: Builder, instr: Instr, states: SamplerStates): Value {
  const sampler = instr.labelled('sampler')!;
  const state = states.get(sampler) ?? declareState(b.module, sampler.variable!);
  if (!states.has(sampler)) {
    states.set(sampler, state);
    const name = nameOf(sampler.variable!);
    b.module.warn(
      `WGSL cannot apply a sampler to the mipmaps of an integer texture: if it has any, give the state of '${name}' in the overrides '${name}_*'`,
      instr,
    );
  }
  const size = b.swizzle(extentOf(b, instr.src(0)), 'xy');
  const level = nearestLevel(b, instr, size, state);
  return b.conditional(
    b.ieq(level, 0),
    () => gatherTexel(b, instr, size),
    () => loadTexel(b, instr, level, state),
  );
}

/** One lane's view of a texture or image instruction: its resources, its sources, and the shape of its result. */
import type { TextureSource } from '../../ir/attributes.ts';
import { decodeFloat, encodeFloat, encodeInt } from '../../ir/bits.ts';
import type { Instr } from '../../ir/instr.ts';
import { swizzleOf } from '../../ir/swizzle.ts';
import { type ImageDim, U32 } from '../../ir/types.ts';
import type { Address, HeapViews } from '../heap.ts';
import { DEFAULT_SAMPLER, type Resource, type Sampler, type Texture } from '../resources.ts';
import { texelAddress } from '../texture.ts';
import { findSource, holdsFloats, queriedSize, swizzledBy, texelCoordinate } from '../texture-rules.ts';
import type { Group } from './group.ts';
import { pointerAt } from './pointer.ts';
import { LaneValue } from './value.ts';

/** A source, wherever it is packed. Nothing if there is none, or if the lane has not computed it. */
export function textureSource(group: Group, instr: Instr, label: TextureSource, lane: number): LaneValue | undefined {
  const source = findSource(instr, label);
  if (source === null) return undefined;
  const value = group.valuesOf(source.value)[lane];
  return source.channels === undefined ? value : value?.swizzled(swizzleOf(source.channels));
}

export class TextureAccess {
  readonly views: HeapViews;
  readonly dim: ImageDim;
  readonly resource: Resource;
  readonly texture: Texture;
  /** What the result depends on. */
  private readonly inputs: LaneValue[] = [];

  constructor(
    readonly group: Group,
    readonly instr: Instr,
    readonly lane: number,
  ) {
    this.views = group.machine.context.heap.views;
    this.dim = instr.attrs.dim!;
    this.resource = this.bound('texture');
    if (this.resource.texture === undefined) throw group.machine.module.error('no texture is bound for this', instr);
    this.texture = this.resource.texture;
  }

  get sampler(): Sampler {
    return (this.instr.labelled('sampler') ? this.bound('sampler') : this.resource).sampler ?? DEFAULT_SAMPLER;
  }

  /** Whether all that it has read so far is defined. */
  get isDefined(): boolean {
    return this.inputs.every(({ undefinedMask }) => undefinedMask === 0);
  }

  source(label: TextureSource): LaneValue | undefined {
    const value = textureSource(this.group, this.instr, label, this.lane);
    return value && this.using(value);
  }

  using(value: LaneValue): LaneValue {
    this.inputs.push(value);
    return value;
  }

  /** Where the texel at the integer coordinate lies; null, with a warning, if there is none. */
  addressOfTexel(): Address | null {
    const { texture, dim, group, instr, lane } = this;
    const offset = this.source('offset')?.ints ?? [];
    const coord = (this.source('coord')?.ints ?? [0, 0]).map((at, axis) => at + (offset[axis] ?? 0));
    if (dim === 'subpass') {
      for (const axis of [0, 1]) coord[axis] += Math.floor(decodeFloat(group.systemValue('FragCoord', lane, axis), 32));
    }
    const [x, y, z] = texelCoordinate(instr, coord, 0);
    const level = texture.levels[this.source('lod')?.ints[0] ?? 0];
    const sample = this.source('ms_index')?.ints[0] ?? 0;
    const limits = level === undefined ? [0] : [level.width, level.height, level.depth, texture.samples];
    if ([x, y, z, sample].every((at, i) => at >= 0 && at < limits[i])) {
      return texelAddress(texture, level, x, y, z, sample);
    }
    group.reportOutOfBounds(instr, lane);
    this.using(LaneValue.undefined(U32, instr));
    return null;
  }

  /** The size of a level, then the number of layers. */
  size(): LaneValue {
    const { instr, texture } = this;
    const level = texture.levels[this.source('lod')?.ints[0] ?? 0];
    if (level === undefined) return LaneValue.undefined(instr.type, instr);
    return this.result(queriedSize(instr, texture, [level.width, level.height, level.depth], Number), false);
  }

  swizzled(texel: readonly number[]): readonly number[] {
    return swizzledBy(this.resource, texel, 0, 1);
  }

  /** The first numbers as the instruction's value, followed by a residency code if it asks for one. */
  result(numbers: readonly number[], isFloat = holdsFloats(this.instr)): LaneValue {
    const { type, attrs } = this.instr;
    const wanted = numbers.slice(0, attrs.sparse ? type.components - 1 : type.components);
    const constant = wanted.map((number) => (isFloat ? encodeFloat : encodeInt)(number, type.bits));
    if (attrs.sparse) constant.push(encodeInt(0, type.bits));
    return new LaneValue(type, constant).dependingOn(...this.inputs);
  }

  private bound(label: TextureSource): Resource {
    const { group, instr, lane } = this;
    const { resources = [], place, isStray } = pointerAt(group, instr.labelled(label)!, lane);
    if (!isStray && place.element < resources.length) return resources[place.element];
    group.reportOutOfBounds(instr, lane);
    group.astray.add(lane);
    return resources[0] ?? {};
  }
}

/** A texture or image instruction with one choice of its resources: its sources, and the shape of its result. */
import type { TextureSource } from '../../../ir/attributes.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { ImageDim } from '../../../ir/types.ts';
import { DEFAULT_SAMPLER, type Resource, type Sampler, type Texture } from '../../resources.ts';
import { Slot } from '../../slots.ts';
import { findSource, holdsFloats, queriedSize, swizzledBy, texelCoordinate } from '../../texture-rules.ts';
import { fromFloat, signExtend, toFloat } from '../conversions.ts';
import type { Node } from '../graph.ts';
import { choicesOf } from '../resources.ts';
import { type Handler, type Translator, truncate, type Words, wordCount } from '../translator.ts';
import type { Vectors } from '../vectors.ts';
import { type LevelNodes, levelOf, rowOffset, texelStride } from './texels.ts';

export class Access {
  readonly v: Vectors;
  readonly dim: ImageDim;
  readonly texture: Texture;

  /** @param lanes Those that chose these resources. */
  constructor(
    readonly t: Translator,
    readonly instr: Instr,
    private readonly resource: Resource,
    readonly sampler: Sampler,
    readonly lanes: Node,
  ) {
    if (resource.texture === undefined) throw t.module.error('no texture is bound for this', instr);
    this.v = t.v;
    this.dim = instr.attrs.dim!;
    this.texture = resource.texture;
  }

  /** A source as 32-bit floats. */
  floats(label: TextureSource): Words | undefined {
    const source = findSource(this.instr, label);
    if (source === null) return undefined;
    const words = this.t.wordsOf(source.value);
    return (source.channels?.map((i) => words[i]) ?? words).map((word) =>
      toFloat(this.v, word, source.value.type.bits),
    );
  }

  /** A source as 32-bit integers. */
  ints(label: TextureSource): Words | undefined {
    const value = this.instr.labelled(label);
    return value === null ? undefined : this.t.wordsOf(value).map((word) => signExtend(this.v, word, value.type.bits));
  }

  /** Where the texel at the integer coordinate lies, in the lanes where there is one. */
  texel(): { addresses: Node; inBounds: Node } {
    const { t, v, texture, dim } = this;
    const offset = dim === 'subpass' ? this.pixel() : (this.ints('offset') ?? []);
    const coord = (this.ints('coord') ?? [v.zero, v.zero]).map((at, axis) => v.iadd(at, offset[axis] ?? v.zero));
    const [x, y, z] = texelCoordinate(this.instr, coord, v.zero);
    const sample = this.ints('ms_index')?.[0] ?? v.zero;
    const { level, exists } = this.level();
    const limits = [...level.size, v.int(texture.samples)];
    const inBounds = [x, y, z, sample].reduce(
      (all, at, i) => (at === v.zero ? all : v.andNot(all, v.uge(at, limits[i]))),
      exists,
    );
    const inRow = v.iadd(v.imul(x, texelStride(texture)), v.imul(sample, texture.texelBytes));
    return {
      addresses: v.select(inBounds, v.iadd(rowOffset(v, texture, level, y, z), v.iadd(inRow, level.address)), t.zeros),
      inBounds,
    };
  }

  /** The size of a level, then the number of layers. */
  size(): Words {
    const { v, instr, texture } = this;
    const { level, exists } = this.level();
    const sizes = queriedSize(instr, texture, level.size, (layers) => v.int(layers));
    return this.result(sizes, false).map((size) => v.and(size, exists));
  }

  swizzled(texel: Words): Words {
    const { v } = this;
    return swizzledBy(this.resource, texel, v.zero, holdsFloats(this.instr) ? v.float(1) : v.int(1));
  }

  /** The first 32-bit numbers as the instruction's value, followed by a residency code if it asks for one. */
  result(numbers: Words, isFloat = holdsFloats(this.instr)): Words {
    const { v } = this;
    const { type, attrs } = this.instr;
    const wanted = numbers.slice(0, attrs.sparse ? type.components - 1 : type.components);
    const words = wanted.flatMap((x) => (isFloat ? fromFloat(v, x, type.bits) : truncate(v, x, type.bits)));
    return attrs.sparse ? [...words, v.zero] : words;
  }

  private pixel(): Words {
    return [0, 1].map((axis) => this.v.toInt(this.t.stage.input(4 * Slot.FragCoord + axis, 'linear')));
  }

  private level(): { level: LevelNodes; exists: Node } {
    const { v, texture } = this;
    const index = this.ints('lod')?.[0] ?? v.zero;
    const last = texture.levels.length - 1;
    const exists = index.word === undefined ? v.uge(last, index) : index.word <= last ? v.ones : v.zero;
    return { level: levelOf(this.t, texture, v.and(index, exists)), exists };
  }
}

/** Each resource that the instruction may name gets code of its own, which runs where some lane chose it. */
export function accessing(build: (access: Access) => Words | undefined): Handler {
  return (t, instr) => {
    const { v } = t;
    const samplerDeref = instr.labelled('sampler');
    let result: Words = new Array<Node>(wordCount(instr.type)).fill(v.zero);
    for (const texture of choicesOf(t, instr.src(0), instr)) {
      for (const sampler of samplerDeref === null ? [texture] : choicesOf(t, samplerDeref, instr)) {
        const lanes = v.and(texture.lanes, sampler.lanes);
        const access = new Access(t, instr, texture.resource, sampler.resource.sampler ?? DEFAULT_SAMPLER, lanes);
        const words = lanes === v.ones ? build(access) : v.when(lanes, () => build(access));
        result = result.map((rest, i) => v.select(lanes, words![i], rest));
      }
    }
    return result;
  };
}

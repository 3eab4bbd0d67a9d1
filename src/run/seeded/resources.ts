/** Fills buffers, uniforms, textures and samplers with seeded data. */
import { encodeInt } from '../../ir/bits.ts';
import { componentSize } from '../../ir/layout.ts';
import { isIntegerFormat, texelFormat } from '../../ir/texel-format.ts';
import {
  childCount,
  coordinateCount,
  type ImageType,
  isValueType,
  numericType,
  scalarOf,
  type Type,
} from '../../ir/types.ts';
import type { Address, Heap } from '../heap.ts';
import { elementCount, Place } from '../place.ts';
import {
  type Bindings,
  type BufferRange,
  DEFAULT_SAMPLER,
  type Resource,
  type Sampler,
  type Texture,
} from '../resources.ts';
import { writeScalar } from '../scalars.ts';
import { createTexture, fillLevel, texelCount, widestFormat } from '../texture.ts';
import type { Signature } from './signature.ts';
import type { SeededSource } from './source.ts';

/** The length of an array that is sized at run time, of data and of resources. */
const RUN_TIME_LENGTH = 32;
const RUN_TIME_RESOURCES = 4;
/** How long a chain of buffer references gets before it ends in a null. */
const REFERENCE_DEPTH = 2;

/** A scalar that the shader may write. */
export interface Watched {
  readonly name: string;
  readonly address: Address;
  readonly type: Type;
  /** The step between the values that a texel's channel can hold, which a rounding error can be enough to take. */
  readonly step: number;
}

export class SeededResources {
  readonly bindings: Bindings;
  readonly watched: Watched[] = [];

  constructor(
    private readonly heap: Heap,
    private readonly source: SeededSource,
    signature: Signature,
  ) {
    const bindings = new Map<string, Resource[]>();
    for (const [key, { name, mode, place }] of signature.resources) {
      const resources = this.elements(key, place, mode === 'ssbo' || mode === 'image');
      // A loose uniform is filled by its name, and a block by those of its members, so gathering changes nothing.
      if (mode === 'uniform' && place.size > 0) resources.push({ buffer: this.buffer(place, name, null) });
      bindings.set(key, resources);
    }
    this.bindings = bindings;
  }

  private elements(key: string, place: Place, isWritable: boolean): Resource[] {
    const { type } = place;
    const name = place.element === 0 ? key : `${key}[${place.element}]`;
    if (type.kind === 'sampler') return [{ sampler: this.sampler() }];
    if (type.kind === 'image') return [{ texture: this.texture(type, name, isWritable), sampler: this.sampler() }];
    if (type.kind === 'struct' && type.block) {
      return [{ buffer: this.buffer(place, place.element === 0 ? '' : name, isWritable ? name : null) }];
    }
    if (elementCount(type.kind === 'array' ? type.element : type) === 0) return [];
    const length = childCount(type) || RUN_TIME_RESOURCES;
    return Array.from({ length }, (_, i) => this.elements(key, place.child(i), isWritable)).flat();
  }

  /** @param label Names it in reports; null if the shader cannot write to it. */
  private buffer(place: Place, path: string, label: string | null, depth = 0): BufferRange {
    const leaves: [Place, string][] = [];
    place.forEachLeaf(path, (leaf, name) => isValueType(leaf.type) && leaves.push([leaf, name]), RUN_TIME_LENGTH);
    const endOf = (leaf: Place): number => leaf.scalarOffset(scalarCount(leaf.type) - 1) + componentSize(leaf.type);
    const size = leaves.reduce((end, [leaf]) => Math.max(end, endOf(leaf)), place.size);
    const address = this.heap.allocate(size);
    for (const [leaf, name] of leaves) {
      const { type, qualifiers } = leaf;
      for (let i = 0; i < scalarCount(type); i++) {
        const at = address + leaf.scalarOffset(i);
        const bits =
          type.kind === 'pointer'
            ? encodeInt(this.pointee(type.pointee, name, depth), 64)
            : qualifiers.boolean
              ? this.source.number('bool', name, i)
              : this.source.scalar(type, name, i);
        writeScalar(this.heap.views.data, at, type.bits, bits);
        if (label === null) continue;
        this.watched.push({ name: `${label}, byte ${at - address}`, address: at, type: scalarOf(type), step: 0 });
      }
    }
    return { address, size };
  }

  private pointee(type: Type, name: string, depth: number): Address {
    return depth < REFERENCE_DEPTH ? this.buffer(new Place(type, 'explicit'), name, name, depth + 1).address : 0;
  }

  private texture({ image, element }: ImageType, name: string, isWritable: boolean): Texture {
    const { heap, source } = this;
    const { dim, arrayed, multisampled, usage } = image;
    const format = image.format === undefined ? widestFormat(element.base) : texelFormat(image.format);
    const hasLevels = usage !== 'storage' && !multisampled && dim !== 'rect' && dim !== 'buffer';
    const texture = createTexture(heap, {
      dim,
      format,
      width: 8,
      height: coordinateCount({ dim }) === 1 ? 1 : dim === 'cube' ? 8 : 4,
      depth: dim === '3d' ? 4 : (dim === 'cube' ? 6 : 1) * (arrayed ? 3 : 1),
      levels: hasLevels ? 4 : 1,
      samples: multisampled ? 4 : 1,
    });
    let count = 0;
    const channel = (): number =>
      isIntegerFormat(format) ? source.number('uint', name, count++) : source.fraction(name, count++);
    for (const level of texture.levels) fillLevel(heap.views, texture, level, () => Array.from({ length: 4 }, channel));
    if (isWritable) this.watchTexels(texture, name);
    return texture;
  }

  private watchTexels(texture: Texture, name: string): void {
    const { format, texelBytes, levels } = texture;
    const type =
      texelBytes === 4 ? numericType('uint', 8) : numericType(isIntegerFormat(format) ? 'uint' : 'float', 32);
    for (let i = 0; i < 4 * texelCount(texture, levels[0]); i++) {
      const bits = format.bits[i % 4] ?? 32;
      const step =
        texelBytes === 4
          ? 1
          : isIntegerFormat(format) || bits === 32
            ? 0
            : 2 ** (format.kind === 'float' ? 8 - bits : 2 - bits);
      const address = levels[0].address + (i * texelBytes) / 4;
      this.watched.push({ name: `${name}, texel ${i >> 2}.${'rgba'[i % 4]}`, address, type, step });
    }
  }

  /** All are alike, so that splitting a combined texture in two changes nothing. */
  private sampler(): Sampler {
    const filter = this.source.choice('filter', ['linear', 'linear', 'nearest'] as const);
    const wrap = this.source.choice('wrap', ['repeat', 'clamp-to-edge', 'mirror-repeat'] as const);
    return { ...DEFAULT_SAMPLER, magFilter: filter, minFilter: filter, mipFilter: filter, wrap: [wrap, wrap, wrap] };
  }
}

const scalarCount = ({ components, columns }: Type): number => components * columns;

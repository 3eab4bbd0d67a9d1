/** Textures and samplers as the caller describes them. */
import { UsageError } from '../ir/diagnostics.ts';
import { texelFormat } from '../ir/texel-format.ts';
import type { ImageType } from '../ir/types.ts';
import type { Heap } from './heap.ts';
import { MAX_IMAGE_SIZE } from './limits.ts';
import { DEFAULT_SAMPLER, type Filter, type Level, type Sampler, type Texture, type Wrap } from './resources.ts';
import { createTexture, fillLevel, generateMipmaps, readTexel, texelCount, widestFormat } from './texture.ts';

/** By default linear, with mipmaps if the texture has them, and repeating. */
export interface SamplerOptions extends Partial<Omit<Sampler, 'wrap'>> {
  /** All three filters at once. */
  filter?: Filter;
  wrap?: Wrap | Sampler['wrap'];
}

/** One to four channels for each texel. Bytes stand for 0 to 1 in a format that holds floats. */
export type TexelData = { readonly length: number; [index: number]: number };

export interface TextureData {
  width: number;
  height?: number;
  /** Slices, or layers, or the six faces of each layer of a cube. */
  depth?: number;
  /** From the texel at coordinate 0 on. What a shader writes to a storage image is copied back here. */
  data: TexelData;
  /** As SPIR-V names it. By default the shader's, else `rgba8` for bytes, else 32 bits a channel. */
  format?: string;
  /** The levels after the first, or true to have them made. */
  mipmaps?: boolean | readonly TexelData[];
  /** For a texture that is combined with its sampler. */
  sampler?: SamplerOptions;
}

export function samplerFrom({ filter = 'linear', wrap = 'repeat', ...rest }: SamplerOptions = {}): Sampler {
  const filters = { magFilter: filter, minFilter: filter, mipFilter: filter };
  return { ...DEFAULT_SAMPLER, ...filters, ...rest, wrap: typeof wrap === 'string' ? [wrap, wrap, wrap] : wrap };
}

const isBytes = (data: TexelData): boolean => data instanceof Uint8Array || data instanceof Uint8ClampedArray;

/** What a channel of 1 is in the caller's data. */
function scaleOf({ format }: Texture, data: TexelData): number {
  return isBytes(data) && (format.kind === 'unorm' || format.kind === 'float') ? 255 : 1;
}

export function uploadTexture(heap: Heap, name: string, { image, element }: ImageType, source: TextureData): Texture {
  const { width, height = 1, depth = image.dim === 'cube' ? 6 : 1, data, mipmaps = false } = source;
  if (![width, height, depth].every((size) => Number.isInteger(size) && size > 0) || data?.length === undefined) {
    throw new UsageError(`'${name}' takes a texture: an object with width, height and data`);
  }
  if (image.dim !== 'buffer' && Math.max(width, height, depth) > MAX_IMAGE_SIZE) {
    throw new UsageError(`'${name}' is more than ${MAX_IMAGE_SIZE} texels a side`);
  }
  if (image.dim === 'cube' && (width !== height || depth % 6 !== 0)) {
    throw new UsageError(`'${name}' is a cube map, and takes six square faces`);
  }
  const formatName = source.format ?? image.format ?? (isBytes(data) && element.base === 'float' ? 'rgba8' : null);
  const format = formatName === null ? widestFormat(element.base) : texelFormat(formatName);
  const given = [data, ...(typeof mipmaps === 'boolean' ? [] : mipmaps)];
  const levels = mipmaps === true ? Infinity : given.length;
  const texture = createTexture(heap, { dim: image.dim, format, width, height, depth, levels });
  for (const [i, level] of texture.levels.slice(0, given.length).entries()) {
    uploadLevel(heap, name, texture, level, given[i]);
  }
  if (mipmaps === true) generateMipmaps(heap.views, texture);
  return texture;
}

function uploadLevel({ views }: Heap, name: string, texture: Texture, level: Level, data: TexelData): void {
  const count = texelCount(texture, level);
  const channels = data.length / count;
  if (![1, 2, 3, 4].includes(channels)) {
    throw new UsageError(`'${name}' has ${count} texels, so it takes 1 to 4 times as many numbers, not ${data.length}`);
  }
  if (texture.texelBytes === 4 && channels === 4 && isBytes(data)) {
    views.bytes.set(data, level.address);
    return;
  }
  const scale = scaleOf(texture, data);
  let next = 0;
  fillLevel(views, texture, level, () =>
    [0, 0, 0, 1].map((missing, i) => (i < channels ? data[next++] / scale : missing)),
  );
}

/** Copies the first level into `data`, with as many channels as fit. */
export function downloadTexture({ views }: Heap, texture: Texture, data: TexelData): void {
  const [level] = texture.levels;
  const count = texelCount(texture, level);
  const channels = data.length / count;
  const scale = scaleOf(texture, data);
  for (let index = 0; index < count; index++) {
    const texel = readTexel(views, texture, level.address + index * texture.texelBytes);
    for (let i = 0; i < channels; i++) {
      data[index * channels + i] = scale === 1 ? texel[i] : Math.round(texel[i] * scale);
    }
  }
}

/** What a shader is bound to. Each resource is plain data that points into a heap, so it can be posted to a worker. */

import type { Instr } from '../ir/instr.ts';
import type { Module, Variable } from '../ir/module.ts';
import type { TexelFormat } from '../ir/texel-format.ts';
import { type ImageDim, withoutArrays } from '../ir/types.ts';
import { interfaceName } from '../passes/interface/assign-bindings.ts';
import type { Address } from './heap.ts';

/** Little-endian bytes in the layout of the block's type. Past its end, reads give 0 and writes vanish. */
export interface BufferRange {
  readonly address: Address;
  readonly size: number;
}

/** One of a texture's pictures, each half the size of the one before. */
export interface Level {
  readonly address: Address;
  readonly width: number;
  /** 1 for a 1D texture, arrayed or not. */
  readonly height: number;
  /** Slices of a 3D texture; else layers, times six for a cube, whose faces go +x, -x, +y, -y, +z, -z. */
  readonly depth: number;
}

/**
 * A sampled texture, a storage image or an attachment.
 * A texel is at `address + (((z * height + y) * width + x) * samples + sample) * texelBytes`.
 */
export interface Texture {
  readonly dim: ImageDim;
  /** What its channels can hold. A write rounds, clamps or wraps to it. */
  readonly format: TexelFormat;
  /**
   * 4: the format is four 8-bit unorm channels, one byte each with red first.
   * 16: any other format, widened to four floats or 32-bit integers. Missing channels are stored, as 0, 0, 0, 1.
   */
  readonly texelBytes: 4 | 16;
  readonly samples: number;
  readonly levels: readonly Level[];
}

export type Filter = 'nearest' | 'linear';

export type Wrap = 'repeat' | 'mirror-repeat' | 'clamp-to-edge' | 'clamp-to-border';

export type Comparison =
  'never' | 'less' | 'equal' | 'less-equal' | 'greater' | 'not-equal' | 'greater-equal' | 'always';

/** Sampling follows Vulkan's equations, without anisotropy. A cube map filters across the edges of its faces. */
export interface Sampler {
  readonly magFilter: Filter;
  readonly minFilter: Filter;
  /** `none` reads the first level alone. */
  readonly mipFilter: Filter | 'none';
  readonly wrap: readonly [Wrap, Wrap, Wrap];
  readonly border: readonly [number, number, number, number];
  readonly lodBias: number;
  readonly minLod: number;
  readonly maxLod: number;
  /** How an instruction with a comparator tests it (on the left) against the red channel. */
  readonly compare: Comparison;
}

export const DEFAULT_SAMPLER: Sampler = {
  magFilter: 'linear',
  minFilter: 'linear',
  mipFilter: 'linear',
  wrap: ['repeat', 'repeat', 'repeat'],
  border: [0, 0, 0, 0],
  lodBias: 0,
  minLod: 0,
  maxLod: 1000,
  compare: 'less-equal',
};

/** One element of a binding. A combined texture has both `texture` and `sampler`. */
export interface Resource {
  readonly buffer?: BufferRange;
  readonly texture?: Texture;
  readonly sampler?: Sampler;
  /**
   * Where each channel of a read comes from, after filtering and comparison: 0 to 3 for a channel, 4 for zero and 5
   * for one. A gather reads the channel that its component names here.
   */
  readonly swizzle?: readonly [number, number, number, number];
}

/** By `bindingKey`: one resource, or those of an array in order, outermost index slowest. */
export type Bindings = ReadonlyMap<string, readonly Resource[]>;

export function resourcesOf(module: Module, bindings: Bindings, variable: Variable, at?: Instr): readonly Resource[] {
  const resources = bindings.get(bindingKey(variable));
  if (resources === undefined) throw module.error(`nothing is bound to '${variable.name}'`, at);
  return resources;
}

/** The same before and after any pass. It includes the kind, since OpenGL numbers each kind from 0. */
export function bindingKey(variable: Variable): string {
  const { type, mode } = variable;
  const { set = 0, binding } = variable.qualifiers;
  if (mode === 'push_const') return mode;
  const kind = withoutArrays(type).kind === 'sampler' ? 'sampler' : mode;
  return binding === undefined ? `${kind} ${interfaceName(variable)}` : `${kind} ${set}.${binding}`;
}

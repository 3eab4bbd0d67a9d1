/** Colour and depth textures to draw into. */

import { UsageError } from '../../ir/diagnostics.ts';
import { texelFormat } from '../../ir/texel-format.ts';
import type { Heap } from '../heap.ts';
import { MAX_IMAGE_SIZE } from '../limits.ts';
import type { Texture } from '../resources.ts';
import { clearLevel, createTexture, readTexel, type Texel, texelAddress } from '../texture.ts';

/** Like the `ImageData` of a canvas: four channels a pixel, from the top row down. */
export interface Pixels {
  readonly width: number;
  readonly height: number;
  /** Bytes for `rgba8`; else floats or integers. */
  readonly data: Uint8ClampedArray | Float32Array | Int32Array | Uint32Array;
  /** The four channels of the pixel in column `x` and row `y`, counted from the top. */
  at(x: number, y: number): number[];
}

export class Framebuffer {
  readonly colors: readonly Texture[];
  private depthTexture: Texture | undefined;
  private clearedDepth = 1;

  /** @param formats One for each attachment, as SPIR-V names them. */
  constructor(
    private readonly heap: Heap,
    readonly width: number,
    readonly height: number,
    formats: readonly string[] = ['rgba8'],
  ) {
    if (![width, height].every((size) => Number.isInteger(size) && size >= 1 && size <= MAX_IMAGE_SIZE)) {
      throw new UsageError(`the width and the height of a picture are whole numbers from 1 to ${MAX_IMAGE_SIZE}`);
    }
    this.colors = formats.map((format) => this.create(format));
  }

  /** Made when it is first needed. */
  get depth(): Texture {
    if (this.depthTexture === undefined) {
      this.depthTexture = this.create('r32f');
      this.clearDepth(this.clearedDepth);
    }
    return this.depthTexture;
  }

  clear(texture: Texture, texel: ArrayLike<number>): void {
    clearLevel(this.heap.views, texture, texture.levels[0], texel);
  }

  clearDepth(depth: number): void {
    this.clearedDepth = depth;
    if (this.depthTexture !== undefined) this.clear(this.depthTexture, [depth]);
  }

  /** @param y The whole part of FragCoord's y. */
  texel(texture: Texture, x: number, y: number): Texel {
    return readTexel(this.heap.views, texture, texelAddress(texture, texture.levels[0], x, y));
  }

  /** @param isBottomUp Whether FragCoord's y pointed up. */
  read(texture: Texture, isBottomUp: boolean): Pixels {
    const { width, height } = this;
    const rowBytes = width * texture.texelBytes;
    const bytes = new Uint8ClampedArray(height * rowBytes);
    for (let y = 0; y < height; y++) {
      const start = texture.levels[0].address + (isBottomUp ? height - 1 - y : y) * rowBytes;
      bytes.set(this.heap.views.bytes.subarray(start, start + rowBytes), y * rowBytes);
    }
    const { kind } = texture.format;
    const Wide = kind === 'uint' ? Uint32Array : kind === 'sint' ? Int32Array : Float32Array;
    const data = texture.texelBytes === 4 ? bytes : new Wide(bytes.buffer);
    return {
      width,
      height,
      data,
      at: (x, y) => Array.from(data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))),
    };
  }

  private create(format: string): Texture {
    return createTexture(this.heap, { dim: '2d', format: texelFormat(format), width: this.width, height: this.height });
  }
}

/** Shades a batch of quads, and takes what survives the tests to the attachments. */
import { decodeFloat, decodeInt } from '../../ir/bits.ts';
import { isIntegerFormat } from '../../ir/texel-format.ts';
import { compare } from '../comparison.ts';
import { BATCH_LANES, PLANE_BYTES, type QuadBatch, type Shader } from '../engine.ts';
import type { HeapViews } from '../heap.ts';
import { Slot } from '../slots.ts';
import { readTexel, type Texel, texelAddress, toUnormByte, writeTexel } from '../texture.ts';
import { Blender } from './blend.ts';
import type { Attachment, DepthTest, Draw, FragmentOutputs } from './state.ts';

type Color = NonNullable<FragmentOutputs['colors'][number]>;

const ALL_CHANNELS = 15;

/** Whether the colour only has to be turned into four bytes. */
function isPlain({ texture, blend, writeMask = ALL_CHANNELS }: Attachment, color: Color | undefined): boolean {
  const isVec4 = color?.base === 'float' && color.bits === 32 && color.components === 4;
  return isVec4 && texture.texelBytes === 4 && blend === undefined && writeMask === ALL_CHANNELS;
}

export class FragmentStage {
  private readonly canPaint: boolean;
  private readonly blenders: (Blender | null)[];

  constructor(
    private readonly views: HeapViews,
    private readonly shader: Shader,
    private readonly draw: Draw,
    private readonly batch: QuadBatch,
  ) {
    const { attachments, depth } = draw.targets;
    const { colors, writesSampleMask, hasEarlyTests } = draw.outputs;
    this.blenders = attachments.map(({ blend, texture: { format } }) =>
      blend === undefined || isIntegerFormat(format) ? null : new Blender(blend, format),
    );
    const isUntested = (depth === undefined || hasEarlyTests) && !writesSampleMask;
    this.canPaint =
      isUntested && attachments.length === 1 && colors[0]?.slot === 0 && isPlain(attachments[0], colors[0]);
  }

  run(): void {
    const { shader, batch, draw } = this;
    const { attachments, depth } = draw.targets;
    const { colors, hasEarlyTests, writesDepth, writesSampleMask } = draw.outputs;
    if (depth !== undefined && hasEarlyTests) {
      this.testDepth(depth, false);
      this.dropEmptyQuads();
    }
    if (this.canPaint && shader.paintQuads !== undefined) {
      shader.paintQuads(batch, attachments[0].texture);
      return;
    }
    shader.shadeQuads(batch);
    if (writesSampleMask)
      this.keepPixels((lane) => (this.views.words[this.output(4 * Slot.SampleMask, lane)] & 1) === 1);
    if (depth !== undefined && !hasEarlyTests) this.testDepth(depth, writesDepth);
    attachments.forEach((attachment, location) => {
      const color = colors[location];
      if (color === undefined) return;
      if (isPlain(attachment, color)) this.writeBytes(attachment, color);
      else this.merge(attachment, color, this.blenders[location]);
    });
  }

  /** The index of a word in the heap. */
  private output(row: number, lane: number): number {
    return (this.batch.outputs >> 2) + row * BATCH_LANES + lane;
  }

  /** Visits the covered pixels, and uncovers those for which `visit` returns false. */
  private keepPixels(visit: (lane: number, x: number, y: number) => boolean): void {
    const { words } = this.views;
    const first = this.batch.quads >> 2;
    for (let lane = 0; lane < 4 * this.batch.count; lane++) {
      const quad = words[first + (lane >> 2)];
      const bit = 1 << (lane & 3);
      if ((quad & bit) === 0) continue;
      const isKept = visit(lane, 2 * ((quad >> 4) & 0x3fff) + (lane & 1), 2 * (quad >>> 18) + ((lane >> 1) & 1));
      if (!isKept) words[first + (lane >> 2)] = quad & ~bit;
    }
  }

  private dropEmptyQuads(): void {
    const { batch } = this;
    const { ints } = this.views;
    const first = batch.quads >> 2;
    let kept = 0;
    for (let i = 0; i < batch.count; i++) if ((ints[first + i] & 15) !== 0) ints[first + kept++] = ints[first + i];
    batch.count = kept;
  }

  private testDepth({ texture, compare: comparison, write }: DepthTest, isFromShader: boolean): void {
    const { floats } = this.views;
    const { planes, originX, originY } = this.batch;
    const plane = (planes + (4 * Slot.FragCoord + 2) * PLANE_BYTES) / 4;
    this.keepPixels((lane, x, y) => {
      const unclamped = isFromShader
        ? floats[this.output(4 * Slot.FragDepth, lane)]
        : floats[plane] + (floats[plane + 1] * (x - originX) + floats[plane + 2] * (y - originY));
      const depth = Math.fround(Math.min(Math.max(unclamped || 0, 0), 1));
      const stored = texelAddress(texture, texture.levels[0], x, y) / 4;
      const passes = compare(comparison, depth, floats[stored]);
      if (passes && write) floats[stored] = depth;
      return passes;
    });
  }

  private writeBytes({ texture }: Attachment, { slot }: Color): void {
    const { floats, bytes } = this.views;
    this.keepPixels((lane, x, y) => {
      const address = texelAddress(texture, texture.levels[0], x, y);
      for (let i = 0; i < 4; i++) bytes[address + i] = toUnormByte(floats[this.output(4 * slot + i, lane)]);
      return true;
    });
  }

  private merge({ texture, writeMask = ALL_CHANNELS }: Attachment, color: Color, blender: Blender | null): void {
    const { views } = this;
    const [texel, second] = [0, 1].map((): Texel => [0, 0, 0, 1]);
    this.keepPixels((lane, x, y) => {
      const address = texelAddress(texture, texture.levels[0], x, y);
      const stored = readTexel(views, texture, address);
      this.readColor(texel, color, color.slot, lane);
      if (blender !== null) {
        this.readColor(second, color, Slot.SecondColor, lane);
        blender.blend(texel, second, stored);
      }
      for (let i = 0; i < 4; i++) if (((writeMask >> i) & 1) === 0) texel[i] = stored[i];
      writeTexel(views, texture, address, texel);
      return true;
    });
  }

  /** The channels that the shader lacks are 0, 0, 0, 1. */
  private readColor(texel: Texel, { base, bits, components }: Color, slot: number, lane: number): void {
    const { words, floats } = this.views;
    for (let i = 0; i < 4; i++) {
      const at = this.output(4 * slot + i, lane);
      if (i >= components) texel[i] = i === 3 ? 1 : 0;
      else if (base === 'float') texel[i] = bits === 32 ? floats[at] : decodeFloat(words[at], bits);
      else texel[i] = base === 'int' ? decodeInt(words[at], bits) : words[at];
    }
  }
}

/**
 * Rewrites texture instructions into the forms that a sampler has. `TextureOptions` lists what can be asked for. Two
 * things are always done: a fetch or a query with no level gets level 0, and a stage without derivatives gets
 * explicit levels.
 *
 *     vertex:     %c = txb coord: %uv, bias: %b, min_lod: %m     →     %l = fmax %b, %m
 *                                                                      %c = txl coord: %uv, lod: %l
 */
import type { Attributes } from '../../../ir/attributes.ts';
import type { Builder } from '../../../ir/builder.ts';
import { Cloner } from '../../../ir/clone.ts';
import { after } from '../../../ir/cursor.ts';
import { UsageError } from '../../../ir/diagnostics.ts';
import type { Instr, Use, Value } from '../../../ir/instr.ts';
import type { EntryPoint, Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { swizzleOf } from '../../../ir/swizzle.ts';
import { BOOL, F32, I32, scalarOf, vectorOf } from '../../../ir/types.ts';
import { rewriteInstrs } from '../../pass.ts';
import { resize } from '../alu/helpers.ts';
import { levelOfGradients } from './gradients.ts';
import { pendingLowering, saturationOf, settingOf, type TextureLowering } from './needs.ts';
import type { TextureOptions } from './options.ts';
import {
  changeCoordinate,
  changeGradients,
  extentCount,
  isSampling,
  leading,
  sizedLike,
  spatialCount,
  takeSource,
  withLeading,
} from './queries.ts';

/** Lowers one instruction. There is a method for each of `TEXTURE_NEEDS`, after which that need is met. */
class Lowering implements Record<TextureLowering, () => void> {
  private readonly users: Use[];
  /** What to make of the result, in order, once the instruction itself is settled. */
  private readonly fixes: ((result: Value) => Value)[] = [];
  /** Stands for the instruction, which then goes. */
  private replacement: Value | null = null;

  constructor(
    private readonly b: Builder,
    private readonly instr: Instr,
    private readonly options: TextureOptions,
    private readonly entry: EntryPoint,
  ) {
    this.users = instr.uses();
  }

  /** Returns the lowered result, and leaves the builder after it. */
  run(): Value {
    const { b, instr } = this;
    b.replacing(instr);
    while (this.replacement === null) {
      const lowering = pendingLowering(instr, this.options, this.entry);
      if (lowering === undefined) break;
      this[lowering]();
    }
    b.at(after(instr));
    const result = this.fixes.reduce((value, fix) => fix(value), this.replacement ?? instr);
    for (const use of this.users) use.set(result);
    if (this.replacement !== null) instr.remove();
    return result;
  }

  txp(): void {
    const { b, instr } = this;
    const scale = b.frcp(takeSource(instr, 'projector')!);
    changeCoordinate(b, instr, (coord) => b.fmul(coord, sizedLike(b, coord, scale)));
    const comparator = instr.labelled('comparator');
    if (comparator !== null) instr.setLabelled('comparator', b.fmul(comparator, sizedLike(b, comparator, scale)));
  }

  offset(): void {
    const { b, instr } = this;
    const offset = takeSource(instr, 'offset')!;
    changeCoordinate(b, instr, (coord) => {
      if (!isSampling(instr)) return b.iadd(coord, resize(b, Op.i2i, offset, coord.type.bits));
      const texels = b.convert(Op.i2f, offset);
      return b.fadd(coord, sizedLike(b, coord, instr.attrs.dim === 'rect' ? texels : b.fdiv(texels, this.size())));
    });
  }

  rect(): void {
    const { b, instr } = this;
    const scale = b.frcp(this.size());
    const normalized = (texels: Value): Value => b.fmul(texels, sizedLike(b, texels, scale));
    changeCoordinate(b, instr, normalized);
    changeGradients(instr, normalized);
    this.set({ dim: '2d' });
  }

  oneDimensional(): void {
    const { b, instr } = this;
    const withY = (value: Value, y: number): Value => {
      const [x, ...layer] = b.channels(value);
      return b.vec([x, y === 0 ? b.zero(scalarOf(value.type)) : sizedLike(b, x, b.float(y)), ...layer]);
    };
    for (const label of ['coord', 'offset', 'ddx', 'ddy'] as const) {
      const source = instr.labelled(label);
      if (source !== null) instr.setLabelled(label, withY(source, label === 'coord' && instr.op !== Op.txf ? 0.5 : 0));
    }
    this.set({ dim: '2d' });
    if (instr.op !== Op.txs) return;
    instr.type = vectorOf(instr.type, instr.type.components + 1);
    this.fixes.push((size) => b.swizzle(size, instr.attrs.arrayed ? 'xz' : 'x'));
  }

  implicitLod(): void {
    const { b, instr } = this;
    if (instr.op === Op.lod) this.replacement = b.zero(instr.type);
    else this.becomeTxl(takeSource(instr, 'bias') ?? b.float(0));
  }

  /** Clamping flattens the coordinate, so the level is taken from it first. */
  saturate(): void {
    const { b, instr } = this;
    const isRect = instr.attrs.dim === 'rect';
    if (instr.op === Op.txb && !isRect) this.txbClamp();
    else if (instr.op === Op.tex && !isRect) {
      const spatial = leading(b, instr.labelled('coord')!, spatialCount(instr));
      instr.op = Op.txd;
      instr.setLabelled('ddx', b.emit(Op.ddx, spatial.type, spatial));
      instr.setLabelled('ddy', b.emit(Op.ddy, spatial.type, spatial));
    }
    const letters = saturationOf(instr, this.options)!;
    changeCoordinate(b, instr, (coord) => {
      const clamped = isRect ? b.fclamp(coord, 0, sizedLike(b, coord, this.size())) : b.fsat(coord);
      return b.vec(b.channels(coord).map((kept, i) => (letters.includes('str'[i]) ? b.channel(clamped, i) : kept)));
    });
    this.set({ saturated: true });
  }

  txbClamp(): void {
    const { b, instr } = this;
    const coord = leading(b, instr.labelled('coord')!, spatialCount(instr));
    const sources = { texture: instr.src(0), sampler: instr.labelled('sampler'), coord };
    const levels = this.lowered(b.texture(Op.lod, vectorOf(F32, 2), sources, { dim: instr.attrs.dim }));
    const unclamped = b.channel(levels, 1);
    this.becomeTxl(b.fadd(unclamped, sizedLike(b, unclamped, takeSource(instr, 'bias')!)));
  }

  txd(): void {
    const { b, instr } = this;
    const level = levelOfGradients(b, instr, instr.attrs.dim === 'rect' ? null : this.size());
    takeSource(instr, 'ddx');
    takeSource(instr, 'ddy');
    this.becomeTxl(level);
  }

  defaultLod(): void {
    this.instr.setLabelled('lod', this.instr.op === Op.txl ? this.b.float(0) : this.b.int(0));
  }

  txsLod(): void {
    const { b, instr } = this;
    const level = instr.labelled('lod')!;
    instr.setLabelled('lod', b.int(0));
    this.fixes.unshift((size) => {
      const first = leading(b, size, extentCount(instr));
      // The minimum keeps the size of a null texture 0.
      return withLeading(b, size, b.imin(first, b.imax(b.ushr(first, level), 1)));
    });
  }

  txsCubeArray(): void {
    const { b } = this;
    this.set({ countsFaces: true });
    this.fixes.push((size) => b.vec([leading(b, size, 2), b.udiv(b.channel(size, 2), 6)]));
  }

  tg4Offsets(): void {
    const { b, instr } = this;
    const { offsets, ...attrs } = instr.attrs;
    const gathers = [0, 2, 4, 6].map((at) => {
      const gather = new Cloner(b.module).instr(instr);
      b.block.insert(gather, b.next);
      gather.attrs = attrs;
      gather.setLabelled('offset', b.literal(vectorOf(I32, 2), offsets![at], offsets![at + 1]));
      return this.lowered(gather);
    });
    const channels = gathers.map((gather) => b.channel(gather, 3));
    if (attrs.sparse) {
      const codes = gathers.map((gather) => b.channel(gather, 4));
      channels.push(codes.reduce((code, next) => b.bcsel(b.intrinsic(Op.sparse_resident, BOOL, [code]), next, code)));
    }
    this.replacement = b.vec(channels);
  }

  tg4Swizzle(): void {
    const { b } = this;
    this.set({ hardwareOrder: true });
    this.fixes.push((texels) => withLeading(b, texels, b.swizzle(texels, 'zwyx')));
  }

  swizzle(): void {
    const { b, instr } = this;
    const letters = settingOf(this.options.swizzle, instr)!;
    if (!/^[xyzw01]{4}$/.test(letters)) throw new UsageError(`a texture swizzle is four of xyzw01, not '${letters}'`);
    const isGather = instr.op === Op.tg4;
    const { component = 0 } = instr.attrs;
    // Decoding comes after the swizzle, so it goes by the channel that was asked for.
    this.set({ swizzled: true, decoded: instr.attrs.decoded || (isGather && component === 3) });
    const chosen = isGather ? letters[component].repeat(4) : letters;
    const channels = Array.from(chosen, (letter) => 'xyzw'.indexOf(letter));
    if (isGather && channels[0] >= 0) this.set({ component: channels[0] });
    else {
      const pick = (texel: Value, channel: number, i: number): Value =>
        channel < 0 ? b.literal(scalarOf(texel.type), Number(chosen[i])) : b.channel(texel, channel);
      this.fixes.push((texel) => withLeading(b, texel, b.vec(channels.map((channel, i) => pick(texel, channel, i)))));
    }
  }

  srgb(): void {
    const { b, instr } = this;
    const isGather = instr.op === Op.tg4;
    this.set({ decoded: true });
    if (isGather && instr.attrs.component === 3 && !instr.attrs.swizzled) return;
    this.fixes.push((texel) => {
      const encoded = b.swizzle(texel, swizzleOf(isGather ? [0, 1, 2, 3] : [0, 1, 2]));
      const curved = b.fpow(b.fmul(b.fadd(encoded, 0.055), 1 / 1.055), 2.4);
      return withLeading(b, texel, b.bcsel(b.fge(0.04045, encoded), b.fmul(encoded, 1 / 12.92), curved));
    });
  }

  private set(attrs: Attributes): void {
    this.instr.attrs = { ...this.instr.attrs, ...attrs };
  }

  private becomeTxl(level: Value): void {
    const { b, instr } = this;
    const least = takeSource(instr, 'min_lod');
    instr.op = Op.txl;
    instr.setLabelled('lod', least === null ? level : b.fmax(level, sizedLike(b, level, least)));
  }

  /** The size of the first level without its layers, as floats. */
  private size(): Value {
    const { b, instr } = this;
    const { dim, arrayed } = instr.attrs;
    const type = vectorOf(I32, extentCount(instr) + (arrayed ? 1 : 0));
    const size = this.lowered(b.texture(Op.txs, type, { texture: instr.src(0) }, { dim }));
    return b.convert(Op.i2f, leading(b, size, extentCount(instr)));
  }

  /** The result of an instruction that was just built, and may need lowering itself. */
  private lowered(built: Instr): Value {
    return new Lowering(this.b, built, this.options, this.entry).run();
  }
}

export function lowerTex(module: Module, options: TextureOptions = {}, entry = module.entry): boolean {
  return rewriteInstrs(module, (b, instr) => {
    if (pendingLowering(instr, options, entry) === undefined) return false;
    new Lowering(b, instr, options, entry).run();
    return true;
  });
}

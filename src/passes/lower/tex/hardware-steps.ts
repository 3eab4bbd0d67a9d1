/** The steps that do in the shader what a sampler cannot, or undo what it does in its own way. */
import { UsageError } from '../../../ir/diagnostics.ts';
import type { Instr, Value } from '../../../ir/instr.ts';
import type { EntryPoint } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { swizzleOf } from '../../../ir/swizzle.ts';
import { F32, scalarOf, vectorOf } from '../../../ir/types.ts';
import { levelOfGradients } from './gradients.ts';
import { offset, oneDimensional, txp } from './language-steps.ts';
import type { Step } from './lowering.ts';
import type { TextureOptions } from './options.ts';
import {
  changeCoordinate,
  extentCount,
  has,
  imageOf,
  isSampling,
  leading,
  sizedLike,
  spatialCount,
  takeSource,
  withLeading,
} from './queries.ts';

/** The entry of a table for the variable behind a source. */
function settingOf(table: Readonly<Record<string, string>> | undefined, instr: Instr, source = 0): string | null {
  if (table === undefined) return null;
  const { name } = instr.src(source).variable!;
  return Object.hasOwn(table, name) ? table[name] : null;
}

const saturationOf = (instr: Instr, { saturate }: TextureOptions): string | null =>
  settingOf(saturate, instr, Math.max(0, instr.indexOfLabel('sampler')));

/** Whether it yields the channels of texels, not a size or the result of a comparison. */
const readsColor = (instr: Instr): boolean =>
  (isSampling(instr) || instr.op === Op.txf || instr.op === Op.txf_ms) && !has(instr, 'comparator');

const isFirstLevel = (instr: Instr): boolean => {
  const level = instr.labelled('lod');
  return level === null || (level.isConstant && level.uintAt() === 0);
};

/** Whether a fragment `tex` has room for its projector as the w of its coordinate. */
function isPlain(instr: Instr, { stage }: EntryPoint): boolean {
  const width = instr.labelled('coord')!.type.components;
  const fits = has(instr, 'comparator') ? width <= 2 : width <= 3;
  return instr.op === Op.tex && stage === 'fragment' && fits && !instr.attrs.arrayed && !has(instr, 'min_lod');
}

/** Some samplers divide by the projector themselves. */
export const someTxp: Step = {
  isNeeded(instr, options, entry) {
    if (!has(instr, 'projector')) return false;
    const kinds = options.txp ?? [];
    if (kinds === true || kinds.includes(instr.attrs.dim!)) return true;
    if (kinds.includes('unless_plain') && !isPlain(instr, entry)) return true;
    if (instr.attrs.arrayed && kinds.includes('array')) return true;
    if (imageOf(instr).multisampled && kinds.includes('multisample')) return true;
    // These work on the projected coordinate.
    return [someOffsets, oneDimensional, saturate, txbClamp].some((step) => step.isNeeded(instr, options, entry));
  },
  apply: (lowering) => txp.apply(lowering),
};

/** A coordinate is clamped with its offset in it. */
export const someOffsets: Step = {
  isNeeded: (instr, options, entry) =>
    offset.isNeeded(instr, options, entry) || (has(instr, 'offset') && saturate.isNeeded(instr, options, entry)),
  apply: (lowering) => offset.apply(lowering),
};

/** Clamping flattens the coordinate, so the level is taken from it first. */
export const saturate: Step = {
  isNeeded: (instr, options) =>
    isSampling(instr) && !instr.attrs.saturated && instr.attrs.dim !== 'cube' && saturationOf(instr, options) !== null,
  apply(lowering) {
    const { b, instr } = lowering;
    const isRect = instr.attrs.dim === 'rect';
    if (instr.op === Op.txb && !isRect) txbClamp.apply(lowering);
    else if (instr.op === Op.tex && !isRect) {
      const spatial = leading(b, instr.labelled('coord')!, spatialCount(instr));
      instr.op = Op.txd;
      instr.setLabelled('ddx', b.emit(Op.ddx, spatial.type, spatial));
      instr.setLabelled('ddy', b.emit(Op.ddy, spatial.type, spatial));
    }
    const letters = saturationOf(instr, lowering.plan.options)!;
    changeCoordinate(b, instr, (coord) => {
      const clamped = isRect ? b.fclamp(coord, 0, sizedLike(b, coord, lowering.size())) : b.fsat(coord);
      return b.vec(b.channels(coord).map((kept, i) => (letters.includes('str'[i]) ? b.channel(clamped, i) : kept)));
    });
    lowering.set({ saturated: true });
  },
};

export const txbClamp: Step = {
  isNeeded: (instr, options) =>
    options.txbClamp && instr.op === Op.txb && has(instr, 'comparator') && has(instr, 'min_lod'),
  apply(lowering) {
    const { b, instr } = lowering;
    const coord = leading(b, instr.labelled('coord')!, spatialCount(instr));
    const sources = { texture: instr.src(0), sampler: instr.labelled('sampler'), coord };
    const levels = lowering.lowered(b.texture(Op.lod, vectorOf(F32, 2), sources, { dim: instr.attrs.dim }));
    const unclamped = b.channel(levels, 1);
    lowering.becomeTxl(b.fadd(unclamped, sizedLike(b, unclamped, takeSource(instr, 'bias')!)));
  },
};

export const txd: Step = {
  isNeeded(instr, { txd: kinds = [] }) {
    if (instr.op !== Op.txd || kinds === true) return instr.op === Op.txd;
    const [shadow, clamped] = [has(instr, 'comparator'), has(instr, 'min_lod')];
    const traits = {
      cube: instr.attrs.dim === 'cube',
      '3d': instr.attrs.dim === '3d',
      array: instr.attrs.arrayed,
      shadow,
      min_lod: clamped,
      shadow_min_lod: clamped && shadow,
      offset_min_lod: clamped && has(instr, 'offset'),
    };
    return kinds.some((kind) => traits[kind]);
  },
  apply(lowering) {
    const { b, instr } = lowering;
    const level = levelOfGradients(b, instr, instr.attrs.dim === 'rect' ? null : lowering.size());
    takeSource(instr, 'ddx');
    takeSource(instr, 'ddy');
    lowering.becomeTxl(level);
  },
};

export const txsLod: Step = {
  isNeeded: (instr, options) => options.txsLod && instr.op === Op.txs && !isFirstLevel(instr),
  apply(lowering) {
    const { b, instr } = lowering;
    const level = instr.labelled('lod')!;
    instr.setLabelled('lod', b.int(0));
    lowering.fixes.unshift((size) => {
      const first = leading(b, size, extentCount(instr));
      // The minimum keeps the size of a null texture 0.
      return withLeading(b, size, b.imin(first, b.imax(b.ushr(first, level), 1)));
    });
  },
};

export const txsCubeArray: Step = {
  isNeeded: ({ op, attrs }, options) =>
    options.txsCubeArray && op === Op.txs && attrs.dim === 'cube' && attrs.arrayed && !attrs.countsFaces,
  apply(lowering) {
    const { b } = lowering;
    lowering.set({ countsFaces: true });
    lowering.fixes.push((size) => b.vec([leading(b, size, 2), b.udiv(b.channel(size, 2), 6)]));
  },
};

export const tg4Swizzle: Step = {
  isNeeded: ({ op, attrs }, options) => options.tg4Swizzle && op === Op.tg4 && !attrs.hardwareOrder,
  apply(lowering) {
    const { b } = lowering;
    lowering.set({ hardwareOrder: true });
    lowering.fixes.push((texels) => withLeading(b, texels, b.swizzle(texels, 'zwyx')));
  },
};

export const swizzle: Step = {
  isNeeded: (instr, options) =>
    readsColor(instr) && !instr.attrs.swizzled && settingOf(options.swizzle, instr) !== null,
  apply(lowering) {
    const { b, instr } = lowering;
    const letters = settingOf(lowering.plan.options.swizzle, instr)!;
    if (!/^[xyzw01]{4}$/.test(letters)) throw new UsageError(`a texture swizzle is four of xyzw01, not '${letters}'`);
    const isGather = instr.op === Op.tg4;
    const { component = 0 } = instr.attrs;
    // Decoding comes after the swizzle, so it goes by the channel that was asked for.
    lowering.set({ swizzled: true, decoded: instr.attrs.decoded || (isGather && component === 3) });
    const chosen = isGather ? letters[component].repeat(4) : letters;
    const channels = Array.from(chosen, (letter) => 'xyzw'.indexOf(letter));
    if (isGather && channels[0] >= 0) lowering.set({ component: channels[0] });
    else {
      const pick = (texel: Value, channel: number, i: number): Value =>
        channel < 0 ? b.literal(scalarOf(texel.type), Number(chosen[i])) : b.channel(texel, channel);
      lowering.fixes.push((texel) =>
        withLeading(b, texel, b.vec(channels.map((channel, i) => pick(texel, channel, i)))),
      );
    }
  },
};

export const srgb: Step = {
  isNeeded: (instr, { srgb }) =>
    readsColor(instr) && !instr.attrs.decoded && srgb?.includes(instr.src(0).variable!.name),
  apply(lowering) {
    const { b, instr } = lowering;
    const isGather = instr.op === Op.tg4;
    lowering.set({ decoded: true });
    if (isGather && instr.attrs.component === 3 && !instr.attrs.swizzled) return;
    lowering.fixes.push((texel) => {
      const encoded = b.swizzle(texel, swizzleOf(isGather ? [0, 1, 2, 3] : [0, 1, 2]));
      const curved = b.fpow(b.fmul(b.fadd(encoded, 0.055), 1 / 1.055), 2.4);
      return withLeading(b, texel, b.bcsel(b.fge(0.04045, encoded), b.fmul(encoded, 1 / 12.92), curved));
    });
  },
};

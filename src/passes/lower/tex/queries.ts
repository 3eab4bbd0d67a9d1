/** What the texture lowerings share. */
import type { TextureSource } from '../../../ir/attributes.ts';
import type { Builder } from '../../../ir/builder.ts';
import type { Instr, Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { coordinateCount, type ImageType } from '../../../ir/types.ts';

export const has = (instr: Instr, label: TextureSource): boolean => instr.indexOfLabel(label) >= 0;

export const imageOf = (instr: Instr): ImageType['image'] => (instr.src(0).type as ImageType).image;

/** How many components of the coordinate are not the array layer. */
export const spatialCount = ({ attrs }: Instr): number => coordinateCount({ dim: attrs.dim! });

/** How many components of a size are not the number of layers. */
export const extentCount = (instr: Instr): number => (instr.attrs.dim === 'cube' ? 2 : spatialCount(instr));

export const hasLevels = (instr: Instr): boolean =>
  instr.attrs.dim !== 'rect' && instr.attrs.dim !== 'buffer' && !imageOf(instr).multisampled;

/** Whether it reads texels through a sampler. */
export const isSampling = ({ op }: Instr): boolean =>
  op === Op.tex || op === Op.txb || op === Op.txl || op === Op.txd || op === Op.tg4;

/** The first `count` components. */
export const leading = (b: Builder, value: Value, count: number): Value => b.swizzle(value, count);

/** `value` with its first components replaced, so that an array layer or a residency code stays. */
export function withLeading(b: Builder, value: Value, start: Value): Value {
  return start.type.components === value.type.components ? start : b.insert(value, start.type.components, start);
}

/** Replaces all of the coordinate but the array layer. */
export function changeCoordinate(b: Builder, instr: Instr, change: (spatial: Value) => Value): void {
  const coord = instr.labelled('coord')!;
  instr.setLabelled('coord', withLeading(b, coord, change(leading(b, coord, spatialCount(instr)))));
}

export function changeGradients(instr: Instr, change: (gradient: Value) => Value): void {
  if (instr.op !== Op.txd) return;
  for (const label of ['ddx', 'ddy'] as const) instr.setLabelled(label, change(instr.labelled(label)!));
}

/** Removes a source, and returns it. */
export function takeSource(instr: Instr, label: TextureSource): Value | null {
  const source = instr.labelled(label);
  instr.setLabelled(label, null);
  return source;
}

/** A float at the size of `model`, since 16-bit coordinates may come with 32-bit companions. */
export function sizedLike(b: Builder, model: Value, value: Value): Value {
  return value.type.bits === model.type.bits ? value : b.convert(Op.f2f, value, model.type.bits);
}

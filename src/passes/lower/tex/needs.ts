/** Which lowerings a texture instruction needs. `lowerTex` acts on these, and a target's checker reports them. */
import type { TextureSource } from '../../../ir/attributes.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { EntryPoint } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import type { TextureOptions } from './options.ts';
import { hasLevels, imageOf, isSampling } from './queries.ts';

type Need = (instr: Instr, options: TextureOptions, entry: EntryPoint) => boolean | undefined;

const has = (instr: Instr, label: TextureSource): boolean => instr.indexOfLabel(label) >= 0;

/** The entry of a table for the variable behind a source. */
export function settingOf(
  table: Readonly<Record<string, string>> | undefined,
  instr: Instr,
  source = 0,
): string | null {
  if (table === undefined) return null;
  const { name } = instr.src(source).variable!;
  return Object.hasOwn(table, name) ? table[name] : null;
}

export const saturationOf = (instr: Instr, { saturate }: TextureOptions): string | null =>
  settingOf(saturate, instr, Math.max(0, instr.indexOfLabel('sampler')));

const saturate: Need = (instr, options) =>
  isSampling(instr) && !instr.attrs.saturated && instr.attrs.dim !== 'cube' && saturationOf(instr, options) !== null;

const offset: Need = (instr, options, entry) => {
  if (!has(instr, 'offset')) return false;
  const kind = !isSampling(instr) ? 'txf' : instr.attrs.dim === 'rect' ? 'rect' : 'filter';
  return options.offset?.includes(kind) || saturate(instr, options, entry);
};

/** Whether a fragment `tex` has room for its projector as the w of its coordinate. */
function isPlain(instr: Instr, { stage }: EntryPoint): boolean {
  const width = instr.labelled('coord')!.type.components;
  const fits = has(instr, 'comparator') ? width <= 2 : width <= 3;
  return instr.op === Op.tex && stage === 'fragment' && fits && !instr.attrs.arrayed && !has(instr, 'min_lod');
}

const txp: Need = (instr, options, entry) => {
  if (!has(instr, 'projector')) return false;
  const kinds = options.txp ?? [];
  if (kinds === true || kinds.includes(instr.attrs.dim!)) return true;
  if (kinds.includes('unless_plain') && !isPlain(instr, entry)) return true;
  if (instr.attrs.arrayed && kinds.includes('array')) return true;
  if (imageOf(instr).multisampled && kinds.includes('multisample')) return true;
  // These work on the projected coordinate.
  return [offset, oneDimensional, saturate, txbClamp].some((need) => need(instr, options, entry));
};

const oneDimensional: Need = (instr, options) => options.oneDimensional && instr.attrs.dim === '1d';

const txbClamp: Need = (instr, options) =>
  options.txbClamp && instr.op === Op.txb && has(instr, 'comparator') && has(instr, 'min_lod');

const txd: Need = (instr, { txd: kinds = [] }) => {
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
};

/** Whether it yields the channels of texels, not a size or the result of a comparison. */
const readsColor = (instr: Instr): boolean =>
  (isSampling(instr) || instr.op === Op.txf || instr.op === Op.txf_ms) && !has(instr, 'comparator');

const isFirstLevel = (instr: Instr): boolean => {
  const level = instr.labelled('lod');
  return level === null || (level.isConstant && level.uintAt() === 0);
};

export const TEXTURE_NEEDS = {
  txp,
  offset,
  rect: (instr, options) => options.rect && instr.attrs.dim === 'rect' && isSampling(instr),
  oneDimensional,
  implicitLod: ({ op, attrs }, _, entry) =>
    (op === Op.tex || op === Op.txb || op === Op.lod) && attrs.dim !== 'rect' && !entry.hasDerivatives,
  saturate,
  txbClamp,
  txd,
  defaultLod: (instr) =>
    [Op.txf, Op.txs, Op.txl, Op.query_levels].includes(instr.op) && !has(instr, 'lod') && hasLevels(instr),
  txsLod: (instr, options) => options.txsLod && instr.op === Op.txs && !isFirstLevel(instr),
  txsCubeArray: ({ op, attrs }, options) =>
    options.txsCubeArray && op === Op.txs && attrs.dim === 'cube' && attrs.arrayed && !attrs.countsFaces,
  tg4Offsets: ({ attrs }, options) => options.tg4Offsets && attrs.offsets !== undefined,
  tg4Swizzle: ({ op, attrs }, options) => options.tg4Swizzle && op === Op.tg4 && !attrs.hardwareOrder,
  swizzle: (instr, options) => readsColor(instr) && !instr.attrs.swizzled && settingOf(options.swizzle, instr) !== null,
  srgb: (instr, { srgb }) => readsColor(instr) && !instr.attrs.decoded && srgb?.includes(instr.src(0).variable!.name),
} satisfies Record<string, Need>;

export type TextureLowering = keyof typeof TEXTURE_NEEDS;

const LOWERINGS = Object.keys(TEXTURE_NEEDS) as TextureLowering[];

/** The first lowering that an instruction still needs. Storage images need none. */
export function pendingLowering(instr: Instr, options: TextureOptions, entry: EntryPoint): TextureLowering | undefined {
  if (instr.op.kind !== 'texture' || imageOf(instr).usage === 'storage') return undefined;
  return LOWERINGS.find((name) => TEXTURE_NEEDS[name](instr, options, entry));
}

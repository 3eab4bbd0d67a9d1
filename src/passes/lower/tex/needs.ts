/** The needs that the steps before their own depend on. */
import type { TextureSource } from '../../../ir/attributes.ts';
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import type { TextureOptions } from './options.ts';
import { isSampling } from './queries.ts';

export const has = (instr: Instr, label: TextureSource): boolean => instr.indexOfLabel(label) >= 0;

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

export function needsSaturation(instr: Instr, options: TextureOptions): boolean {
  return (
    isSampling(instr) && !instr.attrs.saturated && instr.attrs.dim !== 'cube' && saturationOf(instr, options) !== null
  );
}

export function needsBiasClamp(instr: Instr, options: TextureOptions): boolean | undefined {
  return options.txbClamp && instr.op === Op.txb && has(instr, 'comparator') && has(instr, 'min_lod');
}

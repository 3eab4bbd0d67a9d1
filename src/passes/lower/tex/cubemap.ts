/**
 * Scales the direction of each cube lookup so that its largest component is ±1.
 *
 *     tex coord: %d     →     tex coord: %d ÷ max(|%d.x|, |%d.y|, |%d.z|) [normalized]
 */
import type { Instr } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { rewriteInstrs } from '../../pass.ts';
import { changeCoordinate, changeGradients, isSampling, sizedLike } from './queries.ts';

export const isRawCubeLookup = (instr: Instr): boolean =>
  (isSampling(instr) || instr.op === Op.lod) && instr.attrs.dim === 'cube' && !instr.attrs.normalized;

export function normalizeCubemapCoords(module: Module): boolean {
  return rewriteInstrs(module, (b, instr) => {
    if (!isRawCubeLookup(instr)) return false;
    changeCoordinate(b, instr, (direction) => {
      const scale = b.frcp(b.channels(b.fabs(direction)).reduce((x, y) => b.fmax(x, y)));
      changeGradients(instr, (gradient) => b.fmul(gradient, sizedLike(b, gradient, scale)));
      return b.fmul(direction, scale);
    });
    instr.attrs = { ...instr.attrs, normalized: true };
    return true;
  });
}

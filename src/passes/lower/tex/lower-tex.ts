/**
 * Rewrites texture instructions into the forms that a sampler has. `TextureOptions` lists what can be asked for. Two
 * things are always done: a fetch or a query with no level gets level 0, and a stage without derivatives gets
 * explicit levels.
 *
 *     vertex:     %c = txb coord: %uv, bias: %b, min_lod: %m     →     %l = fmax %b, %m
 *                                                                      %c = txl coord: %uv, lod: %l
 */
import type { Instr } from '../../../ir/instr.ts';
import type { EntryPoint, Module } from '../../../ir/module.ts';
import { rewriteKind } from '../../pass.ts';
import {
  saturate,
  someOffsets,
  someTxp,
  srgb,
  swizzle,
  tg4Swizzle,
  txbClamp,
  txd,
  txsCubeArray,
  txsLod,
} from './hardware-steps.ts';
import { defaultLod, implicitLod, oneDimensional, rect, tg4Offsets } from './language-steps.ts';
import { lowerByPlan, pendingStep } from './lowering.ts';
import type { TextureOptions } from './options.ts';

const steps = {
  txp: someTxp,
  offset: someOffsets,
  rect,
  oneDimensional,
  implicitLod,
  saturate,
  txbClamp,
  txd,
  defaultLod,
  txsLod,
  txsCubeArray,
  tg4Offsets,
  tg4Swizzle,
  swizzle,
  srgb,
};

/** The first lowering that an instruction still needs, for a target's checker to report. */
export function pendingLowering(instr: Instr, options: TextureOptions, entry: EntryPoint): string | undefined {
  return pendingStep(instr, { steps, options, entry });
}

export function lowerTex(module: Module, options: TextureOptions = {}, entry = module.entry): boolean {
  const plan = { steps, options, entry };
  return rewriteKind(module, 'texture', (b, instr) => lowerByPlan(b, instr, plan));
}

/** GLSL ES has no 1D textures, so each becomes a 2D one that is one texel high. */
import type { Deref } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import { withoutArrays } from '../../../ir/types.ts';
import { lowerTex } from '../../../passes/lower/tex/lower-tex.ts';
import { makeTwoDimensional } from '../../../passes/lower/tex/rectangles.ts';

function isLine({ type }: Deref): boolean {
  const element = withoutArrays(type);
  return element.kind === 'image' && element.image.dim === '1d' && element.image.usage !== 'storage';
}

export function widenLineTextures(module: Module): void {
  const lines = module.variables.map(({ deref }) => deref).filter(isLine);
  if (lines.length === 0) return;
  lowerTex(module, { oneDimensional: true });
  for (const { params } of module.functions) lines.push(...params.filter(isLine));
  for (const line of lines) makeTwoDimensional(line);
}

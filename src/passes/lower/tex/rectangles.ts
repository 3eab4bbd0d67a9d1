/** Makes rectangle textures and images 2D ones, for Vulkan, which has no others. Their coordinates are scaled to fit. */
import { operationsOn } from '../../../analysis/resource-use.ts';
import type { Deref } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import { arrayType, imageType, type Type, withoutArrays } from '../../../ir/types.ts';
import { retypeChains } from '../derefs.ts';
import { lowerTex } from './lower-tex.ts';

function isRectangle({ type }: Deref): boolean {
  const element = withoutArrays(type);
  return element.kind === 'image' && element.image.dim === 'rect';
}

function twoDimensional(type: Type): Type {
  if (type.kind === 'array') return arrayType(twoDimensional(type.element), type.length, 0, type.specLength);
  return type.kind === 'image' ? imageType(type.element, { ...type.image, dim: '2d' }) : type;
}

/** Retypes a handle whose coordinates are 2D ones already. */
export function makeTwoDimensional(handle: Deref): void {
  retypeChains(handle, twoDimensional(handle.type));
  for (const instr of operationsOn(handle)) instr.attrs = { ...instr.attrs, dim: '2d' };
}

export function lowerRectangles(module: Module): boolean {
  if (!module.variables.some(({ deref }) => isRectangle(deref))) return false;
  lowerTex(module, { offset: ['rect'], rect: true }, module.entryPoints[0]);
  const handles = [...module.variables.map(({ deref }) => deref), ...module.functions.flatMap(({ params }) => params)];
  for (const handle of handles.filter(isRectangle)) makeTwoDimensional(handle);
  return true;
}

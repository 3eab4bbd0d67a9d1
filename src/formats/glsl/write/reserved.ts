/** The names that GLSL output may not use. */

import { lazy } from '../lazy.ts';
import { builtinFunctionNames } from '../read/builtins/functions.ts';
import { isTextureFunction } from '../read/builtins/textures.ts';
import { keywords } from '../read/preprocess/keywords.ts';
import { namedTypes } from '../read/types.ts';
import type { Target } from './target.ts';

const PREFIXES = /^(gl_|GL_|_?webgl_)/;

/** Words that some compilers reserve in every version, and macros that they define. */
const ALSO_RESERVED = new Set([
  'main',
  'defined',
  'VULKAN',
  'nonuniformEXT',
  'demote',
  'row_major',
  'shared',
  'buffer',
]);

/** With those of vendors' extensions, which glslang knows even while they are off. */
const functions = lazy(
  () =>
    new Set([
      ...builtinFunctionNames(),
      ...`average averageRounded absoluteDifference addSaturate subtractSaturate multiply32x16 countLeadingZeros
      countTrailingZeros min3 max3 mid3`.split(/\s+/),
    ]),
);

/** A function of the shader may not overload one of these. */
export function isBuiltinFunction(name: string): boolean {
  return functions().has(name) || isTextureFunction(name);
}

/** Whether a word is no identifier in this version. */
export function isKeyword(name: string, { language, vulkan }: Target): boolean {
  const keyword = keywords().get(name);
  if (keyword === undefined) return name === 'main' || PREFIXES.test(name) || (vulkan && namedTypes().has(name));
  return (
    (keyword.feature !== null && language.has(keyword.feature)) ||
    (keyword.reserved !== null && language.has(keyword.reserved))
  );
}

/** Whether a word is best avoided: some version or extension takes it for its own. */
export function isRisky(name: string): boolean {
  return keywords().has(name) || ALSO_RESERVED.has(name) || PREFIXES.test(name) || namedTypes().has(name);
}

/** The names that GLSL output may not use. */
import { keywords } from '../read/preprocess/keywords.ts';
import { lazy, namedTypes } from '../read/types.ts';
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

/** The built-in functions, which a function of the shader may not overload. The families go by a pattern. */
const FAMILIES =
  /^(texture(\d|Cube|Proj|Lod|Grad|Gather|Offset|Size|Query|Samples|Clamp|$)|shadow\d|texelFetch|image(Load|Store|Size|Samples|Atomic)|subgroup[A-Z]|atomic[A-Z]|memoryBarrier|(un)?pack[A-Z\d]|dFd[xy]|fwidth|interpolateAt|bitfield[A-Z]|noise\d$|\w+BitsTo[A-Z])/;

const functions = lazy(
  () =>
    new Set(
      `radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh pow exp log exp2 log2 sqrt inversesqrt
      abs sign floor trunc round roundEven ceil fract mod modf min max clamp mix step smoothstep isnan isinf fma frexp
      ldexp length distance dot cross normalize ftransform faceforward reflect refract matrixCompMult outerProduct
      transpose determinant inverse lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual any all not
      uaddCarry usubBorrow umulExtended imulExtended bitCount findLSB findMSB barrier groupMemoryBarrier subpassLoad
      EmitVertex EndPrimitive EmitStreamVertex EndStreamPrimitive anyInvocation allInvocations allInvocationsEqual
      average averageRounded absoluteDifference addSaturate subtractSaturate multiply32x16 countLeadingZeros
      countTrailingZeros min3 max3 mid3`.split(/\s+/),
    ),
);

export function isBuiltinFunction(name: string): boolean {
  return functions().has(name) || FAMILIES.test(name);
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

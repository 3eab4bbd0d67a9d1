/** The names that GLSL output may not use, and those that it must keep. */
import { Names, PLAIN } from '../../source/rebuild/names.ts';

import { lazy } from '../lazy.ts';
import { builtinFunctionNames } from '../read/builtins/functions.ts';
import { isTextureFunction } from '../read/builtins/textures.ts';
import { keywords } from '../read/preprocess/keywords.ts';
import { namedTypes } from '../read/types.ts';
import type { Target } from './target.ts';

const PREFIXES = /^(gl_|GL_|_?webgl_)/;

/** Words that some compilers reserve in every version, and macros that they define. */
const ALSO_RESERVED = ['main', 'defined', 'VULKAN', 'nonuniformEXT', 'demote', 'row_major', 'shared', 'buffer'];

const riskyWords = lazy(() => new Set([...keywords().keys(), ...ALSO_RESERVED, ...namedTypes().keys()]));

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
function isKeyword(name: string, { language, vulkan }: Target): boolean {
  const keyword = keywords().get(name);
  if (keyword === undefined) return name === 'main' || PREFIXES.test(name) || (vulkan && namedTypes().has(name));
  return (
    (keyword.feature !== null && language.has(keyword.feature)) ||
    (keyword.reserved !== null && language.has(keyword.reserved))
  );
}

/** Whether a word is best avoided: some version or extension takes it for its own. */
function isRisky(name: string): boolean {
  return riskyWords().has(name) || PREFIXES.test(name);
}

export class GlslNames extends Names {
  /** @param isCalled Whether the output may call a built-in function of this name. */
  constructor(
    private readonly target: Target,
    private readonly isCalled: (name: string) => boolean,
    minify: boolean,
  ) {
    super((name) => isRisky(name) || isCalled(name), minify);
  }

  /** A name that the application looks up, which changes only if it must. Ask for these first. */
  exact(wanted: string): string {
    return PLAIN.test(wanted) && !this.isIllegal(wanted) && !this.isTaken(wanted)
      ? this.take(wanted)
      : this.kept(wanted);
  }

  /** glslang lets nothing global hide a built-in function in GLSL ES. */
  override global(wanted: string): string {
    return super.global(this.target.es && isBuiltinFunction(wanted) ? `${wanted}_` : wanted);
  }

  /** The names of a struct's members, which have a scope of their own and hide nothing. */
  members(wanted: readonly string[], areKept: boolean): string[] {
    const scope = areKept ? new Names((name) => this.isIllegal(name), false) : new Names(this.isReserved, this.minify);
    return wanted.map((name, index) => scope.local(name || `member${index}`));
  }

  private isIllegal(name: string): boolean {
    return isKeyword(name, this.target) || this.isCalled(name);
  }
}

/** Finds the overloads of built-in functions. Each list is made when it is first asked for, and never changes. */

import type { Type } from '../../../../ir/types.ts';
import type { Word } from '../preprocess/tokens.ts';
import type { Signature } from '../tree.ts';
import { lazy } from '../types.ts';
import { expandOverloads } from './define.ts';
import { intrinsicFunctions } from './intrinsics.ts';
import { mathFunctions } from './math.ts';
import { isTextureFunction, TEXTURE_FUNCTIONS, textureOverloads } from './textures.ts';

const NONE: readonly Signature[] = [];

const tabled = lazy(() => {
  const entries = Object.entries({ ...mathFunctions(), ...intrinsicFunctions() });
  return new Map(entries.map(([name, builtin]) => [name, lazy(() => expandOverloads(name, builtin))]));
});

const byTexture = lazy(() => new Map<Type, Map<string, Signature[]>>());

/** @param first The type of the first argument, which decides the overloads of a function on textures. */
export function builtinOverloads(word: Word, first: Type): readonly Signature[] {
  const { text: name } = word;
  if (first.kind !== 'image') {
    word.builtins ??= tabled().get(name)?.() ?? NONE;
    return word.builtins;
  }
  const byName = byTexture().get(first) ?? new Map<string, Signature[]>();
  let overloads = byName.get(name);
  if (overloads === undefined && isTextureFunction(name)) {
    overloads = textureOverloads(name, first);
    byTexture().set(first, byName.set(name, overloads));
  }
  return overloads ?? tabled().get(name)?.() ?? NONE;
}

export function builtinFunctionNames(): string[] {
  return [...tabled().keys(), ...TEXTURE_FUNCTIONS.split(/\s+/)];
}

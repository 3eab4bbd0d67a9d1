/** Finds the overloads of built-in functions. Each list is made when it is first asked for, and never changes. */
import type { ImageType, Type } from '../../../../ir/types.ts';
import { lazy } from '../../lazy.ts';
import { type Word, WordMap } from '../preprocess/words.ts';
import type { Signature } from '../tree.ts';
import { type BuiltinFunction, expandOverloads } from './define.ts';
import { intrinsicFunctions } from './intrinsics.ts';
import { mathFunctions } from './math.ts';
import { memoryFunctions } from './memory.ts';
import { isTextureFunction, TEXTURE_FUNCTIONS, textureOverloads } from './textures.ts';

const NONE: readonly Signature[] = [];

const functions = lazy(() => Object.entries({ ...mathFunctions(), ...intrinsicFunctions(), ...memoryFunctions() }));

/** Each with its overloads for arguments of the usual sizes, and for all others. */
const tabled = lazy(() => {
  const expansions = (name: string, builtin: BuiltinFunction): (() => readonly Signature[])[] =>
    [false, true].map((isRare) => lazy(() => expandOverloads(name, builtin, isRare)));
  return new WordMap(functions().map(([name, builtin]) => [name, expansions(name, builtin)]));
});

function tabledOverloads(word: Word, isRare: boolean): readonly Signature[] {
  return tabled().get(word)?.[isRare ? 1 : 0]() ?? NONE;
}

/** For each type of texture, by name. */
const ofTextures = new Map<Type, Map<string, readonly Signature[]>>();

function overloadsOn(image: ImageType, word: Word): readonly Signature[] {
  const name = word.text;
  let overloads = ofTextures.get(image)?.get(name);
  if (overloads !== undefined) return overloads;
  if (tabled().get(word) !== undefined || !isTextureFunction(name)) return tabledOverloads(word, false);
  overloads = textureOverloads(name, image);
  ofTextures.set(image, (ofTextures.get(image) ?? new Map()).set(name, overloads));
  return overloads;
}

/** The overloads that arguments of these types could mean. */
export function builtinOverloads(word: Word, args: readonly { type: Type }[]): readonly Signature[] {
  for (let i = 0; i < args.length; i++) {
    const { type } = args[i];
    if (type.kind === 'image') return overloadsOn(type, word);
    if (type.bits > 1 && type.bits !== 32) return tabledOverloads(word, true);
  }
  word.builtins ??= tabledOverloads(word, false);
  return word.builtins;
}

export function builtinFunctionNames(): string[] {
  return [...functions().map(([name]) => name), ...TEXTURE_FUNCTIONS.split(/\s+/)];
}

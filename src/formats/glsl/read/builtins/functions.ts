/** Finds the overloads of built-in functions. Each list is made when it is first asked for, and never changes. */
import { F32, type Type, U64 } from '../../../../ir/types.ts';
import { lazy } from '../../lazy.ts';
import type { Word } from '../preprocess/tokens.ts';
import type { Signature } from '../tree.ts';
import { expandOverloads } from './define.ts';
import { intrinsicFunctions } from './intrinsics.ts';
import { mathFunctions } from './math.ts';
import { memoryFunctions } from './memory.ts';
import { isTextureFunction, TEXTURE_FUNCTIONS, textureOverloads } from './textures.ts';

const NONE: readonly Signature[] = [];

const tabled = lazy(
  () => new Map(Object.entries({ ...mathFunctions(), ...intrinsicFunctions(), ...memoryFunctions() })),
);

/** By name, for each type of texture; `F32` stands for arguments of the usual sizes, and `U64` for all others. */
const expanded = lazy(() => new Map<Type, Map<string, readonly Signature[]>>());

function overloadsFor(name: string, kind: Type): readonly Signature[] {
  const byName = expanded().get(kind) ?? new Map<string, readonly Signature[]>();
  let overloads = byName.get(name);
  if (overloads !== undefined) return overloads;
  const builtin = tabled().get(name);
  if (builtin !== undefined) overloads = expandOverloads(name, builtin, kind === U64);
  else if (kind.kind === 'image' && isTextureFunction(name)) overloads = textureOverloads(name, kind);
  else return NONE;
  expanded().set(kind, byName.set(name, overloads));
  return overloads;
}

/** The overloads that arguments of these types could mean. */
export function builtinOverloads(word: Word, args: readonly { type: Type }[]): readonly Signature[] {
  for (let i = 0; i < args.length; i++) {
    const { type } = args[i];
    if (type.kind === 'image' || (type.bits > 1 && type.bits !== 32)) {
      return overloadsFor(word.text, type.kind === 'image' ? type : U64);
    }
  }
  word.builtins ??= overloadsFor(word.text, F32);
  return word.builtins;
}

export function builtinFunctionNames(): string[] {
  return [...tabled().keys(), ...TEXTURE_FUNCTIONS.split(/\s+/)];
}

import type { Builtin } from './builtin.ts';
import { INTRINSIC_BUILTINS } from './intrinsics.ts';
import { NUMERIC_BUILTINS } from './numeric.ts';
import { TEXTURE_BUILTINS } from './textures.ts';

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries({ ...NUMERIC_BUILTINS, ...INTRINSIC_BUILTINS, ...TEXTURE_BUILTINS }),
);

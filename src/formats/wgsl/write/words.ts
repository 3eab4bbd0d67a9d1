/** The words that the output may not use as names. */
import { WEBGPU_FORMATS } from '../../../ir/texel-formats.ts';
import { FUNCTION_NAMES } from '../../../passes/webgpu/functions.ts';
import { RESERVED_WORDS } from '../reserved.ts';

const KEYWORDS = `alias break case const const_assert continue continuing default diagnostic discard else enable false fn
  for if let loop override requires return struct switch true var while`;

/** Types, enumerants and the functions that stand for no one operation. A declaration of the same name would hide one. */
const PREDECLARED = `bool f16 f32 i32 u32 array atomic ptr sampler sampler_comparison read write read_write function
  private workgroup uniform storage bitcast select frexp storageBarrier workgroupBarrier atomicCompareExchangeWeak`;

/** The same, for the families of names. */
const PREDECLARED_PATTERN = new RegExp(
  '^(vec[2-4][iufh]?|mat[2-4]x[2-4][fh]?|subgroup(Inclusive|Exclusive)?(Add|Mul|Min|Max|And|Or|Xor)|' +
    'texture_(([1-3]d|cube|depth_(2d|cube))(_array)?|(depth_)?multisampled_2d|external|storage_\\w+)|' +
    'texture(Sample\\w*|Gather\\w*|Load|Store|Dimensions|Num\\w+|Barrier))$',
);

const keywords = new Set([...KEYWORDS.split(/\s+/), ...RESERVED_WORDS]);
const reserved = new Set([...keywords, ...PREDECLARED.split(/\s+/), ...FUNCTION_NAMES, ...WEBGPU_FORMATS.values()]);

/** Not even a struct's member may have such a name. */
export function isKeyword(name: string): boolean {
  return keywords.has(name);
}

export function isReserved(name: string): boolean {
  return reserved.has(name) || (name.length > 3 && PREDECLARED_PATTERN.test(name));
}

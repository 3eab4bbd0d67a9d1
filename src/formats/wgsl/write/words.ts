/** The words that the output may not use as names. */
import { WEBGPU_FORMATS } from '../../../ir/texel-formats.ts';
import { RESERVED_WORDS } from '../reserved.ts';

const KEYWORDS = `alias break case const const_assert continue continuing default diagnostic discard else enable false fn
  for if let loop override requires return struct switch true var while`;

/** Types, enumerants and functions that the writer spells. A declaration of the same name would hide one. */
const PREDECLARED = `bool f16 f32 i32 u32 array atomic ptr sampler sampler_comparison read write read_write function
  private workgroup uniform storage bitcast all any select arrayLength abs acos acosh asin asinh atan atan2 atanh ceil
  clamp cos cosh countOneBits cross degrees determinant distance dot exp exp2 extractBits faceForward firstLeadingBit
  firstTrailingBit floor fma fract frexp insertBits inverseSqrt ldexp length log log2 max min mix normalize pow
  quantizeToF16 radians reflect refract reverseBits round saturate sign sin sinh smoothstep sqrt step tan tanh transpose
  trunc storageBarrier workgroupBarrier workgroupUniformLoad`;

/** The same, for the families of names. */
const PREDECLARED_PATTERN = new RegExp(
  '^(vec[2-4][iufh]?|mat[2-4]x[2-4][fh]?|(un)?pack[24]x\\w+|(dpd[xy]|fwidth)(Fine|Coarse)?|quad(Broadcast|Swap\\w+)|' +
    'texture_(([1-3]d|cube|depth_(2d|cube))(_array)?|(depth_)?multisampled_2d|external|storage_\\w+)|' +
    'texture(Sample\\w*|Gather\\w*|Load|Store|Dimensions|Num\\w+|Barrier)|' +
    '(atomic|subgroup|subgroup(In|Ex)clusive)(Add|Sub|Mul|Min|Max|And|Or|Xor)|atomic(Load|Store|Exchange|CompareExchangeWeak)|' +
    'subgroup(Elect|All|Any|Ballot|Broadcast\\w*|Shuffle\\w*))$',
);

const keywords = new Set([...KEYWORDS.split(/\s+/), ...RESERVED_WORDS]);
const predeclared = new Set([...PREDECLARED.split(/\s+/), ...WEBGPU_FORMATS.values()]);

/** Not even a struct's member may have such a name. */
export function isKeyword(name: string): boolean {
  return keywords.has(name);
}

export function isReserved(name: string): boolean {
  return keywords.has(name) || predeclared.has(name) || (name.length > 3 && PREDECLARED_PATTERN.test(name));
}

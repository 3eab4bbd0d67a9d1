import type { ImageDim } from '../../../ir/types.ts';

/** What `lowerTex` does, in the order in which it does it. */
export interface TextureOptions {
  /** Divides the coordinate and the comparator by the projector. `unless_plain` spares a fragment `tex` that fits a vec4. */
  txp?: true | readonly (ImageDim | 'array' | 'multisample' | 'unless_plain')[];
  /** Adds the texel offset to the coordinate. With `filter` it counts texels of the first level. */
  offset?: readonly ('txf' | 'rect' | 'filter')[];
  /** Samples rectangles as 2D textures. */
  rect?: boolean;
  /** Treats 1D textures as 2D ones of height 1. */
  oneDimensional?: boolean;
  /** By the name of a sampler or a combined texture, the coordinates to clamp: `st`. */
  saturate?: Readonly<Record<string, string>>;
  /** For hardware that gathers in the order zwyx. */
  tg4Swizzle?: boolean;
  /** By the name of a texture, where each channel comes from: `zyx1`. */
  swizzle?: Readonly<Record<string, string>>;
  /** The names of the textures whose colours are to be decoded from sRGB. */
  srgb?: readonly string[];
  /** A shadow `txb` with a minimum level becomes `txl`. */
  txbClamp?: boolean;
  /** Which `txd` become `txl`. */
  txd?: true | readonly ('cube' | '3d' | 'array' | 'shadow' | 'min_lod' | 'shadow_min_lod' | 'offset_min_lod')[];
  /** Asks only for the size of the first level. */
  txsLod?: boolean;
  /** For hardware that counts the faces of a cube array, not its cubes. */
  txsCubeArray?: boolean;
  /** A gather with four offsets becomes four gathers. */
  tg4Offsets?: boolean;
}

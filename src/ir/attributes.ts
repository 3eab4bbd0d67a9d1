/**
 * The constant data of variables, instructions and modules. All of it is plain JSON, so the text form prints and
 * parses a new field with no further work. Where SPIR-V has a name for a thing, the IR uses that name.
 */
import type { ImageDim } from './types.ts';

/** In pipeline order. */
export const STAGES = ['vertex', 'tess_control', 'tess_eval', 'geometry', 'fragment', 'compute'] as const;

export type Stage = (typeof STAGES)[number];

export const VARIABLE_MODES = [
  'shader_in',
  'shader_out',
  /** A built-in input that no earlier stage writes. */
  'system_value',
  /** Textures, samplers and loose uniforms. */
  'uniform',
  /** Storage images and subpass inputs. */
  'image',
  'ubo',
  'ssbo',
  'push_const',
  /** A read-only table with an initialiser. */
  'constant',
  'shared',
  /** Memory behind a buffer reference. Only casts have this mode. */
  'global',
  'shader_temp',
  'function_temp',
] as const;

export type VariableMode = (typeof VARIABLE_MODES)[number];

/** What a declaration says about a variable or a struct member, beside its type. */
export interface Qualifiers {
  location?: number;
  component?: number;
  /** The dual-source blend index. */
  index?: number;
  set?: number;
  binding?: number;
  inputAttachment?: number;
  /** As SPIR-V names it: `Position`, `FragCoord`, `GlobalInvocationId`. */
  builtin?: string;
  precision?: 'lowp' | 'mediump' | 'highp';
  flat?: boolean;
  /** A flat varying that may come from the first or the last vertex, as WGSL's `either`. */
  eitherVertex?: boolean;
  noPerspective?: boolean;
  /** A colour of the compatibility profile that is declared `smooth`, and so ignores the shade model. */
  smooth?: boolean;
  centroid?: boolean;
  sample?: boolean;
  patch?: boolean;
  perVertex?: boolean;
  invariant?: boolean;
  /** Everything that flows into the variable is computed exactly as written. */
  precise?: boolean;
  coherent?: boolean;
  volatile?: boolean;
  restrict?: boolean;
  aliased?: boolean;
  readonly?: boolean;
  writeonly?: boolean;
  /** For a variable that holds a buffer reference: nothing else points at the same memory. */
  restrictPointer?: boolean;
  xfbBuffer?: number;
  xfbStride?: number;
  xfbOffset?: number;
  stream?: number;
  /** A member of a buffer that the source declared as bool, and that is stored as 32-bit integers. */
  boolean?: boolean;
  /** On FragCoord: OpenGL source asked for y to count from the top. */
  originUpperLeft?: boolean;
  /**
   * For a loose uniform that was gathered into a block: the scalars of its initialiser, for the application to set.
   * A 64-bit integer is its decimal digits.
   */
  initialValue?: (number | string)[];
  /** An array that was declared without a size, and has as many elements as the shader uses. */
  implicitSize?: boolean;
  /** The fields above that the compiler chose and the source did not write: `location`, `set`, `binding`. */
  assigned?: ('location' | 'set' | 'binding')[];
  /** The first slot of a loose uniform, once `lowerIo` has placed it. */
  driverLocation?: number;
  /** For WGSL: the scalars that it holds, directly or in arrays, are declared as atomics. */
  atomic?: boolean;
  /** For WGSL: the bytes that the last member of a struct takes up, padding included. */
  size?: number;
  /** For a variable that the compiler made: what it stands for in the source, such as `maps[1]` or `gl_DrawID`. */
  standsFor?: string;
  /** Decorations of SPIR-V input that mean nothing to the compiler, each as its words, to be written back. */
  spirvDecorations?: number[][];
  /** A buffer whose source type is not a struct: its block was made to hold that as its only member. */
  wrapped?: boolean;
  /** Marks a parameter that is passed as a deref. `result` receives a returned struct or array. */
  parameter?: 'in' | 'out' | 'inout' | 'result';
}

/** In the order of SPIR-V's numbers. */
export const SCOPES = ['CrossDevice', 'Device', 'Workgroup', 'Subgroup', 'Invocation', 'QueueFamily'] as const;

export type Scope = (typeof SCOPES)[number];

/** What a barrier or an atomic orders, as a mask with SPIR-V's values. */
export const enum Semantics {
  Acquire = 0x2,
  Release = 0x4,
  AcquireRelease = 0x8,
  BufferMemory = 0x40,
  SharedMemory = 0x100,
  ImageMemory = 0x800,
  OutputMemory = 0x1000,
  MakeAvailable = 0x2000,
  MakeVisible = 0x4000,
}

/** How one access touches memory, as a mask with SPIR-V's values. */
export const enum Access {
  Volatile = 0x1,
  Nontemporal = 0x4,
  MakeAvailable = 0x8,
  MakeVisible = 0x10,
  NonPrivate = 0x20,
}

/** `cmpxchg` stores if the old value equals the comparand; the rest are named after their ALU operation. */
export const ATOMIC_OPS = [
  'iadd',
  'isub',
  'imin',
  'umin',
  'imax',
  'umax',
  'iand',
  'ior',
  'ixor',
  'fadd',
  'fmin',
  'fmax',
  'xchg',
  'cmpxchg',
] as const;

export type AtomicOp = (typeof ATOMIC_OPS)[number];

/** Consecutive components of a stored output that transform feedback captures. */
export interface XfbRun {
  readonly component: number;
  readonly length: number;
  readonly buffer: number;
  /** In 32-bit words. */
  readonly offset: number;
}

/** What a lowered input, output or uniform access names. All but `base` is its semantics, which identify it. */
export interface IoAttributes {
  /** The driver's number for the slot at offset 0, or the constant part of the index into a register array. */
  readonly base?: number;
  readonly builtin?: string;
  /** The slot at offset 0. The slots of a built-in count from 0. */
  readonly location?: number;
  /** How many slots the access may reach. */
  readonly slots?: number;
  /** The first 32-bit component of an access, or the channel that a gather reads. */
  readonly component?: number;
  readonly patch?: boolean;
  readonly dualSource?: boolean;
  /** A `load_output` that reads the framebuffer. */
  readonly framebufferFetch?: boolean;
  readonly mediump?: boolean;
  /** A 16-bit access to the upper half of each component. */
  readonly highHalf?: boolean;
  /** The next stage does not read this output; only transform feedback or fixed function does. */
  readonly noVarying?: boolean;
  readonly noPerspective?: boolean;
  readonly xfb?: readonly XfbRun[];
  /** On any load: an integer or a boolean arrives converted to a float, for hardware that has nothing else. */
  readonly asFloat?: boolean;
}

/** What lowering has done to a texture instruction, so that it is not done twice. */
export interface LoweredTextureAttributes {
  /** The gather yields its texels so that the swizzle zwyx puts them in order. */
  readonly hardwareOrder?: boolean;
  /** The size of a cube array counts faces. */
  readonly countsFaces?: boolean;
  /** The largest component of the cube's direction is ±1. */
  readonly normalized?: boolean;
  readonly saturated?: boolean;
  readonly swizzled?: boolean;
  /** From sRGB. */
  readonly decoded?: boolean;
  /** The residency code is tested at once. */
  readonly tested?: boolean;
  /** Which source each component of the coordinate holds. */
  readonly packed?: readonly (TextureSource | 'none')[];
}

/** The constant indices of an intrinsic or a texture instruction. Shared between clones: replace, never mutate. */
export interface Attributes extends IoAttributes, LoweredTextureAttributes {
  /** A mask of `Access`. */
  readonly access?: number;
  /** The guaranteed alignment in bytes of an access through a buffer reference. */
  readonly align?: number;
  readonly atomic?: AtomicOp;
  /** The memory scope of a barrier, an atomic or a coherent access; the clock of `shader_clock`. */
  readonly scope?: Scope;
  /** Which invocations a barrier waits for. A pure memory barrier has none. */
  readonly executionScope?: Scope;
  /** A mask of `Semantics`. */
  readonly semantics?: number;
  /** The semantics of a compare-and-swap that fails. */
  readonly failSemantics?: number;
  /** The name of the ALU operation of a subgroup reduction or scan. */
  readonly reduction?: string;
  readonly clusterSize?: number;
  readonly stream?: number;
  /** The format string of `debug_printf`. */
  readonly format?: string;
  readonly specId?: number;

  /** The number of elements of a register array. */
  readonly length?: number;
  /** Modifiers of a register load, abs first, and of a register store. */
  readonly fabs?: boolean;
  readonly fneg?: boolean;
  readonly fsat?: boolean;

  readonly dim?: ImageDim;
  readonly arrayed?: boolean;
  /** A gather's four texel offsets: x0, y0, x1, y1 and so on. */
  readonly offsets?: readonly number[];
  /** The result has one more component, the residency code for `sparse_resident`. */
  readonly sparse?: boolean;
  /** How a storage image's narrow integer channels are widened. */
  readonly extend?: 'sign' | 'zero';
}

/** What each source of a texture or image instruction is. */
export const TEXTURE_SOURCES = [
  /** A deref of the image. It comes first. */
  'texture',
  /** A deref of the sampler. Absent if the texture is `combined` or the operation needs none. */
  'sampler',
  /** `coordinateCount` components. `lod` takes no layer; a storage cube takes x, y and face + 6 × layer. */
  'coord',
  /** The array layer as an integer, where a lowering has taken it out of `coord`. */
  'layer',
  'projector',
  'comparator',
  'offset',
  'bias',
  'lod',
  'min_lod',
  'ms_index',
  'ddx',
  'ddy',
  /** What an image store or atomic writes. */
  'data',
  /** The comparand of an image `cmpxchg`. */
  'compare',
] as const;

export type TextureSource = (typeof TEXTURE_SOURCES)[number];

/** As SPIR-V names it: `EarlyFragmentTests`, `OutputVertices` with its count, `DerivativeGroupQuadsKHR`. */
export interface ExecutionMode {
  name: string;
  operands: number[];
}

/** What the source of a module said about itself. */
export interface Origin {
  language?: 'glsl' | 'wgsl' | 'spirv' | 'tgsi';
  /** `1.3` for SPIR-V; `300 es` or `450` for GLSL. */
  version?: string;
  /** SPIR-V's memory model, if it is not GLSL450. */
  memoryModel?: string;
  /** The capabilities that SPIR-V input declared. */
  capabilities?: string[];
  extensions?: string[];
  /** How many views a vertex shader for OVR_multiview draws. */
  viewCount?: number;
  /** What GLSL input listed in gl_PerVertex, on which its stages must agree: `out gl_ClipDistance[2]`. */
  perVertex?: string[];
  /**
   * The program relies on what WGSL defines and other formats do not, such as division by zero and indices out of
   * bounds. `lowerDefinedBehaviour` adds the guards for that, and clears this.
   */
  needsGuards?: boolean;
}

/** The shape of a reflection. It is plain JSON; docs/reflection.md describes each field. */
import type { Stage } from '../ir/attributes.ts';
import type { ImageDim } from '../ir/types.ts';

/** Goes up when a field changes its meaning or goes away. */
export const REFLECTION_VERSION = 1;

/** `bool`, or a letter and a size in bits: `f32`, `i32`, `u16`. */
export type ScalarName = string;

export type DataType =
  | { kind: 'scalar'; scalar: ScalarName }
  | { kind: 'vector'; scalar: ScalarName; components: number }
  | { kind: 'matrix'; scalar: ScalarName; columns: number; rows: number; stride?: number; rowMajor?: boolean }
  /** The length is null if the array is sized at run time. */
  | { kind: 'array'; element: DataType; length: number | null; stride?: number }
  | { kind: 'struct'; name: string; members: MemberInfo[] }
  | { kind: 'pointer' }
  | TextureType
  | { kind: 'sampler'; comparison: boolean };

export interface TextureType {
  kind: 'texture' | 'combined' | 'storage-texture';
  scalar: ScalarName;
  dimension: ImageDim;
  arrayed: boolean;
  multisampled: boolean;
  depth: boolean;
  /** As SPIR-V names it. */
  format?: string;
}

export interface MemberInfo {
  name: string;
  /** In bytes from the start of the struct. Only members in a buffer have an offset and a size. */
  offset?: number;
  size?: number;
  /** For a loose uniform that moved into a block: the scalars of its initialiser, which the host must now store. */
  initialValue?: (number | string)[];
  type: DataType;
}

interface Named {
  name: string;
  /** For something that the compiler made: what it stands for in the source. */
  standsFor?: string;
  type: DataType;
}

export interface VaryingInfo extends Named {
  builtin?: string;
  location?: number;
  component?: number;
  /** The dual-source blend index. */
  index?: number;
  interpolation?: 'flat' | 'linear';
  sampling?: 'centroid' | 'sample';
  used: boolean;
}

export type ResourceKind =
  | 'uniform-buffer'
  | 'storage-buffer'
  | 'push-constants'
  /** A uniform outside any block. */
  | 'uniform'
  | TextureType['kind']
  | 'sampler';

export interface ResourceInfo extends Named {
  kind: ResourceKind;
  /** WebGPU's group. */
  set?: number;
  binding?: number;
  /** A loose uniform's location. */
  location?: number;
  /** The bytes that a buffer needs, with one element of an array that is sized at run time. */
  size?: number;
  access?: 'read' | 'write' | 'read-write';
  /** The stages that use it. */
  stages: Stage[];
}

export interface EntryPointInfo {
  name: string;
  stage: Stage;
  /** Null stands for a size that is an expression of overrides, and a string for the override of that name or id. */
  workgroupSize?: (number | string | null)[];
  inputs: VaryingInfo[];
  outputs: VaryingInfo[];
  /** Indices into the reflection's `resources`. */
  resources: number[];
}

export interface OverrideInfo {
  name: string;
  id?: number;
  scalar: ScalarName;
  /** Whether a pipeline must give it a value. */
  required: boolean;
  /** Absent if the default is an expression of other overrides, or not finite. 64-bit integers are decimal strings. */
  default?: number | boolean | string;
}

/** WebGPU's `GPUBindGroupLayoutEntry`. */
export interface BindGroupLayoutEntry {
  binding: number;
  visibility: number;
  buffer?: { type: 'uniform' | 'storage' | 'read-only-storage'; minBindingSize: number };
  sampler?: { type: 'filtering' | 'non-filtering' | 'comparison' };
  texture?: {
    sampleType: 'float' | 'unfilterable-float' | 'depth' | 'sint' | 'uint';
    viewDimension: ViewDimension;
    multisampled: boolean;
  };
  storageTexture?: {
    access: 'read-only' | 'write-only' | 'read-write';
    // biome-ignore lint/suspicious/noExplicitAny: fits GPUTextureFormat without needing WebGPU's types
    format: any;
    viewDimension: ViewDimension;
  };
  externalTexture?: Record<string, never>;
}

export type ViewDimension = '1d' | '2d' | '2d-array' | 'cube' | 'cube-array' | '3d';

/** WebGPU's `GPUBindGroupLayoutDescriptor`. */
export interface BindGroupLayout {
  entries: BindGroupLayoutEntry[];
}

export interface Reflection {
  version: typeof REFLECTION_VERSION;
  entryPoints: EntryPointInfo[];
  resources: ResourceInfo[];
  overrides: OverrideInfo[];
  /** One for each group from 0 on, with the resources that are used. Null if WebGPU has no entry for one of them. */
  bindGroupLayouts: BindGroupLayout[] | null;
}

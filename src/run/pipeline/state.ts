/** The fixed-function state of a draw. It is plain data, so that it can be posted to a worker. */
import type { Blend } from '../../passes/lower/blend/state.ts';
import type { Address } from '../heap.ts';
import type { Comparison, Texture } from '../resources.ts';
import type { Interpolation } from '../slots.ts';

/**
 * - `gl`: clip y and FragCoord's y point up, and clip z runs from -w to w.
 * - `vulkan`: both point down, and z runs from 0 to w.
 * - `webgpu`: clip y points up, FragCoord's y down, and z runs from 0 to w.
 */
export type Coordinates = 'gl' | 'vulkan' | 'webgpu';

export type Topology =
  'points' | 'lines' | 'line-strip' | 'line-loop' | 'triangles' | 'triangle-strip' | 'triangle-fan' | 'quads';

export const ALL_CHANNELS = 15;

export interface Attachment {
  readonly texture: Texture;
  readonly blend?: Blend;
  /** A bit for each channel that is written, red lowest. All by default. */
  readonly writeMask?: number;
}

export interface DepthTest {
  /** Its red channel is the depth. */
  readonly texture: Texture;
  readonly compare: Comparison;
  readonly write: boolean;
}

/** Where a fragment goes, and what may stop it. The textures have one size. */
export interface Targets {
  readonly width: number;
  readonly height: number;
  /** By location. */
  readonly attachments: readonly Attachment[];
  readonly depth?: DepthTest;
}

/** The outputs of the vertices. The first four columns are the position. */
export interface VertexTable {
  readonly address: Address;
  /** 32-bit words a vertex. */
  readonly columns: number;
  /** Of one instance. */
  readonly count: number;
  readonly instances: number;
  /** A word for each vertex that an instance draws: its number in the table. Without them all are drawn in order. */
  readonly indices?: { readonly address: Address; readonly count: number };
}

/** One word of a fragment's input, and the column of the vertex table that feeds it. */
export interface Varying {
  readonly row: number;
  readonly column: number;
  /** For primitives that face away, under OpenGL's two-sided colours. */
  readonly backColumn: number;
  readonly interpolation: Interpolation;
  /** The shader interpolates it, but OpenGL's flat shade model gives all vertices the value of one. */
  readonly isConstant?: boolean;
  /** The shader reads it at each vertex. */
  readonly isPerVertex?: boolean;
}

/** A half-space: the sum of some columns from `column` on, each times its factor, is not negative. */
export interface ClipPlane {
  readonly column: number;
  readonly factors: readonly number[];
  /** It drops a primitive that lies wholly outside, and cuts none. */
  readonly cullsOnly?: boolean;
}

/** The scalar type and the width of what an attachment gets, and from which slot. */
export interface Color {
  readonly slot: number;
  readonly base: string;
  readonly bits: number;
  readonly components: number;
}

/** What the pipeline must know of a fragment shader's outputs. */
export interface FragmentOutputs {
  /** By attachment. */
  readonly colors: readonly (Color | undefined)[];
  readonly writesDepth: boolean;
  readonly writesSampleMask: boolean;
  /** Then each primitive is shaded before the next begins. */
  readonly writesMemory: boolean;
  /** The depth test comes before the shader: by its wish, or because nothing can tell the difference. */
  readonly hasEarlyTests: boolean;
}

export interface Draw {
  readonly coordinates: Coordinates;
  readonly topology: Topology;
  readonly cull: 'none' | 'front' | 'back';
  readonly frontFace: 'ccw' | 'cw';
  readonly vertices: VertexTable;
  readonly varyings: readonly Varying[];
  readonly hasBarycentrics: boolean;
  /** Points are one pixel wide without it. */
  readonly pointSizeColumn?: number;
  /** Beside those of the view volume. */
  readonly clipPlanes: readonly ClipPlane[];
  readonly outputs: FragmentOutputs;
  readonly targets: Targets;
}

/**
 * How values pass between the pipeline and a stage. Inputs and outputs are numbered in slots of four 32-bit words,
 * and each word is a row: `4 * slot + component`.
 *
 * A location is its own slot. Each element of an array, member of a struct and column of a matrix starts a new one.
 * A narrower scalar takes the low bits of a word. A 64-bit one takes two words, low first, and runs on into the next
 * slot. Built-in arrays of scalars are compact: element `i` is `i` rows after the first.
 */
import type { Qualifiers } from '../ir/attributes.ts';
import type { Type } from '../ir/types.ts';

export const enum Slot {
  /** Locations lie below it. */
  Position = 64,
  PointSize,
  /** Two slots. */
  ClipDistance,
  /** Two slots. */
  CullDistance = ClipDistance + 2,
  PointCoord = CullDistance + 2,
  Layer,
  ViewportIndex,
  PrimitiveId,
  FragDepth,
  SampleMask,
  FragStencilRef,
  /** The output with `index` 1, for dual-source blending. */
  SecondColor,
  VertexIndex,
  InstanceIndex,
  /** For a fragment's planes, z is the depth and w is 1 / clip w. Engines know x and y themselves. */
  FragCoord,
  /** Not zero if true. */
  FrontFacing,
  TessLevelOuter,
  TessLevelInner,
  BaryCoord,
  BaryCoordNoPerspective,
  Count,
}

export const ROW_COUNT = 4 * Slot.Count;

export const SLOT_BY_BUILTIN: ReadonlyMap<string, Slot> = new Map([
  ['Position', Slot.Position],
  ['PointSize', Slot.PointSize],
  ['ClipDistance', Slot.ClipDistance],
  ['CullDistance', Slot.CullDistance],
  ['PointCoord', Slot.PointCoord],
  ['Layer', Slot.Layer],
  ['ViewportIndex', Slot.ViewportIndex],
  ['PrimitiveId', Slot.PrimitiveId],
  ['FragDepth', Slot.FragDepth],
  ['SampleMask', Slot.SampleMask],
  ['FragStencilRefEXT', Slot.FragStencilRef],
  ['VertexIndex', Slot.VertexIndex],
  ['VertexId', Slot.VertexIndex],
  ['InstanceIndex', Slot.InstanceIndex],
  ['InstanceId', Slot.InstanceIndex],
  ['FragCoord', Slot.FragCoord],
  ['FrontFacing', Slot.FrontFacing],
  ['TessLevelOuter', Slot.TessLevelOuter],
  ['TessLevelInner', Slot.TessLevelInner],
  ['BaryCoordKHR', Slot.BaryCoord],
  ['BaryCoordNoPerspKHR', Slot.BaryCoordNoPerspective],
]);

export type Interpolation = 'flat' | 'linear' | 'perspective';

/** How a built-in of a fragment shader varies over its primitive. */
export function builtinInterpolation(builtin: string): Interpolation {
  if (builtin === 'BaryCoordKHR') return 'perspective';
  return ['FragCoord', 'PointCoord', 'BaryCoordNoPerspKHR'].includes(builtin) ? 'linear' : 'flat';
}

/** The same for an input of this type and with these qualifiers. */
export function interpolationOf(
  { base, bits }: Type,
  { flat, perVertex, noPerspective, builtin }: Qualifiers,
): Interpolation {
  if (flat || perVertex || base !== 'float' || bits === 64) return 'flat';
  const isLinear = noPerspective || (builtin !== undefined && builtinInterpolation(builtin) === 'linear');
  return isLinear ? 'linear' : 'perspective';
}

/**
 * The first row of an input, an output or a system value. A built-in without one is the engine's own to give: the ids
 * of a compute shader and of subgroups, HelperInvocation, the one sample's position (0.5), and 0 for the rest, such
 * as BaseVertex and SampleId. An engine also gives the input SampleMask, as 1 where the pixel is covered.
 */
export function firstRow({ builtin, location, component = 0, index }: Qualifiers): number | undefined {
  const slot = builtin !== undefined ? SLOT_BY_BUILTIN.get(builtin) : index === 1 ? Slot.SecondColor : location;
  return slot === undefined ? undefined : 4 * slot + component;
}

/** What kind of value each property of NIR text takes, so that the passes and writers can rely on it. */

export type PropertyKind = 'a number' | 'a word' | 'a list';
export type PropertyKinds = ReadonlyMap<string, PropertyKind>;

const kinds = (kind: PropertyKind, names: string): [string, PropertyKind][] =>
  names.split(/\s+/).map((name) => [name, kind]);

/** Of variables, members, types and instructions. Flags are not listed: any value counts as true. */
export const ATTRIBUTE_KINDS: PropertyKinds = new Map([
  ...kinds(
    'a number',
    `location component index set binding inputAttachment xfbBuffer xfbStride xfbOffset stream driverLocation size
     base slots access align semantics failSemantics clusterSize specId length buffer offset stride matrixStride`,
  ),
  ...kinds(
    'a word',
    'builtin precision standsFor parameter scope executionScope reduction format dim extend usage form',
  ),
  ...kinds('a list', 'initialValue assigned spirvDecorations xfb packed offsets'),
]);

export const ORIGIN_KINDS: PropertyKinds = new Map([
  ...kinds('a number', 'viewCount'),
  ...kinds('a word', 'language version memoryModel'),
  ...kinds('a list', 'capabilities extensions perVertex'),
]);

export function kindOf(value: unknown): PropertyKind | null {
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'number' ? 'a number' : typeof value === 'string' ? 'a word' : null;
}

/** Seeded inputs for any program. Each is a function of its name, so WebGL and WebGPU find theirs independently. */

export const PICTURE_SIZE = 32;
export const TEXTURE_SIZE = 8;
export const TEXTURE_LEVELS = 4;
export const VERTEX_COUNT = 24;
/** What the targets are cleared to. */
export const BACKGROUND = 0.25;

export type Base = 'float' | 'int' | 'uint' | 'bool';

export interface Shape {
  base: Base;
  rows: number;
  columns: number;
}

/** Numbers in [0, 1). */
function randomStream(seed: number, name: string): () => number {
  let state = seed;
  for (const character of name) state = Math.imul(state ^ character.charCodeAt(0), 0x01000193);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 8) / 2 ** 24;
  };
}

/** Matrices stay near the identity, so that what they transform stays in view. */
function nearIdentity(random: () => number, rows: number, column: number): number[] {
  return Array.from({ length: rows }, (_, row) => (row === column ? 1 : 0) + (random() - 0.5) * 0.2);
}

/** Column after column. */
export function uniformValue(seed: number, name: string, { base, rows, columns }: Shape): number[] {
  const random = randomStream(seed, name);
  if (columns > 1) return Array.from({ length: columns }, (_, column) => nearIdentity(random, rows, column)).flat();
  // Babylon.js divides by the whole part of these sizes.
  if (/TextureInfo$/.test(name)) return new Array(rows).fill(TEXTURE_SIZE);
  const next = (): number =>
    base === 'float' ? 0.1 + 0.9 * random() : base === 'bool' ? Math.round(random()) : 1 + Math.floor(3 * random());
  return Array.from({ length: rows }, next);
}

/** Four numbers for each vertex, for one location. */
export function attributeValues(seed: number, name: string, { base, columns }: Shape, column: number): number[] {
  const random = randomStream(seed, `${name} ${column}`);
  // Babylon.js passes a matrix as four vectors.
  const matrixColumn = columns > 1 ? column : Number(/world(\d)$/i.exec(name)?.[1] ?? -1);
  const low = /position|normal|start|end/i.test(name) ? -1 : 0;
  const vertex = (): number[] =>
    matrixColumn >= 0
      ? nearIdentity(random, 4, matrixColumn)
      : Array.from({ length: 4 }, () => (base === 'float' ? low + (1 - low) * random() : Math.floor(4 * random())));
  return Array.from({ length: VERTEX_COUNT }, vertex).flat();
}

/** One level with all its layers: four bytes a texel, or a 16-bit depth. */
export function texels(seed: number, name: string, kind: Base | 'depth', level: number, layers: number) {
  const random = randomStream(seed, `${name} ${level}`);
  const count = (TEXTURE_SIZE >> level) ** 2 * layers;
  if (kind === 'depth') return Uint16Array.from({ length: count }, () => random() * 65536);
  const bytes = Array.from({ length: 4 * count }, () => random() * (kind === 'float' ? 256 : 4));
  return kind === 'int' ? Int8Array.from(bytes) : Uint8Array.from(bytes);
}

/** How an integer texture is sampled. The address modes are 0 to clamp, 1 to repeat and 2 to mirror. */
export function integerSampler(seed: number, name: string) {
  const random = randomStream(seed, `${name} sampler`);
  const below = (count: number): number => Math.floor(count * random());
  return {
    addressModeU: below(3),
    addressModeV: below(3),
    lodMinClamp: below(4) === 0 ? 1 : 0,
    lodMaxClamp: 2 + below(2),
  };
}

export type Dimension = '2d' | '2d-array' | 'cube' | '3d';

export function layerCount(dimension: Dimension, level: number): number {
  return { '2d': 1, '2d-array': 4, cube: 6, '3d': TEXTURE_SIZE >> level }[dimension];
}

/** What one draw is to do, on either side. */
export interface Draw {
  seed: number;
  cullsBack: boolean;
  /** What the attributes are multiplied by, to see what depends on their last bits. */
  nudge?: number;
  /** The number of channels of each colour target: 1, 2 or 4. Null where there is none. */
  targets: (number | null)[];
}

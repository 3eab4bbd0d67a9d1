/** What the stage around a group of invocations tells it. */
import { encodeFloat } from '../../ir/bits.ts';
import type { EntryPoint } from '../../ir/module.ts';
import type { Interpolation } from '../slots.ts';
import type { OutputMemory } from './memory.ts';

export interface Invocations {
  readonly count: number;
  /**
   * The word in a row of slots.ts. Stages that see several vertices have `ROW_COUNT` rows for each.
   * `dx` and `dy` say how far from its pixel's centre a fragment's input is interpolated.
   */
  input(lane: number, row: number, interpolation: Interpolation, dx: number, dy: number): number;
  /** The words of a built-in that has no row. Without them it is zero. */
  builtin?(lane: number, name: string): readonly number[] | undefined;
  /** The word that the framebuffer holds where an output's row goes, for a shader that blends by itself. */
  destination?(lane: number, row: number): number;
  /** Whether a lane runs only so that its quad has derivatives. */
  isHelper?(lane: number): boolean;
  emitVertex?(lane: number, stream: number, outputs: OutputMemory): void;
  endPrimitive?(lane: number, stream: number): void;
}

export type Triple = readonly [number, number, number];

export const floatWord = (value: number): number => encodeFloat(value, 32) as number;

/** The coordinates of item number `index` of a grid, numbered with x fastest. */
export function coordinatesIn({ 0: width, 1: height }: Triple, index: number): number[] {
  return [index % width, Math.floor(index / width) % height, Math.floor(index / (width * height))];
}

export function workgroup({ modes }: EntryPoint, size: Triple, grid: Triple, index: number): Invocations {
  // Then each four lanes in turn are 2×2 neighbours, for derivatives.
  const inQuads = modes.some(({ name }) => name.startsWith('DerivativeGroupQuads'));
  const groupId = coordinatesIn(grid, index);
  const localId = (lane: number): number[] => {
    if (!inQuads) return coordinatesIn(size, lane);
    const [x, y, z] = coordinatesIn([size[0] / 2, size[1] / 2, size[2]], lane >> 2);
    return [2 * x + (lane & 1), 2 * y + ((lane >> 1) & 1), z];
  };
  return {
    count: size[0] * size[1] * size[2],
    input: () => 0,
    builtin(lane: number, name: string): readonly number[] | undefined {
      const [x, y, z] = localId(lane);
      switch (name) {
        case 'LocalInvocationId':
          return [x, y, z];
        case 'LocalInvocationIndex':
          return [x + size[0] * (y + size[1] * z)];
        case 'GlobalInvocationId':
          return [x, y, z].map((at, axis) => groupId[axis] * size[axis] + at);
        case 'WorkgroupId':
          return groupId;
        case 'WorkgroupSize':
          return size;
        case 'NumWorkgroups':
          return grid;
        default:
          return undefined;
      }
    },
  };
}

/**
 * The contract between the pipeline and an engine that executes shaders. All data lies in a heap and is handed over
 * in batches, so nothing is called or allocated for each pixel.
 *
 * An engine knows nothing of threads. Each thread compiles and binds a shader of its own on one shared heap, and
 * takes tiles or workgroups in turn; so on a shared heap, atomics must be real ones.
 */
import type { Block, Loop } from '../ir/control-flow.ts';
import { CompileError } from '../ir/diagnostics.ts';
import type { Instr } from '../ir/instr.ts';
import type { Module } from '../ir/module.ts';
import type { Address, Heap } from './heap.ts';
import type { Bindings, Texture } from './resources.ts';
import { ROW_COUNT, Slot } from './slots.ts';

export type EngineName = 'interpreter' | 'simd';

export interface Engine {
  /**
   * Takes a module with one entry point, optimised or not, and may lower it in place. Specialisations have their
   * defaults, loose uniforms are gathered into a block, and each input and output has a location or is built in.
   */
  compile(module: Module): Program;
}

export interface Program {
  /** The contents of the resources may change between runs of the result. Their addresses, sizes and state may not. */
  bind(context: Context): Shader;
}

export interface Context {
  /** Also where an engine allocates its scratch memory, when it binds and never later. */
  readonly heap: Heap;
  /** Has every resource that the entry point uses. */
  readonly bindings: Bindings;
  /** After this many iterations of its loops in all, or this many calls, a group of invocations throws `stepBudgetError`. */
  readonly maxSteps: number;
  /** A fragment shader will be run by `paintQuads`, if it has that, and else by `shadeQuads`. */
  readonly paints?: boolean;
}

/** The pipeline calls only the method for the shader's stage. */
export interface Shader {
  /** Runs `count` workgroups of a grid from number `first` on, numbered with x fastest. */
  dispatch(grid: readonly [number, number, number], first: number, count: number): void;
  shadeVertices(batch: VertexBatch): void;
  shadeQuads(batch: QuadBatch): void;
  /**
   * An optional short cut where nothing is blended or tested afterwards. As `shadeQuads`, but writes neither `outputs`
   * nor `quads`: each surviving pixel of the target's first level, whose `texelBytes` is 4, gets location 0, clamped,
   * scaled by 255 and rounded to nearest. Pixels that are not covered may lie outside the target.
   */
  paintQuads?(batch: QuadBatch, target: Texture): void;
}

/** The most invocations in a batch. An engine may read and write a whole row, whatever the count. */
export const BATCH_LANES = 1024;
/** In `inputs` and `outputs`, the word of a lane is at `row * ROW_BYTES + 4 * lane`. See slots.ts for rows. */
export const ROW_BYTES = 4 * BATCH_LANES;
/** Invocations in a subgroup, on every engine: one quad, or one vector of 128 bits. */
export const SUBGROUP_SIZE = 4;

export interface VertexBatch {
  count: number;
  /** `ROW_COUNT` rows, with VertexIndex and InstanceIndex among them. */
  inputs: Address;
  /** `ROW_COUNT` rows. What the shader does not write may stay or be set to 0. */
  outputs: Address;
}

/** Quads in the order of their primitives. Pixel `(2x + i, 2y + j)` of quad number `q` is lane `4q + 2j + i`. */
export interface QuadBatch {
  /** Of quads. */
  count: number;
  /**
   * A word a quad: see `packQuad`. Uncovered pixels run as helpers. The engine clears the coverage bits of those that
   * are discarded. There is room for `BATCH_LANES / 4`; the words past `count` are arbitrary.
   */
  quads: Address;
  /**
   * A word a quad: the address of its primitive's planes.
   *
   * These are three floats `a, b, c` for each of `ROW_COUNT` rows, `PLANE_BYTES` apart. At a pixel that lies `dx` and
   * `dy` from the primitive's origin, a plane's value is `a + (b * dx + c * dy)`. That is the value of a `noPerspective`
   * input, of PointCoord and of FragCoord's z and w. A flat or integer input, and FrontFacing, is the bits of `a`.
   * A per-vertex input has the bits of its three vertices in `a`, `b` and `c`.
   * Any other input is its plane's value divided by FragCoord's w. A 16-bit float is such a value, rounded.
   */
  planes: Address;
  /** `ROW_COUNT` rows, as for vertices. */
  outputs: Address;
}

export const PLANE_BYTES = 16;
export const PRIMITIVE_BYTES = ROW_COUNT * PLANE_BYTES;
/** This plane and the next hold, in `a`, the integer x and y of the origin. */
export const ORIGIN_ROW = 4 * Slot.FragCoord;
export const ALL_COVERED = 15;
export const QUAD_X_SHIFT = 4;
export const QUAD_Y_SHIFT = 18;
export const QUAD_COORDINATE_MASK = 0x3fff;

/**
 * FragCoord's x and y are the pixel's plus 0.5, and `ddy` is towards greater y. Plain derivatives are fine ones, and
 * an implicit level of detail comes from coarse ones.
 * @param x Half the quad's first column, below 2^14.
 * @param y Half its first row, below 2^14.
 * @param coverage A bit for each lane.
 */
export function packQuad(x: number, y: number, coverage: number): number {
  return coverage | (x << QUAD_X_SHIFT) | (y << QUAD_Y_SHIFT);
}

export const DEFAULT_MAX_STEPS = 1 << 20;

export class StepBudgetError extends CompileError {}

/** The first instruction from the loop's start on that has a place in the source. */
function placeOf(loop: Loop): Instr | undefined {
  for (let block: Block | null = loop.header; block !== null; block = block.following) {
    const placed = block.instructions().find(({ span }) => span !== 0);
    if (placed !== undefined) return placed;
  }
  return undefined;
}

/** @param at The loop or the call that takes one step too many. */
export function stepBudgetError(module: Module, maxSteps: number, at: Loop | Instr): Error {
  const [what, place] = 'op' in at ? ['calls', at] : ['loops', placeOf(at)];
  const message = `${what} still run after ${maxSteps} steps: if they do end, raise 'maxSteps' (--max-steps)`;
  return new StepBudgetError(module.error(message, place).diagnostics);
}

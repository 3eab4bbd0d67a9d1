/** Whether the SIMD engine gives the interpreter's results, on the same seeded inputs. */
import type { EntryPoint, Module } from '../../ir/module.ts';
import { BOOL, F32 } from '../../ir/types.ts';
import {
  ORIGIN_ROW,
  PLANE_BYTES,
  PRIMITIVE_BYTES,
  packQuad,
  type QuadBatch,
  ROW_BYTES,
  type Shader,
  StepBudgetError,
  type VertexBatch,
} from '../engine.ts';
import { Heap } from '../heap.ts';
import { fragments } from '../interpreter/engine.ts';
import { allocateQuadBatch } from '../pipeline/fragments.ts';
import { readScalar } from '../scalars.ts';
import { simd } from '../simd/engine.ts';
import { interpolationOf, ROW_COUNT, Slot } from '../slots.ts';
import { type DifferenceOptions, unexplainedDifference } from './compare.ts';
import { seededInvocations, seededWord } from './invocations.ts';
import { SeededResources } from './resources.ts';
import {
  describeRow,
  GRID,
  type Outcome,
  runSeeded,
  SEEDED_MAX_STEPS,
  type SeededOptions,
  type Written,
} from './run.ts';
import { type Signature, signatureOf } from './signature.ts';
import { SeededSource } from './source.ts';

/** The quads of a seeded primitive, as the pixels that each covers. */
const COVERAGE = [15, 15, 7, 15, 15, 10];
/** The engine's own errors are a few times those of rounding, and Vulkan allows it more. */
const TOLERANCE = 1e-3;

function seededQuads(heap: Heap, source: SeededSource, signature: Signature): QuadBatch {
  const batch = { ...allocateQuadBatch(heap), count: COVERAGE.length };
  const planes = heap.allocate(PRIMITIVE_BYTES);
  const { words, floats } = heap.views;
  words.fill(planes, batch.planes / 4, batch.planes / 4 + batch.count);
  for (const [i, coverage] of COVERAGE.entries()) {
    words[batch.quads / 4 + i] = packQuad(i % 3, Math.floor(i / 3), coverage);
  }
  for (let row = 0; row < ROW_COUNT; row++) {
    const plane = (planes + row * PLANE_BYTES) / 4;
    const type = signature.inputs.get(row)?.type ?? F32;
    const slope = (axis: number): number => (source.fraction(`slope ${row}`, axis) - 0.5) / 2 ** (source.seed % 4);
    if (row === ORIGIN_ROW || row === ORIGIN_ROW + 1) continue;
    if (row >> 2 === Slot.FragCoord) floats.set([0.5, 0.02, 0.03], plane);
    else if (interpolationOf(type, {}) === 'flat') words[plane] = seededWord(source, signature, 0, row);
    else floats.set([source.number(type.base, `input ${row}`), slope(0), slope(1)], plane);
  }
  return batch;
}

function seededVertices(heap: Heap, entry: EntryPoint, source: SeededSource, signature: Signature): VertexBatch {
  const { count, input } = seededInvocations(entry, source, signature);
  const [inputs, outputs] = [heap.allocate(ROW_COUNT * ROW_BYTES), heap.allocate(ROW_COUNT * ROW_BYTES)];
  for (const row of signature.inputs.keys()) {
    for (let lane = 0; lane < count; lane++) {
      heap.views.words[(inputs + row * ROW_BYTES) / 4 + lane] = input(lane, row, 'flat', 0, 0);
    }
  }
  return { count, inputs, outputs };
}

function noteOutputs(
  { views }: Heap,
  signature: Signature,
  outputs: number,
  lanes: number,
  written: Map<string, Written>,
): void {
  for (const [row, { type }] of signature.outputs) {
    for (let lane = 0; lane < lanes; lane++) {
      const [low, high] = [row, row + 1].map((at) => views.words[(outputs + at * ROW_BYTES) / 4 + lane]);
      const bits = type.bits === 64 ? BigInt(low) | (BigInt(high) << 32n) : low;
      written.set(`invocation ${lane}, ${describeRow(row)}`, { type, bits });
    }
  }
}

function runOnSimd(
  entry: EntryPoint,
  bind: (heap: Heap, resources: SeededResources) => Shader,
  like: Outcome,
): Outcome {
  const { seed, signature } = like;
  const source = new SeededSource(seed);
  const heap = Heap.create();
  const resources = new SeededResources(heap, source, signature);
  const shader = bind(heap, resources);
  const written = new Map<string, Written>();
  try {
    // One after the other, as in the interpreter, since many shaders that test compilers race between workgroups.
    if (entry.stage === 'compute') for (const index of [0, 1]) shader.dispatch(GRID, index, 1);
    else if (entry.stage === 'vertex') {
      const batch = seededVertices(heap, entry, source, signature);
      shader.shadeVertices(batch);
      noteOutputs(heap, signature, batch.outputs, batch.count, written);
    } else {
      const batch = seededQuads(heap, source, signature);
      shader.shadeQuads(batch);
      noteOutputs(heap, signature, batch.outputs, 4 * batch.count, written);
      for (let lane = 0; lane < 4 * batch.count; lane++) {
        const isCovered = (heap.views.words[batch.quads / 4 + (lane >> 2)] >> (lane & 3)) & 1;
        written.set(`invocation ${lane}, discarded`, { type: BOOL, bits: 1 - isCovered });
      }
    }
  } catch (error) {
    if (error instanceof StepBudgetError) return { seed, signature, written: new Map(), steps: Infinity };
    throw error;
  }
  for (const { name, address, type, step } of resources.watched) {
    written.set(name, { type, step, bits: readScalar(heap.views.data, address, type.bits) });
  }
  return { seed, signature, written, steps: 0 };
}

/**
 * Returns the first difference that neither rounding nor undefined behaviour accounts for, or null.
 * @param original What the interpreter runs. It has one entry point, of a vertex, fragment or compute shader.
 * @param copy What the SIMD engine runs, and uses up: the same module, optimised or lowered or not.
 */
export function differenceBetweenEngines(
  original: Module,
  copy: Module,
  options: Pick<DifferenceOptions, 'seeds' | 'exact' | 'tolerance'> = {},
): string | null {
  const { seeds = [0, 1, 2, 3], exact, tolerance = exact ? 0 : TOLERANCE } = options;
  const { entry } = original;
  const program = simd.compile(copy);
  for (const seed of seeds) {
    let adapt: SeededOptions['adapt'];
    if (entry.stage === 'fragment') {
      const heap = Heap.create();
      const batch = seededQuads(heap, new SeededSource(seed), signatureOf(entry));
      adapt = () => fragments(heap.views, batch, 0);
    }
    const interpret = (rounding: number): Outcome => runSeeded(original, { seed, exact, rounding, adapt });
    const before = interpret(0);
    const after = runOnSimd(
      entry,
      (heap, { bindings }) => program.bind({ heap, bindings, maxSteps: SEEDED_MAX_STEPS }),
      before,
    );
    const difference = unexplainedDifference(before, after, tolerance, interpret);
    if (difference !== null) return difference;
  }
  return null;
}

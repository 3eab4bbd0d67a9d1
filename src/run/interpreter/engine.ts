/** The interpreter behind the interface of an engine. */
import type { Module } from '../../ir/module.ts';
import {
  type Engine,
  ORIGIN_ROW,
  PLANE_BYTES,
  type QuadBatch,
  ROW_BYTES,
  type Shader,
  type VertexBatch,
} from '../engine.ts';
import type { Address, HeapViews } from '../heap.ts';
import { ROW_COUNT, Slot } from '../slots.ts';
import { runGroup } from './execute.ts';
import type { Group } from './group.ts';
import { floatWord, type Invocations, type Triple, workgroup } from './invocations.ts';
import { type InterpreterOptions, Machine } from './machine.ts';

/** Enough to spread the cost of uniform work, and few enough that an endless loop is soon found. */
const GROUP_LANES = 64;

export function interpreter(options: InterpreterOptions = {}): Engine {
  return {
    compile: (module: Module) => ({
      bind: (context) => new InterpretedShader(new Machine(module, module.entry, context, options)),
    }),
  };
}

export function runWorkgroup(machine: Machine, grid: Triple, index: number): Group {
  return runGroup(machine, workgroup(machine.entry, machine.workgroupSize, grid, index));
}

class InterpretedShader implements Shader {
  constructor(private readonly machine: Machine) {}

  dispatch(grid: Triple, first: number, count: number): void {
    for (let index = first; index < first + count; index++) runWorkgroup(this.machine, grid, index);
  }

  shadeVertices({ count, inputs, outputs }: VertexBatch): void {
    const { words } = this.machine.context.heap.views;
    for (let first = 0; first < count; first += GROUP_LANES) {
      const group = runGroup(this.machine, {
        count: Math.min(GROUP_LANES, count - first),
        input: (lane, row) => words[(inputs + row * ROW_BYTES) / 4 + first + lane],
      });
      copyOutputs(group, words, outputs + 4 * first);
    }
  }

  shadeQuads(batch: QuadBatch): void {
    const { views } = this.machine.context.heap;
    for (let first = 0; first < 4 * batch.count; first += GROUP_LANES) {
      const group = runGroup(this.machine, fragments(views, batch, first));
      copyOutputs(group, views.words, batch.outputs + 4 * first);
      for (const lane of group.discarded) views.words[batch.quads / 4 + ((first + lane) >> 2)] &= ~(1 << (lane & 3));
    }
  }
}

function copyOutputs(group: Group, words: Uint32Array, outputs: Address): void {
  for (const [row, written] of group.outputs.rows) words.set(written.words, (outputs + row * ROW_BYTES) / 4);
}

/** The lanes of a batch from `first` on, as many as one group takes. */
export function fragments({ words, floats }: HeapViews, batch: QuadBatch, first: number): Invocations {
  const { fround } = Math;
  const quadOf = (lane: number): number => words[batch.quads / 4 + ((first + lane) >> 2)];
  const isCovered = (lane: number): boolean => ((quadOf(lane) >> (lane & 3)) & 1) === 1;
  return {
    count: Math.min(GROUP_LANES, 4 * batch.count - first),
    isHelper: (lane) => !isCovered(lane),
    input(lane, row, interpolation, dx, dy): number {
      const planes = words[batch.planes / 4 + ((first + lane) >> 2)];
      const planeOf = (at: number): number => (planes + at * PLANE_BYTES) / 4;
      if (row === 4 * Slot.SampleMask) return Number(isCovered(lane));
      if (interpolation === 'flat') return words[planeOf(row % ROW_COUNT) + Math.floor(row / ROW_COUNT)];
      const x = 2 * ((quadOf(lane) >> 4) & 0x3fff) + (lane & 1) + dx;
      const y = 2 * (quadOf(lane) >>> 18) + ((lane >> 1) & 1) + dy;
      if (row === 4 * Slot.FragCoord) return floatWord(x + 0.5);
      if (row === 4 * Slot.FragCoord + 1) return floatWord(y + 0.5);
      const [originX, originY] = [words[planeOf(ORIGIN_ROW)], words[planeOf(ORIGIN_ROW + 1)]];
      const evaluated = (plane: number): number => {
        const change = fround(floats[plane + 1] * (x - originX)) + fround(floats[plane + 2] * (y - originY));
        return fround(floats[plane] + fround(change));
      };
      const value = evaluated(planeOf(row));
      return floatWord(interpolation === 'linear' ? value : value / evaluated(planeOf(4 * Slot.FragCoord + 3)));
    },
  };
}

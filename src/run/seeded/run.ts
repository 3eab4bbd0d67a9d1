/** Runs any entry point in the interpreter on made-up inputs, and notes all that it writes. */
import type { Bits } from '../../ir/bits.ts';
import type { EntryPoint, Module } from '../../ir/module.ts';
import { BOOL, F32, type Type, U32 } from '../../ir/types.ts';
import { StepBudgetError } from '../engine.ts';
import { Heap } from '../heap.ts';
import { runWorkgroup } from '../interpreter/engine.ts';
import { runGroup } from '../interpreter/execute.ts';
import type { Group } from '../interpreter/group.ts';
import type { Invocations } from '../interpreter/invocations.ts';
import { type InterpreterOptions, Machine, type Probe } from '../interpreter/machine.ts';
import type { OutputMemory } from '../interpreter/memory.ts';
import { readScalar } from '../scalars.ts';
import { ROW_COUNT, SLOT_BY_BUILTIN } from '../slots.ts';
import { seededInvocations } from './invocations.ts';
import { markUnspecified, roundOtherwise } from './latitude.ts';
import { SeededResources } from './resources.ts';
import { rowKey, type Signature, signatureOf } from './signature.ts';
import { SeededSource } from './source.ts';

export const SEEDED_MAX_STEPS = 4096;
export const GRID = [2, 1, 1] as const;

export interface SeededOptions extends InterpreterOptions {
  seed?: number;
  /** The name of the entry point, if there are several. */
  entry?: string;
  /** An earlier run, of the module before it was changed, whose inputs this one gets. */
  like?: Outcome;
  /** Holds NaNs, infinities and quotients by zero to the opcode table. Otherwise they count as undefined. */
  exact?: boolean;
  /** Each number above 0 rounds float results in some other way that a GPU might. */
  rounding?: number;
  /** Changes the inputs, for a lowering that changes what they mean. */
  adapt?: (invocations: Invocations) => Invocations;
}

export interface Written {
  readonly type: Type;
  readonly bits: Bits;
  /** How far apart two values are that its storage can tell apart, if that is further than its type says. */
  readonly step?: number;
}

export interface Outcome {
  readonly seed: number;
  readonly signature: Signature;
  /** Every defined scalar of the outputs, storage buffers and storage images, by a description of its place. */
  readonly written: ReadonlyMap<string, Written>;
  /** The most loop iterations of one group; infinite if the run was cut short, and then nothing is written. */
  readonly steps: number;
}

/**
 * Inputs are filled by location, buffers and textures by binding, and uniforms by name, so a module gets the same
 * ones before and after it is lowered. Pass `like` if the lowering drops variables, types or names.
 */
export function runSeeded(module: Module, options: SeededOptions = {}): Outcome {
  const { like, seed = like?.seed ?? 0, rounding = 0 } = options;
  const entry = module.entryPoints.find(({ name }) => name === options.entry) ?? module.entry;
  const signature = signatureOf(entry, like?.signature);
  const source = new SeededSource(seed);
  const heap = Heap.create();
  const { bindings, watched } = new SeededResources(heap, source, signature);
  const machine = new Machine(
    module,
    entry,
    { heap, bindings, maxSteps: SEEDED_MAX_STEPS },
    {
      otherDerivatives: rounding % 2 === 1,
      ...options,
      probe: probeFor(options),
    },
  );
  const written = new Map<string, Written>();
  let groups: Group[];
  try {
    if (entry.stage === 'compute') groups = [0, 1].map((index) => runWorkgroup(machine, GRID, index));
    else {
      const invocations = seededInvocations(entry, source, signature);
      groups = [runStage(machine, entry, options.adapt?.(invocations) ?? invocations, signature, written)];
    }
  } catch (error) {
    if (error instanceof StepBudgetError) return { seed, signature, written: new Map(), steps: Infinity };
    throw error;
  }
  // A lane that has gone astray might have written anywhere.
  if (groups.every(({ astray }) => astray.size === 0)) {
    const { data } = heap.views;
    for (const { name, address, type, step } of watched) {
      if (!machine.undefinedBytes.has(address)) {
        written.set(name, { type, step, bits: readScalar(data, address, type.bits) });
      }
    }
  }
  return { seed, signature, written, steps: Math.max(...groups.map(({ steps }) => steps)) };
}

function probeFor({ probe, exact, rounding = 0 }: SeededOptions): Probe {
  const noise = new SeededSource(rounding);
  return {
    before: probe?.before?.bind(probe),
    after(group, instr, lanes): void {
      probe?.after?.(group, instr, lanes);
      if (rounding > 0) roundOtherwise(noise, group, instr, lanes);
      if (!exact) markUnspecified(group, instr, lanes);
    },
  };
}

function runStage(
  machine: Machine,
  { stage }: EntryPoint,
  invocations: Invocations,
  signature: Signature,
  written: Map<string, Written>,
): Group {
  const byLane = Array.from({ length: invocations.count }, () => new Map<string, Written>());
  const emitted = byLane.map(() => 0);
  const noteOutputs = (lane: number, owner: string, outputs: OutputMemory): void => {
    for (const row of outputs.rows.keys()) {
      const { type, isHighHalf } = signature.outputs.get(rowKey(row)) ?? { type: F32, isHighHalf: false };
      if (isHighHalf || !outputs.isDefined(lane, 4 * row)) continue;
      byLane[lane].set(`${owner}, ${describeRow(row)}`, { type, bits: outputs.read(lane, 4 * row, type.bits) });
    }
  };
  const noteEvent = (lane: number, code: number): string => {
    const name = `invocation ${lane}, emission ${emitted[lane]++}`;
    byLane[lane].set(name, { type: U32, bits: code });
    return name;
  };
  const group = runGroup(machine, {
    ...invocations,
    emitVertex: (lane, stream, outputs) => noteOutputs(lane, noteEvent(lane, 2 * stream), outputs),
    endPrimitive: (lane, stream) => noteEvent(lane, 2 * stream + 1),
  });
  byLane.forEach((own, lane) => {
    if (group.astray.has(lane) || invocations.isHelper?.(lane)) return;
    const isDiscarded = group.discarded.has(lane);
    if (stage === 'fragment') own.set(`invocation ${lane}, discarded`, { type: BOOL, bits: Number(isDiscarded) });
    if (stage === 'geometry') own.set(`invocation ${lane}, emissions`, { type: U32, bits: emitted[lane] });
    else if (!isDiscarded) noteOutputs(lane, `invocation ${lane}`, group.outputs);
    for (const [name, value] of own) written.set(name, value);
  });
  return group;
}

export function describeRow(row: number): string {
  const slot = rowKey(row) >> 2;
  const [builtin] = [...SLOT_BY_BUILTIN].find(([, first]) => first === slot) ?? [];
  const vertex = row < ROW_COUNT ? '' : ` of vertex ${Math.floor(row / ROW_COUNT)}`;
  return `${builtin ?? `location ${slot}`}.${'xyzw'[row & 3]}${vertex}`;
}

/** The state of invocations that run in lock step: a workgroup, a patch, or some vertices or quads. */
import { decodeFloat } from '../../ir/bits.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import { SUBGROUP_SIZE } from '../engine.ts';
import type { BufferRange } from '../resources.ts';
import { builtinInterpolation, type Interpolation, SLOT_BY_BUILTIN } from '../slots.ts';
import { LANE_BUILTINS } from '../subgroups.ts';
import { floatWord, type Invocations } from './invocations.ts';
import type { Machine } from './machine.ts';
import { BufferMemory, InputMemory, LocalMemory, OutputMemory } from './memory.ts';
import type { Pointer } from './pointer.ts';
import type { LaneValue } from './value.ts';

/** The numbers of the invocations that run an instruction, in rising order. */
export type Lanes = readonly number[];

export class Group {
  readonly count: number;
  readonly outputs: OutputMemory;
  /** Lanes that were discarded, by `terminate` or `demote`. */
  readonly discarded = new Set<number>();
  /** Lanes that branched on an undefined value, so that all that they write from then on is undefined too. */
  readonly astray = new Set<number>();
  /** Iterations of loops so far. */
  steps = 0;
  calls = 0;
  private readonly values: (LaneValue[] | undefined)[] = [];
  private readonly pointers: (Pointer[] | undefined)[] = [];
  private readonly memories = new Map<unknown, LocalMemory>();

  constructor(
    readonly machine: Machine,
    readonly invocations: Invocations,
  ) {
    this.count = invocations.count;
    this.outputs = new OutputMemory(machine.entry.stage === 'tess_control' ? 1 : this.count);
  }

  /** By lane. A lane that has not reached the instruction has a hole. */
  valuesOf(value: Value): LaneValue[] {
    let values = this.values[value.id];
    if (values === undefined) {
      values = new Array<LaneValue>(this.count);
      if (value.floats) values.fill(this.machine.fixedValue(value));
      this.values[value.id] = values;
    }
    return values;
  }

  /** As `valuesOf`, for a deref. Use `pointerAt`, which also knows variables. */
  pointersOf(deref: Instr): Pointer[] {
    this.pointers[deref.id] ??= new Array<Pointer>(this.count);
    return this.pointers[deref.id]!;
  }

  /** The whole value behind a source. */
  source(instr: Instr, index: number, lane: number): LaneValue {
    return this.valuesOf(instr.src(index))[lane];
  }

  /** A source that chooses where to go or what to access, as an unsigned number. It must be defined. */
  index(instr: Instr, index: number, lane: number): number {
    return Number(this.decisive(this.source(instr, index, lane), instr, lane).constant[0]);
  }

  /** Notes that what the lane does next depends on `value`. */
  decisive(value: LaneValue, at: Instr, lane: number): LaneValue {
    if (value.undefinedMask !== 0) {
      this.reportUndefined(value, at, lane);
      this.astray.add(lane);
    }
    return value;
  }

  reportUndefined({ origin }: LaneValue, at: Instr, lane: number): void {
    if (!this.isHelper(lane)) this.machine.warn('this reads an undefined value', origin?.span ? origin : at);
  }

  reportOutOfBounds(at: Instr, lane: number): void {
    if (!this.isHelper(lane)) this.machine.warn('this access is out of bounds', at);
  }

  isHelper(lane: number): boolean {
    return this.discarded.has(lane) || this.invocations.isHelper?.(lane) === true;
  }

  /** Memory with a copy for each lane. The first call with a key makes it. */
  privateMemory(key: unknown, size: number): LocalMemory {
    return this.localMemory(key, size, this.count);
  }

  /** Memory that the whole group shares. The first call with a key makes it. */
  sharedMemory(key: unknown, size: number): LocalMemory {
    return this.localMemory(key, size, 1);
  }

  /** Makes a lane's copy of private memory undefined again. */
  forget(key: unknown, lane: number): void {
    this.memories.get(key)?.forget(lane);
  }

  bufferMemory(range: BufferRange): BufferMemory {
    return new BufferMemory(this.machine.context.heap.views.data, range, this.machine.undefinedBytes);
  }

  /** The whole heap, in which an offset is a buffer reference. */
  globalMemory(): BufferMemory {
    return this.bufferMemory({ address: 0, size: this.machine.context.heap.views.bytes.length });
  }

  /** The rows of the inputs. Only a fragment shader's are interpolated, `dx` and `dy` from the pixel's centre. */
  inputMemory(interpolation: Interpolation, dx = 0, dy = 0): InputMemory {
    const how = this.machine.entry.stage === 'fragment' ? interpolation : 'flat';
    return new InputMemory((lane, row) => this.invocations.input(lane, row, how, dx, dy), how !== 'flat');
  }

  /** A word of a system value, which SPIR-V names. */
  systemValue(name: string, lane: number, word: number): number {
    if (name === 'FragCoordClipW') {
      const bits = this.systemValue('FragCoord', lane, word);
      return word === 3 ? floatWord(1 / decodeFloat(bits, 32)) : bits;
    }
    const slot = SLOT_BY_BUILTIN.get(name);
    if (slot === undefined) return (this.invocations.builtin?.(lane, name) ?? this.ownBuiltin(name, lane))[word] ?? 0;
    return this.invocations.input(lane, 4 * slot + word, builtinInterpolation(name), 0, 0);
  }

  private ownBuiltin(name: string, lane: number): number[] {
    switch (name) {
      case 'HelperInvocation':
        return [this.isHelper(lane) ? 0xffffffff : 0];
      case 'SubgroupId':
        return [Math.floor(lane / SUBGROUP_SIZE)];
      case 'NumSubgroups':
        return [Math.ceil(this.count / SUBGROUP_SIZE)];
      default:
        return LANE_BUILTINS.get(name)?.(lane % SUBGROUP_SIZE) ?? [];
    }
  }

  private localMemory(key: unknown, size: number, copies: number): LocalMemory {
    let memory = this.memories.get(key);
    if (memory === undefined) {
      memory = new LocalMemory(size, copies);
      this.memories.set(key, memory);
    }
    return memory;
  }
}

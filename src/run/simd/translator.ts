/** What the translation of every instruction shares: the nodes of each value, and the lanes that are running. */
import { wordsPerComponent } from '../../analysis/io-slots.ts';
import type { Bits } from '../../ir/bits.ts';
import type { Instr, Use, Value } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import { componentOf } from '../../ir/swizzle.ts';
import type { Type } from '../../ir/types.ts';
import type { Context } from '../engine.ts';
import type { Address } from '../heap.ts';
import type { BufferRange } from '../resources.ts';
import { type Node, Rate, Variable } from './graph.ts';
import { Masks } from './masks.ts';
import type { Stage } from './stages.ts';
import type { Vectors } from './vectors.ts';

/**
 * A value: one node for each component, or two at 64 bits with the low word first. A narrower one is zero-extended,
 * except that a 1-bit true is all ones.
 */
export type Words = readonly Node[];

/** Yields the instruction's value, or nothing if it has none. */
export type Handler = (t: Translator, instr: Instr) => Words | undefined;

export type HandlerTable = readonly (readonly [Opcode, Handler])[];

/** A handler for an instruction without a result. */
export function acting(act: (t: Translator, instr: Instr) => void): Handler {
  return (t, instr) => void act(t, instr);
}

export const wordCount = (type: Type): number => type.components * wordsPerComponent(type);

export function splitBits(bits: Bits, size: number): number[] {
  if (typeof bits === 'bigint') return [Number(bits & 0xffff_ffffn), Number(bits >> 32n)];
  return [size === 1 ? -bits : bits];
}

/** The scalar that a host function has in one lane of its arguments, from argument `first` on. */
export function joinBits(args: Uint32Array, first: number, lane: number, size: number): Bits {
  const low = args[4 * first + lane];
  if (size === 64) return BigInt(low) | (BigInt(args[4 * first + 4 + lane]) << 32n);
  return size === 1 ? low & 1 : low;
}

export class Translator {
  readonly masks: Masks;
  /** Where the loads of lanes that must read 0 go, and the stores of lanes that must write nothing. */
  readonly zeros: Node;
  readonly sink: Node;
  /** The end of what the heap held before this shader was bound. */
  readonly heapEnd: Node;
  /** The shared memory that must be zero when a workgroup starts. */
  readonly cleared: BufferRange[] = [];
  /** By row. */
  readonly outputs = new Map<number, Variable>();
  private readonly values = new Map<Value, Words>();
  private readonly allocations = new Map<unknown, Address>();

  constructor(
    readonly module: Module,
    readonly context: Context,
    readonly v: Vectors,
    readonly stage: Stage,
  ) {
    this.masks = new Masks(v, stage.running);
    this.heapEnd = v.int(context.heap.allocate(0));
    this.zeros = v.int(context.heap.allocate(16));
    this.sink = v.int(context.heap.allocate(16));
  }

  /** The lanes whose writes others may see. */
  get writers(): Node {
    const { covered } = this.stage;
    return covered === null ? this.masks.current : this.v.and(this.masks.current, this.v.read(covered));
  }

  define(value: Value, words: Words): void {
    this.values.set(value, words);
    if (!value.divergent) for (const word of words) if (word.rate !== Rate.Varying) word.stride = 0;
  }

  wordsOf(value: Value): Words {
    const { v } = this;
    let words = this.values.get(value);
    if (words === undefined && value.isConstant) {
      words = value.constant.flatMap((bits) => splitBits(bits, value.type.bits).map((word) => v.int(word)));
      this.values.set(value, words);
    }
    // Undefs, and what unreachable code uses before it is defined.
    return words ?? new Array<Node>(wordCount(value.type)).fill(v.zero);
  }

  /** One channel of a source. A scalar serves for every channel. */
  channel({ def, swizzle, width }: Use, channel: number): Words {
    const size = wordsPerComponent(def.type);
    const first = size * componentOf(swizzle, width === 1 ? 0 : channel);
    return this.wordsOf(def).slice(first, first + size);
  }

  /** The first word of a source. */
  source(instr: Instr, index: number): Node {
    return this.wordsOf(instr.src(index))[0];
  }

  /** All ones where a bool of any size is true. */
  truthOf(value: Value): Node {
    return toMask(this.v, this.wordsOf(value)[0], value.type.bits);
  }

  output(row: number): Variable {
    if (!this.outputs.has(row)) this.outputs.set(row, new Variable(Rate.Varying, false));
    return this.outputs.get(row)!;
  }

  /** Memory of the heap that `owner` gets once. */
  allocate(owner: unknown, bytes: number, fill?: (address: Address) => void): Address {
    let address = this.allocations.get(owner);
    if (address === undefined) {
      address = this.context.heap.allocate(bytes);
      this.allocations.set(owner, address);
      fill?.(address);
    }
    return address;
  }
}

export function toMask(v: Vectors, bool: Node, bits: number): Node {
  return bits === 1 ? bool : v.not(v.ieq(bool, 0));
}

export function fromMask(v: Vectors, mask: Node, bits: number): Node {
  return bits === 1 ? mask : truncate(v, mask, bits);
}

export function truncate(v: Vectors, word: Node, bits: number): Node {
  return bits >= 32 ? word : v.and(word, (1 << bits) - 1);
}

/** Loads, stores and atomics by byte offset. Out of bounds, a load gives 0 and a store does nothing. */
import type { AtomicOp } from '../../../ir/attributes.ts';
import { EXPLICIT_ATOMICS, EXPLICIT_LOADS, EXPLICIT_STORES, OUT_OF_BOUNDS } from '../../../ir/explicit-access.ts';
import type { Instr, Value } from '../../../ir/instr.ts';
import { explicitSize } from '../../../ir/layout.ts';
import type { Variable } from '../../../ir/module.ts';
import { Trait } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { numericType, type Type } from '../../../ir/types.ts';
import { atomicResult } from '../../interpreter/atomics.ts';
import { LaneValue } from '../../interpreter/value.ts';
import { updateScalar } from '../../scalars.ts';
import { type HostFunction, type Node, Rate } from '../graph.ts';
import { ATOMIC, ATOMIC_INSTRUCTIONS, STORE_ROW, STORE_VECTOR } from '../operations.ts';
import { choicesOf } from '../resources.ts';
import {
  acting,
  type HandlerTable,
  joinBits,
  splitBits,
  type Translator,
  type Words,
  wordCount,
} from '../translator.ts';
import { LANES, type Vectors } from '../vectors.ts';

interface Range {
  readonly address: Node;
  readonly size: Node;
}

/** One item of an access: a component, or half of a 64-bit one. */
interface Item {
  readonly addresses: Node;
  readonly inBounds: Node;
  /** How the items of the four lanes lie. Those in a `row` may be partly out of bounds, and `adjacent` ones may not. */
  readonly shape: 'same' | 'adjacent' | 'row' | 'scattered';
}

/** The heap keeps its own books below this address. */
const HEAP_START = 64;

const isScratch = ({ op }: Instr): boolean => op === Op.load_scratch || op === Op.store_scratch;
const isSame = ({ rate, stride }: Node): boolean => rate !== Rate.Varying || stride === 0;
const itemBytes = ({ bits }: Type): number => Math.min(4, bits / 8);

function initialize({ context, cleared }: Translator, { initializer, mode, type }: Variable, address: number): void {
  if (mode === 'shared' && initializer !== null) cleared.push({ address, size: explicitSize(type) });
  if (!Array.isArray(initializer)) return;
  const words = initializer.map((word: Value) => word.uintAt());
  context.heap.views.words.set(words, address / 4);
}

function rangeOf(t: Translator, access: Instr): Range {
  const { v, stage } = t;
  const deref = access.src(0);
  const { mode, variable } = deref;
  if (variable === null) {
    // Global memory is all that the heap held before this shader was bound.
    const [low, high] = t.wordsOf(deref.src(0));
    const address = v.umin(low, t.heapEnd);
    return { address, size: v.andNot(v.and(v.isub(t.heapEnd, address), v.ieq(high, 0)), v.ilt(address, HEAP_START)) };
  }
  if (mode === 'ubo' || mode === 'ssbo' || mode === 'push_const') {
    const choices = choicesOf(t, deref, access);
    const chosen = (field: 'address' | 'size'): Node =>
      choices.reduce(
        (rest, { resource, lanes }) => v.select(lanes, v.int(resource.buffer?.[field] ?? 0), rest),
        v.zero,
      );
    return { address: chosen('address'), size: chosen('size') };
  }
  const bytes = explicitSize(variable.type);
  const size = v.int(bytes);
  if (!isScratch(access)) {
    return { address: v.int(t.allocate(variable, bytes, (at) => initialize(t, variable, at))), size };
  }
  // The words of a vector's four lanes alternate.
  const start = t.allocate(variable, 4 * bytes * stage.capacity);
  const ofVector = v.imul(v.andNot(stage.lanes, 3), bytes);
  return { address: v.iadd(v.iadd(ofVector, v.constant([0, 4, 8, 12])), start), size };
}

function fitsIn(v: Vectors, size: Node, offset: Node, end: number): Node {
  if (size.word !== undefined && offset.word !== undefined) return offset.word + end <= size.word ? v.ones : v.zero;
  if (size.word !== undefined) return size.word < end ? v.zero : v.uge(size.word - end, offset);
  return v.andNot(v.uge(v.isub(size, end), offset), v.ilt(size, end));
}

/** The offset, and the lanes in which it counts. `lowerExplicitIo` gives the others one that no buffer reaches. */
function offsetOf(t: Translator, access: Instr): [offset: Node, inRange: Node] {
  const given = access.src(1);
  if (given.op !== Op.bcsel || isScratch(access)) return [t.source(access, 1), t.v.ones];
  const [test, offset, otherwise] = given.sources().map((use) => t.channel(use, 0)[0]);
  const isGuard = otherwise.word === OUT_OF_BOUNDS && given.src(0).type.bits === 1;
  return isGuard ? [offset, test] : [t.source(access, 1), t.v.ones];
}

function itemsOf(t: Translator, access: Instr, type: Type): Item[] {
  const { v } = t;
  const { address, size } = rangeOf(t, access);
  const [offset, inRange] = offsetOf(t, access);
  const bytes = itemBytes(type);
  return Array.from({ length: wordCount(type) }, (_, i): Item => {
    const inBounds = v.and(inRange, fitsIn(v, size, offset, bytes * (type.bits === 64 ? (i | 1) + 1 : i + 1)));
    if (!isScratch(access)) {
      const addresses = v.iadd(offset, v.iadd(address, bytes * i));
      const isRow = bytes === 4 && addresses.stride === 4;
      return { addresses, inBounds, shape: isRow ? 'row' : isSame(addresses) ? 'same' : 'scattered' };
    }
    const at = v.iadd(offset, bytes * i);
    const spread = bytes === 4 ? v.imul(at, 4) : v.or(v.shl(v.andNot(at, 3), 2), v.and(at, 3));
    const shape = bytes === 4 && at.rate !== Rate.Varying ? 'adjacent' : 'scattered';
    return { addresses: v.iadd(address, spread), inBounds, shape };
  });
}

function load(t: Translator, instr: Instr): Words {
  const { v } = t;
  const isFixed = instr.op.has(Trait.CanReorder) || instr.src(0).variable?.qualifiers.readonly;
  const mutability = isFixed ? 'fixed' : 'mutable';
  const bytes = itemBytes(instr.type);
  const items = itemsOf(t, instr, instr.type);
  const { address, size } = rangeOf(t, instr);
  const end = v.iadd(address, size);
  const words: Node[] = [];
  while (words.length < items.length) {
    const { addresses, inBounds, shape } = items[words.length];
    const from = v.select(inBounds, addresses, t.zeros);
    const following = items.slice(words.length + 1, words.length + 4);
    // Only the first lane's address counts, and it may be out of bounds where others are not.
    const first = v.umin(addresses, end);
    if (shape === 'same') words.push(v.and(v.loadSplat(first, mutability, 0, bytes), inBounds));
    else if (shape === 'row') words.push(v.and(v.loadVector(first, mutability), inBounds));
    else if (shape === 'adjacent') words.push(v.loadVector(from, mutability));
    else if (bytes < 4 || isScratch(instr) || following.length === 0) words.push(v.gather(from, mutability, 0, bytes));
    else {
      const [own, ...rest] = following.length === 1 ? v.gatherPairs(from, mutability) : v.gatherFour(from, mutability);
      words.push(own, ...following.map((item, i) => v.and(rest[i], item.inBounds)));
    }
  }
  return words;
}

function store(t: Translator, instr: Instr): void {
  const { v } = t;
  const { type } = instr.src(2);
  const words = t.wordsOf(instr.src(2));
  const writers = isScratch(instr) ? t.masks.current : t.writers;
  itemsOf(t, instr, type).forEach(({ addresses, inBounds, shape }, i) => {
    if (!(instr.imm & (1 << (type.bits === 64 ? i >> 1 : i)))) return;
    if (shape === 'row') v.effect(STORE_ROW, [addresses, words[i], v.and(writers, inBounds)]);
    else if (shape !== 'adjacent') {
      v.scatter(v.select(v.and(writers, inBounds), addresses, t.sink), words[i], itemBytes(type));
    } else {
      const to = v.select(inBounds, addresses, t.sink);
      v.effect(STORE_VECTOR, [to, v.select(writers, words[i], v.loadVector(to, 'mutable'))], [0, 0]);
    }
  });
}

function atomicOnHost({ context }: Translator, atomic: AtomicOp, bits: number): HostFunction {
  const type = numericType('uint', bits);
  const size = wordCount(type);
  return (args, results, lanes) => {
    for (const lane of LANES) {
      if (!(lanes & (1 << lane))) continue;
      const [data, comparand] = [1, 1 + size].map((first) => new LaneValue(type, [joinBits(args, first, lane, bits)]));
      const next = (old: number | bigint): number | bigint =>
        atomicResult(atomic, new LaneValue(type, [old]), data, comparand).constant[0];
      const old = updateScalar(context.heap.views.data, args[lane], bits, next);
      for (const [i, word] of splitBits(old, bits).entries()) results[4 * i + lane] = word;
    }
  };
}

/** `operands` are the data, and then the comparand if there is one. Only the writers that are `allowed` take part. */
export function applyAtomic(t: Translator, instr: Instr, addresses: Node, allowed: Node, operands: Words[]): Words {
  const { v } = t;
  const { bits } = instr.type;
  const atomic = instr.attrs.atomic!;
  const lanes = v.and(t.writers, allowed);
  const aligned = v.andNot(addresses, bits / 8 - 1);
  const instruction = bits === 32 ? ATOMIC_INSTRUCTIONS[atomic] : undefined;
  if (instruction === undefined) {
    const [data, comparand = data] = operands;
    return v.host(atomicOnHost(t, atomic, bits), [aligned, ...data, ...comparand], data.length, lanes, false);
  }
  const args = [v.select(lanes, aligned, t.sink), ...operands.toReversed().flat()];
  return [v.and(v.effect(ATOMIC, args, [instruction]), lanes)];
}

function atomic(t: Translator, instr: Instr): Words {
  const [{ addresses, inBounds }] = itemsOf(t, instr, instr.type);
  const operands = instr.sources().map(({ def }) => t.wordsOf(def));
  return applyAtomic(t, instr, addresses, inBounds, operands.slice(2));
}

export const MEMORY_HANDLERS: HandlerTable = [
  ...[...EXPLICIT_LOADS].map((op) => [op, load] as const),
  ...[...EXPLICIT_STORES].map((op) => [op, acting(store)] as const),
  ...[...EXPLICIT_ATOMICS].map((op) => [op, atomic] as const),
  [Op.buffer_size, (t, instr) => [rangeOf(t, instr).size]],
  // All vectors of a workgroup run each region before any runs the next.
  [Op.barrier, acting(({ v }) => v.endRegion())],
  [Op.begin_interlock, acting(({ v }) => v.endRegion())],
  [Op.end_interlock, acting(({ v }) => v.endRegion())],
];

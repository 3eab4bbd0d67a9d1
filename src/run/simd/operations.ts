/** What a node of the graph can do to vectors of four 32-bit lanes, how it is written, and what it costs. */
import type { Node } from './graph.ts';
import { type Code, Simd, ValueType, Wasm } from './wasm.ts';

/** Gives an operation its operands. */
export interface Operands {
  readonly code: Code;
  newLocal(type: ValueType): number;
  push(node: Node): Code;
  /** Must come before a branch in which the node is pushed. */
  keep(node: Node): void;
  /** Pushes one lane as an integer. */
  pushLane(node: Node, lane: number): void;
  /** The same inside a branch, where it cannot be kept for later. */
  fetchLane(node: Node, lane: number): Code;
  /** Pushes what the node was in the vector before this one. */
  pushPrevious(node: Node): void;
  /** Pops an integer, and puts this vector on the list that the kernel makes if that is 1. */
  keepVector(): void;
  /** As `keepVector`, but always keeps the first. The first lane of `leader` gets the frame that was kept last. */
  keepLeader(leader: Node): void;
}

export interface Operation {
  /** Cycles until the result is ready, and micro-operations, roughly as on a recent x86 or Arm core. */
  readonly latency: number;
  readonly cost: number;
  /** How a bare number is read as its operand. */
  readonly literals: 'float' | 'integer';
  readonly yieldsValue: boolean;
  write(operands: Operands, node: Node): void;
}

export function operation(latency: number, cost: number, write: Operation['write'], yieldsValue = true): Operation {
  return { latency, cost, literals: 'integer', yieldsValue, write };
}

function integer(instruction: number, latency = 1, cost = 1): Operation {
  return operation(latency, cost, (operands, { args }) => {
    for (const arg of args) operands.push(arg);
    operands.code.simd(instruction);
  });
}

function float(instruction: number, latency = 3, cost = 1): Operation {
  return { ...integer(instruction, latency, cost), literals: 'float' };
}

/** Shifts every lane by `imm[0]`, or by the count in the first lane of a second operand. */
function shift(instruction: number): Operation {
  return operation(1, 1, (operands, { args: [value, count], imm }) => {
    operands.push(value);
    if (count === undefined) operands.code.constant(imm[0]);
    else operands.pushLane(count, 0);
    operands.code.simd(instruction);
  });
}

/** Each is a method of `Vectors`. `d` starts those on two doubles. */
export const ARITHMETIC = {
  not: integer(77),
  and: integer(78),
  /** The first operand without the bits of the second. */
  andNot: integer(79),
  or: integer(Simd.Or),
  /** As `or`, but to be known again: it makes a NaN of the first operand where the second is set. */
  orNaN: integer(Simd.Or),
  xor: integer(Simd.Xor),
  /** The bits of the first operand where those of the third are set, else those of the second. */
  bitselect: integer(82, 2, 3),
  /** Bytes of the first operand, chosen by those of the second. */
  permuteBytes: integer(14, 2, 2),

  ieq: integer(55),
  ilt: integer(57),
  ult: integer(58, 3, 3),
  uge: integer(64, 2, 2),
  iabs: integer(160),
  shl: shift(171),
  ishr: shift(172),
  ushr: shift(173),
  ushrHalves: shift(141),
  iadd: integer(174),
  isub: integer(177),
  isubHalves: integer(145),
  imul: integer(181, 3),
  imin: integer(182),
  umin: integer(183),
  imax: integer(184),
  umax: integer(185),
  /** The sum of the products of each lane's two signed halves. */
  dotHalves: integer(186, 3),
  countByteBits: integer(98, 4, 6),
  addBytePairs: integer(125, 3),
  addHalfPairs: integer(127, 3, 3),

  feq: float(65, 1),
  fne: float(66, 1),
  flt: float(67, 1),
  fle: float(69, 1),
  ceil: float(103),
  floor: float(104),
  trunc: float(105),
  nearest: float(106),
  sqrt: float(227, 14, 4),
  add: float(228),
  sub: float(229),
  mul: float(230),
  div: float(231, 10, 3),
  /** The first operand unless the second is less: so the first if either is NaN. */
  min: float(234, 1),
  max: float(235, 1),
  /** These two saturate, and give 0 for NaN. */
  toInt: float(248, 7, 7),
  toUint: float(249, 14, 13),
  fromInt: integer(250, 3),
  fromUint: integer(251, 9, 8),

  deq: integer(71),
  dne: integer(72),
  dlt: integer(73),
  dle: integer(75),
  dceil: integer(116, 3),
  dfloor: integer(117, 3),
  dtrunc: integer(122, 3),
  dnearest: integer(148, 3),
  dsqrt: integer(239, 20, 8),
  dadd: integer(240, 3),
  dsub: integer(241, 3),
  dmul: integer(242, 3),
  ddiv: integer(243, 13, 4),
  /** Conversions between two doubles and the first two lanes. */
  dtoFloat: integer(94, 4),
  dfromFloat: integer(95, 4),
  dtoInt: integer(252, 8, 4),
  dtoUint: integer(253, 12, 6),
  dfromInt: integer(254, 4),
  dfromUint: integer(255, 5, 2),

  /** The whole products of the first two lanes, and of the last two. */
  imulLow: integer(220, 4, 3),
  imulHigh: integer(221, 4, 3),
  umulLow: integer(222, 4, 3),
  umulHigh: integer(223, 4, 3),
};

/** Has its value before any kernel runs: a constant, or a `Variable` that is read. */
export const GIVEN = operation(0, 0, () => {});

export const COPY = operation(0, 0, (operands, { args }) => operands.push(args[0]));

/** `imm` holds the sixteen bytes to take from the two operands. */
export const SHUFFLE = operation(1, 1, (operands, { args, imm }) => {
  for (const arg of args) operands.push(arg);
  operands.code.simd(Simd.Shuffle);
  for (const byte of imm) operands.code.byte(byte);
});

// In a memory operation the first operand holds addresses, and `imm` is a lane of it, an offset and more.

/** Sixteen bytes. */
export const LOAD_VECTOR = operation(14, 1, (operands, { args, imm: [lane, offset] }) => {
  operands.pushLane(args[0], lane);
  operands.code.simd(Simd.Load).offset(offset);
});

/** Eight bytes, and then zeros. */
export const LOAD_PAIR = operation(14, 1, (operands, { args, imm: [lane] }) => {
  operands.pushLane(args[0], lane);
  operands.code.simd(Simd.Load64Zero).offset(0);
});

/** One item of 2^`imm[2]` bytes, repeated. */
export const LOAD_SPLAT = operation(14, 1, (operands, { args, imm: [lane, offset, sizeLog2] }) => {
  operands.pushLane(args[0], lane);
  operands.code.simd(Simd.Load8Splat + sizeLog2).offset(offset);
});

/** The second operand, with item `imm[3]` of 2^`imm[2]` bytes loaded. */
export const LOAD_ITEM = operation(3, 2, (operands, { args, imm: [lane, offset, sizeLog2, item] }) => {
  operands.pushLane(args[0], lane);
  operands.push(args[1]);
  operands.code.itemAccess(Simd.Load8Lane + sizeLog2, offset, item);
});

export function store(cost: number, write: Operation['write']): Operation {
  return operation(1, cost, write, false);
}

export const STORE_VECTOR = store(1, (operands, { args, imm: [lane, offset] }) => {
  operands.pushLane(args[0], lane);
  operands.push(args[1]);
  operands.code.simd(Simd.Store).offset(offset);
});

/** The low 2^`imm[1]` bytes of one lane. */
export const STORE_LANE = store(3, (operands, { args, imm: [lane, sizeLog2] }) => {
  operands.pushLane(args[0], lane);
  operands.push(args[1]).itemAccess(Simd.Store8Lane + sizeLog2, 0, lane << (2 - sizeLog2));
});

/** Pops a bit for each lane. Writes the code to store all of them at once, and else each whose bit is set. */
export function storeSome(operands: Operands, storeAll: () => void, storeLane: (lane: number) => void): void {
  const { code } = operands;
  const bits = operands.newLocal(ValueType.Integer);
  code.tee(bits).constant(0b1111).byte(Wasm.Eq).open(Wasm.If);
  storeAll();
  code.byte(Wasm.Else);
  for (let lane = 0; lane < 4; lane++) {
    const bit = 1 << lane;
    code.get(bits).constant(bit).byte(Wasm.And).open(Wasm.If);
    storeLane(lane);
    code.byte(Wasm.End);
  }
  code.byte(Wasm.End);
}

/** The lanes that the third operand allows, of four words that lie in a row. */
export const STORE_ROW = store(4, (operands, { args: [addresses, words, allowed] }) => {
  operands.keep(words);
  operands.push(allowed).simd(Simd.Bitmask);
  const pushOperands = (lane: number): Code => {
    operands.fetchLane(addresses, lane);
    return operands.push(words);
  };
  storeSome(
    operands,
    () => pushOperands(0).simd(Simd.Store).offset(0),
    (lane) => pushOperands(lane).itemAccess(Simd.Store32Lane, 0, lane),
  );
});

function keepIfAny(operands: Operands, { args }: Node): void {
  // This makes 1 of any of the four bits, sooner than a test of the vector would.
  operands.push(args[0]).simd(Simd.Bitmask).constant(0b1111).byte(Wasm.Add).constant(4).byte(Wasm.ShrUnsigned);
  operands.keepVector();
}

/** These keep the vectors in which some lane of a mask is set: on a new list, or on the one that they come from. */
export const SUBSET = store(3, keepIfAny);
export const NARROW = store(3, keepIfAny);

/** Makes a new list of the vectors in which some operand after the first differs from the vector before. */
export const LEADERS = store(8, (operands, { args: [leader, ...keys] }) => {
  const { code } = operands;
  keys.forEach((key, i) => {
    operands.push(key);
    operands.pushPrevious(key);
    code.simd(Simd.Xor);
    if (i > 0) code.simd(Simd.Or);
  });
  code.simd(Simd.AnyTrue);
  operands.keepLeader(leader);
});

export const FILTERS = [SUBSET, NARROW, LEADERS];

/** The second operand as it is in the frame that the first one names. */
export const FROM_LEADER = operation(6, 1, (operands, { args: [leader, value] }) => {
  operands.pushLane(leader, 0);
  operands.code.simd(Simd.Load).offset(value.slot!.offset);
});

/** WebAssembly's own atomic operations on words, by their names in the IR. */
export const ATOMIC_INSTRUCTIONS: Partial<Record<string, number>> = {
  iadd: 0x1e,
  isub: 0x25,
  iand: 0x2c,
  ior: 0x33,
  ixor: 0x3a,
  xchg: 0x41,
  cmpxchg: 0x48,
};

/** Applies instruction `imm[0]` to each lane in turn. The other operands are in the order that it takes them. */
export const ATOMIC = operation(40, 24, (operands, { args, imm: [instruction] }) => {
  const { code } = operands;
  operands.push(args[0]);
  for (let lane = 0; lane < 4; lane++) {
    for (const arg of args) operands.pushLane(arg, lane);
    code.byte(Wasm.AtomicPrefix).unsigned(instruction).offset(0, 2);
    code.simd(Simd.ReplaceLane).byte(lane);
  }
});

/** What both engines take the lanes of a subgroup to be. */
import { type Bits, encodeFloat, encodeInt } from '../ir/bits.ts';
import type { Instr } from '../ir/instr.ts';
import { type Opcode, opcodeNamed } from '../ir/ops/define.ts';
import * as Op from '../ir/ops.ts';
import { SUBGROUP_SIZE } from './engine.ts';

const LANE_IDS = Array.from({ length: SUBGROUP_SIZE }, (_, id) => id);

const maskOf = (takesPart: (id: number) => boolean): number[] => [
  LANE_IDS.reduce((mask, id) => (takesPart(id) ? mask | (1 << id) : mask), 0),
];

const HALF = encodeFloat(0.5, 32) as number;

/** The words of the built-ins that depend on nothing but a lane's number in its subgroup. */
export const LANE_BUILTINS = new Map<string, (own: number) => number[]>([
  ['SubgroupSize', () => [SUBGROUP_SIZE]],
  ['SubgroupLocalInvocationId', (own) => [own]],
  ['SubgroupEqMask', (own) => maskOf((id) => id === own)],
  ['SubgroupLtMask', (own) => maskOf((id) => id < own)],
  ['SubgroupLeMask', (own) => maskOf((id) => id <= own)],
  ['SubgroupGeMask', (own) => maskOf((id) => id >= own)],
  ['SubgroupGtMask', (own) => maskOf((id) => id > own)],
  ['SamplePosition', () => [HALF, HALF]],
]);

export const membersOf = (ballot: number): number[] => LANE_IDS.filter((id) => (ballot >> id) & 1);

/** What these make of the lanes whose bits are set in a ballot. */
export const BALLOT_MEANINGS = new Map<Opcode, (members: number[], own: number) => number>([
  [Op.ballot_bit_count, (members) => members.length],
  [Op.ballot_bit_count_inclusive, (members, own) => members.filter((id) => id <= own).length],
  [Op.ballot_bit_count_exclusive, (members, own) => members.filter((id) => id < own).length],
  [Op.ballot_find_lsb, (members) => members[0] ?? -1],
  [Op.ballot_find_msb, (members) => members.at(-1) ?? -1],
]);

const clusterSizeOf = ({ attrs }: Instr): number => Math.min(attrs.clusterSize || SUBGROUP_SIZE, SUBGROUP_SIZE);

/** The lane whose value these read. `argument` is the second source, if there is one. */
export const SOURCE_LANES = new Map<Opcode, (own: number, argument: number, instr: Instr) => number>([
  [Op.read_invocation, (_, id) => id],
  [Op.shuffle, (_, id) => id],
  [Op.quad_broadcast, (_, id) => id],
  [Op.shuffle_xor, (own, mask) => own ^ mask],
  [Op.shuffle_up, (own, distance) => own - distance],
  [Op.shuffle_down, (own, distance) => own + distance],
  [Op.rotate, (own, distance, instr) => own - (own % clusterSizeOf(instr)) + ((own + distance) % clusterSizeOf(instr))],
  [Op.quad_swap_horizontal, (own) => own ^ 1],
  [Op.quad_swap_vertical, (own) => own ^ 2],
  [Op.quad_swap_diagonal, (own) => own ^ 3],
]);

/** Whether these combine the value of lane `id`, if it is active, into that of lane `own`. */
export const COMBINED_LANES = new Map<Opcode, (id: number, own: number, instr: Instr) => boolean>([
  [Op.reduce, (id, own, instr) => (id ^ own) < clusterSizeOf(instr)],
  [Op.inclusive_scan, (id, own) => id <= own],
  [Op.exclusive_scan, (id, own) => id < own],
]);

export const reductionOf = ({ attrs }: Instr): Opcode => opcodeNamed(attrs.reduction!)!;

/** What a reduction gives for no lanes. */
export function identityOf({ attrs: { reduction = '' }, type: { bits } }: Instr): Bits {
  const sign = 1n << BigInt(bits - 1);
  const floats: Record<string, number> = { fadd: 0, fmul: 1, fmin: Infinity, fmax: -Infinity };
  const integers: Record<string, bigint> = { imul: 1n, iand: -1n, umin: -1n, imin: sign - 1n, imax: sign };
  return reduction in floats ? encodeFloat(floats[reduction], bits) : encodeInt(integers[reduction] ?? 0n, bits);
}

/** A handler for each operation of a table. */
export function handlersFor<Meaning, Handler>(
  table: ReadonlyMap<Opcode, Meaning>,
  handle: (meaning: Meaning) => Handler,
): [Opcode, Handler][] {
  return [...table].map(([op, meaning]) => [op, handle(meaning)]);
}

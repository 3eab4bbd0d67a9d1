/** Operations among the active lanes of a subgroup or a quad. */
import { encodeFloat, encodeInt } from '../../../ir/bits.ts';
import { evaluate } from '../../../ir/evaluate.ts';
import type { Instr } from '../../../ir/instr.ts';
import { type Opcode, opcodeNamed } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import type { Type } from '../../../ir/types.ts';
import { SUBGROUP_SIZE } from '../../engine.ts';
import type { Lanes } from '../group.ts';
import { LaneValue } from '../value.ts';
import { type Handler, type HandlerTable, yielding } from './handler.ts';

/** One lane's view of its subgroup. */
interface Subgroup {
  readonly instr: Instr;
  /** Its own number in the subgroup. */
  readonly own: number;
  readonly active: Lanes;
  /** The first source in each lane. */
  value(id: number): LaneValue;
  /** Its own second source. */
  argument(): number;
}

function collective(compute: (subgroup: Subgroup) => LaneValue): Handler {
  return yielding((group, instr, lane, lanes) => {
    const own = lane % SUBGROUP_SIZE;
    const first = lane - own;
    return compute({
      instr,
      own,
      active: lanes.filter((other) => other >= first && other < first + SUBGROUP_SIZE).map((other) => other - first),
      value: (id) => group.source(instr, 0, first + id),
      argument: () => group.index(instr, 1, lane),
    });
  });
}

function vote(decide: (values: LaneValue[]) => boolean): Handler {
  return collective(({ instr, active, value }) => {
    const values = active.map(value);
    return LaneValue.ofIntegers(instr.type, [decide(values)]).dependingOn(...values);
  });
}

const isTrue = ({ constant }: LaneValue): boolean => Boolean(constant[0]);
const all = vote((values) => values.every(isTrue));
const any = vote((values) => values.some(isTrue));

/** Reads the value of the lane that `choose` names. */
function reading(choose: (subgroup: Subgroup) => number): Handler {
  return collective((subgroup) => {
    const { instr, active, value } = subgroup;
    const id = choose(subgroup);
    return active.includes(id) ? value(id) : LaneValue.undefined(instr.type, instr);
  });
}

function ballot({ instr: { type }, active, value }: Subgroup): LaneValue {
  const mask = active.reduce((bits, id) => (isTrue(value(id)) ? bits | (1 << id) : bits), 0);
  const words = Array.from({ length: type.components }, (_, i) => (i === 0 ? mask : 0));
  return LaneValue.ofIntegers(type, words).dependingOn(...active.map(value));
}

/** An operation on the lanes whose bits are set in a ballot. */
function onBallot(compute: (members: number[], subgroup: Subgroup) => number | boolean): Handler {
  return collective((subgroup) => {
    const mask = subgroup.value(subgroup.own);
    const word = encodeInt(mask.constant[0], 32) as number;
    const members = Array.from({ length: SUBGROUP_SIZE }, (_, id) => id).filter((id) => (word >> id) & 1);
    return LaneValue.ofIntegers(subgroup.instr.type, [compute(members, subgroup)]).dependingOn(mask);
  });
}

export function identityOf(reduction: string, { bits, components }: Type): LaneValue['constant'] {
  const sign = 1n << BigInt(bits - 1);
  const floats: Record<string, number> = { fadd: 0, fmul: 1, fmin: Infinity, fmax: -Infinity };
  const integers: Record<string, bigint> = { imul: 1n, iand: -1n, umin: -1n, imin: sign - 1n, imax: sign };
  const scalar =
    reduction in floats ? encodeFloat(floats[reduction], bits) : encodeInt(integers[reduction] ?? 0n, bits);
  return new Array(components).fill(scalar);
}

export const reductionOf = ({ attrs }: Instr): Opcode => opcodeNamed(attrs.reduction!)!;

export const clusterSizeOf = ({ attrs }: Instr): number => Math.min(attrs.clusterSize || SUBGROUP_SIZE, SUBGROUP_SIZE);

/** Combines, in order, the values of the active lanes that `takesPart` admits. */
function combining(takesPart: (id: number, subgroup: Subgroup) => boolean): Handler {
  return collective((subgroup) => {
    const { type } = subgroup.instr;
    const op = reductionOf(subgroup.instr);
    const values = subgroup.active.filter((id) => takesPart(id, subgroup)).map(subgroup.value);
    if (values.length === 0) return new LaneValue(type, identityOf(op.name, type));
    return values.reduce((total, value) =>
      new LaneValue(type, evaluate(op, type, [total, value])).dependingOn(total, value),
    );
  });
}

function rotated({ instr, own, argument }: Subgroup): number {
  const size = clusterSizeOf(instr);
  return own - (own % size) + ((own + argument()) % size);
}

export const SUBGROUP_HANDLERS: HandlerTable = [
  [Op.elect, collective(({ instr, own, active }) => LaneValue.ofIntegers(instr.type, [own === active[0]]))],
  [Op.vote_all, all],
  [Op.vote_any, any],
  [Op.quad_all, all],
  [Op.quad_any, any],
  [Op.vote_ieq, vote((values) => values.every((value) => value.equals(values[0])))],
  [
    Op.vote_feq,
    vote((values) => values.every(({ floats }) => floats.every((float, i) => float === values[0].floats[i]))),
  ],
  [Op.ballot, collective(ballot)],
  [Op.inverse_ballot, onBallot((members, { own }) => members.includes(own))],
  [Op.ballot_bit_extract, onBallot((members, { argument }) => members.includes(argument()))],
  [Op.ballot_bit_count, onBallot((members) => members.length)],
  [Op.ballot_bit_count_inclusive, onBallot((members, { own }) => members.filter((id) => id <= own).length)],
  [Op.ballot_bit_count_exclusive, onBallot((members, { own }) => members.filter((id) => id < own).length)],
  [Op.ballot_find_lsb, onBallot((members) => members[0] ?? -1)],
  [Op.ballot_find_msb, onBallot((members) => members.at(-1) ?? -1)],
  [Op.read_invocation, reading(({ argument }) => argument())],
  [Op.read_first_invocation, reading(({ active }) => active[0])],
  [Op.shuffle, reading(({ argument }) => argument())],
  [Op.shuffle_xor, reading(({ own, argument }) => own ^ argument())],
  [Op.shuffle_up, reading(({ own, argument }) => own - argument())],
  [Op.shuffle_down, reading(({ own, argument }) => own + argument())],
  [Op.rotate, reading(rotated)],
  [Op.quad_broadcast, reading(({ argument }) => argument())],
  [Op.quad_swap_horizontal, reading(({ own }) => own ^ 1)],
  [Op.quad_swap_vertical, reading(({ own }) => own ^ 2)],
  [Op.quad_swap_diagonal, reading(({ own }) => own ^ 3)],
  [Op.reduce, combining((id, { instr, own }) => (id ^ own) < clusterSizeOf(instr))],
  [Op.inclusive_scan, combining((id, { own }) => id <= own)],
  [Op.exclusive_scan, combining((id, { own }) => id < own)],
];

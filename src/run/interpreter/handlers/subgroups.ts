/** Operations among the active lanes of a subgroup or a quad. */
import { encodeInt } from '../../../ir/bits.ts';
import { evaluate } from '../../../ir/evaluate.ts';
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { SUBGROUP_SIZE } from '../../engine.ts';
import {
  BALLOT_MEANINGS,
  COMBINED_LANES,
  handlersFor,
  identityOf,
  membersOf,
  reductionOf,
  SOURCE_LANES,
} from '../../subgroups.ts';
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
      argument: () => (instr.arity > 1 ? group.index(instr, 1, lane) : 0),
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
    return LaneValue.ofIntegers(subgroup.instr.type, [compute(membersOf(word), subgroup)]).dependingOn(mask);
  });
}

/** Combines, in order, the values of the active lanes that `takesPart` admits. */
function combining(takesPart: (id: number, own: number, instr: Instr) => boolean): Handler {
  return collective((subgroup) => {
    const { instr, own } = subgroup;
    const { type } = instr;
    const op = reductionOf(instr);
    const values = subgroup.active.filter((id) => takesPart(id, own, instr)).map(subgroup.value);
    if (values.length === 0) return new LaneValue(type, new Array(type.components).fill(identityOf(instr)));
    return values.reduce((total, value) =>
      new LaneValue(type, evaluate(op, type, [total, value])).dependingOn(total, value),
    );
  });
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
  [Op.read_first_invocation, reading(({ active }) => active[0])],
  ...handlersFor(BALLOT_MEANINGS, (meaning) => onBallot((members, { own }) => meaning(members, own))),
  ...handlersFor(SOURCE_LANES, (laneOf) => reading(({ instr, own, argument }) => laneOf(own, argument(), instr))),
  ...handlersFor(COMBINED_LANES, combining),
];

/**
 * Rewrites subgroup operations into the few that hardware has: a ballot, votes, and a shuffle by lane number.
 *
 *     %r: f32x2 = shuffle_xor %v, 1u     →     %lane = ixor SubgroupLocalInvocationId, 1u
 *                                              %x: f32 = shuffle %v.x, %lane
 *                                              %y: f32 = shuffle %v.y, %lane
 */
import type { Builder } from '../../ir/builder.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import { type Opcode, TIED, Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { BOOL, scalarOf, U32, vectorOf } from '../../ir/types.ts';
import { rewriteDeeply } from '../pass.ts';
import { substitute, systemValue } from './system-values.ts';

export interface SubgroupOptions {
  /** The number of lanes, if it is fixed. */
  size?: number;
  /** How many 32-bit words the hardware's ballot has. */
  ballotWords?: number;
  /** Moves and combines one channel at a time. */
  scalar?: boolean;
  /** Votes on equality compare with the first lane's value. */
  votes?: boolean;
  /** Lane masks, and the operations on ballots, become arithmetic. */
  masks?: boolean;
  /** Relative shuffles, rotations and the moves within a quad become `shuffle`. */
  shuffles?: boolean;
}

const WORDS = [0, 1, 2, 3];

const ownLane = (b: Builder): Value => b.load(systemValue(b.module, 'SubgroupLocalInvocationId', U32));

const laneCount = (b: Builder, { size }: SubgroupOptions): Value =>
  size === undefined ? b.load(systemValue(b.module, 'SubgroupSize', U32)) : b.uint(size);

const wordStarts = (b: Builder): Value => b.literal(vectorOf(U32, 4), ...WORDS.map((word) => 32 * word));

/** A ballot of the lanes below `end`. */
function lanesBelow(b: Builder, end: Value): Value {
  const count = b.iclamp(b.isub(end, wordStarts(b)), 0, 32);
  return b.bcsel(b.ieq(count, 0), 0, b.ushr(b.uint(-1), b.isub(32, count)));
}

function laneMask(b: Builder, builtin: string, options: SubgroupOptions): Value {
  const lane = ownLane(b);
  const [below, through] = [lanesBelow(b, lane), lanesBelow(b, b.iadd(lane, 1))];
  if (builtin === 'SubgroupEqMask') return b.ixor(below, through);
  if (builtin === 'SubgroupLtMask' || builtin === 'SubgroupLeMask') {
    return builtin === 'SubgroupLtMask' ? below : through;
  }
  return b.ixor(lanesBelow(b, laneCount(b, options)), builtin === 'SubgroupGeMask' ? below : through);
}

/** What an operation on a ballot of four words gives, or null for any other. */
export function ballotArithmetic(b: Builder, instr: Instr, options: SubgroupOptions = {}): Value | null {
  const { op } = instr;
  if (!readsBallot(instr) || !isFullBallot(instr.src(0))) return null;
  const ballot = instr.src(0);
  if (op === Op.inverse_ballot || op === Op.ballot_bit_extract) {
    const lane = op === Op.inverse_ballot ? ownLane(b) : instr.src(1);
    return b.ine(b.iand(b.ushr(b.vector_extract(ballot, b.ushr(lane, 5)), b.iand(lane, 31)), 1), 0);
  }
  const end =
    op === Op.ballot_bit_count_exclusive
      ? ownLane(b)
      : op === Op.ballot_bit_count_inclusive
        ? b.iadd(ownLane(b), 1)
        : laneCount(b, options);
  const members = b.iand(ballot, lanesBelow(b, end));
  const combined = (combine: Opcode, words: Value): Value => b.channels(words).reduce((x, y) => b.alu(combine, x, y));
  // -1, which says that a word has no bit, stays -1 under the `ior`.
  if (op === Op.ballot_find_lsb) return combined(Op.umin, b.ior(b.find_lsb(members), wordStarts(b)));
  if (op === Op.ballot_find_msb) return combined(Op.imax, b.ior(b.ufind_msb(members), wordStarts(b)));
  return combined(Op.iadd, b.bit_count(members));
}

type LaneChoice = (b: Builder, instr: Instr, options: SubgroupOptions) => Value;

const rotatedLane: LaneChoice = (b, instr, options) => {
  const { clusterSize } = instr.attrs;
  const within = b.isub(clusterSize ? b.uint(clusterSize) : laneCount(b, options), 1);
  const lane = ownLane(b);
  return b.ior(b.iand(lane, b.inot(within)), b.iand(b.iadd(lane, instr.src(1)), within));
};

const SOURCE_LANES = new Map<Opcode, LaneChoice>([
  [Op.shuffle_xor, (b, instr) => b.ixor(ownLane(b), instr.src(1))],
  [Op.shuffle_up, (b, instr) => b.isub(ownLane(b), instr.src(1))],
  [Op.shuffle_down, (b, instr) => b.iadd(ownLane(b), instr.src(1))],
  [Op.rotate, rotatedLane],
  [Op.quad_broadcast, (b, instr) => b.ior(b.iand(ownLane(b), ~3), instr.src(1))],
  [Op.quad_swap_horizontal, (b) => b.ixor(ownLane(b), 1)],
  [Op.quad_swap_vertical, (b) => b.ixor(ownLane(b), 2)],
  [Op.quad_swap_diagonal, (b) => b.ixor(ownLane(b), 3)],
]);

export const isEqualityVote = ({ op }: Instr): boolean => op === Op.vote_ieq || op === Op.vote_feq;
const isFullBallot = ({ type }: Value): boolean => type === vectorOf(type, 4) && type.bits === 32;
const readsBallot = ({ op }: Instr): boolean => op === Op.inverse_ballot || op.name.startsWith('ballot_');

/** Whether it moves or combines vectors between lanes. */
export function isVectorCollective(instr: Instr): boolean {
  const { op } = instr;
  if (op.kind !== 'intrinsic' || !op.has(Trait.Convergent) || instr.arity === 0) return false;
  return (
    instr.src(0).type.components > 1 &&
    (isEqualityVote(instr) || (op.output.base === 'any' && op.output.width === TIED))
  );
}

/** A vote on equality, as a vote on whether each lane's value is the first lane's. */
export function compareWithFirst(b: Builder, vote: Instr): Value {
  const value = vote.src(0);
  const first = b.intrinsic(Op.read_first_invocation, value.type, [value]);
  const isEqual = b.channels(vote.op === Op.vote_feq ? b.feq(value, first) : b.ieq(value, first));
  return b.intrinsic(Op.vote_all, BOOL, [isEqual.reduce((x, y) => b.iand(x, y))]);
}

function byChannel(b: Builder, instr: Instr): Value {
  const rest = instr.arity > 1 ? [instr.src(1)] : [];
  const type = scalarOf(instr.type);
  const results = b
    .channels(instr.src(0))
    .map((channel) => b.intrinsic(instr.op, type, [channel, ...rest], instr.attrs));
  return isEqualityVote(instr) ? results.reduce((x, y) => b.iand(x, y)) : b.vec(results);
}

function rewrite(b: Builder, instr: Instr, options: SubgroupOptions): Value | null {
  const { op, type } = instr;
  if (op.kind !== 'intrinsic') return null;
  const { ballotWords = 4 } = options;
  if (op === Op.ballot && isFullBallot(instr) && ballotWords < 4) {
    const words = b.intrinsic(op, vectorOf(U32, ballotWords), [instr.src(0)]);
    return b.vec([words, b.zero(vectorOf(U32, 4 - ballotWords))]);
  }
  if (options.votes && isEqualityVote(instr)) return compareWithFirst(b, instr);
  if (options.masks && readsBallot(instr)) return ballotArithmetic(b, instr, options);
  const sourceLane = options.shuffles ? SOURCE_LANES.get(op) : undefined;
  if (sourceLane !== undefined) return b.intrinsic(Op.shuffle, type, [instr.src(0), sourceLane(b, instr, options)]);
  return options.scalar && isVectorCollective(instr) ? byChannel(b, instr) : null;
}

export function lowerSubgroups(module: Module, options: SubgroupOptions = {}): boolean {
  const { size, masks } = options;
  const steps = [rewriteDeeply(module, (b, instr) => rewrite(b, instr, options))];
  for (const relation of masks ? ['Eq', 'Lt', 'Le', 'Gt', 'Ge'] : []) {
    const builtin = `Subgroup${relation}Mask`;
    const fitted = (b: Builder, bits: number): Value =>
      bits === 32 ? laneMask(b, builtin, options) : b.bitcast(b.swizzle(laneMask(b, builtin, options), 'xy'), bits);
    steps.push(substitute(module, builtin, (b, { bits }) => fitted(b, bits)));
  }
  if (size !== undefined) steps.push(substitute(module, 'SubgroupSize', (b, type) => b.literal(type, size)));
  return steps.includes(true);
}

/** Operations across the four lanes of a vector, which are both a quad and a subgroup. */
import type { Instr } from '../../../ir/instr.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { clusterSizeOf, identityOf, reductionOf } from '../../interpreter/handlers/subgroups.ts';
import type { Node } from '../graph.ts';
import { type Handler, type HandlerTable, splitBits, type Translator, type Words, wordCount } from '../translator.ts';
import { LANES, type Lanes, type Vectors } from '../vectors.ts';
import { applyAlu, boolWords } from './alu.ts';

const ACROSS: Lanes = [1, 0, 3, 2];
const DOWN: Lanes = [2, 3, 0, 1];

/** A lane's number in its subgroup. */
export const ownId = ({ v, stage }: Translator): Node => v.and(stage.lanes, 3);

/** `table[id]` for each lane's own id. */
export function byLane({ v, stage }: Translator, table: (id: number) => number): Node {
  // Through `lanes`, so that it does not pass for a uniform value.
  return v.and(v.ieq(stage.lanes, stage.lanes), v.constant(LANES.map((id) => table(id) >>> 0)));
}

function componentsOf(t: Translator, instr: Instr): Words[] {
  return Array.from({ length: instr.src(0).type.components }, (_, i) => t.channel(instr.use(0), i));
}

const derivative =
  (to: Lanes, from: Lanes): Handler =>
  (t, instr) => {
    const { bits } = instr.type;
    if (!t.module.entry.hasDerivatives) return t.wordsOf(t.module.zero(instr.type));
    return componentsOf(t, instr).flatMap((words) => {
      const ends = [to, from].map((lanes) => ({ bits, words: words.map((word) => t.v.swizzle(word, lanes)) }));
      return applyAlu(t, Op.fsub, bits, ends);
    });
  };

function orOfLanes(v: Vectors, x: Node): Node {
  const pairs = v.or(x, v.swizzle(x, ACROSS));
  return v.or(pairs, v.swizzle(pairs, DOWN));
}

const inAny = ({ v, masks }: Translator, mask: Node): Node => orOfLanes(v, v.and(masks.current, mask));
const inAll = (t: Translator, mask: Node): Node => t.v.not(inAny(t, t.v.not(mask)));
const ownBit = (t: Translator): Node => byLane(t, (id) => 1 << id);

/** What the low four bits of a ballot give in a table of sixteen small signed numbers. */
function ofBallot(v: Vectors, ballot: Node, meaning: (members: number[]) => number): Node {
  const entry = (bits: number): number => meaning(LANES.filter((id) => bits & (1 << id))) & 0xff;
  const words = LANES.map((word) => LANES.reduce((all, byte) => all | (entry(4 * word + byte) << (8 * byte)), 0) >>> 0);
  return v.ishr(v.shl(v.permuteBytes(v.constant(words), v.and(ballot, 15)), 24), 24);
}

const countOf = (v: Vectors, ballot: Node): Node => ofBallot(v, ballot, (members) => members.length);
const lowestOf = (v: Vectors, ballot: Node): Node => ofBallot(v, ballot, (members) => members[0] ?? -1);
const firstRunning = (t: Translator): Node => lowestOf(t.v, inAny(t, ownBit(t)));

function readLane(v: Vectors, word: Node, id: Node): Node {
  if (id.word !== undefined) return v.broadcast(word, id.word & 3);
  return v.permuteBytes(word, v.iadd(v.imul(v.and(id, 3), 0x0404_0404), 0x0302_0100));
}

const reading =
  (choose: (t: Translator, instr: Instr) => Node): Handler =>
  (t, instr) => {
    const id = choose(t, instr);
    return t.wordsOf(instr.src(0)).map((word) => readLane(t.v, word, id));
  };

const swapping =
  (lanes: Lanes): Handler =>
  (t, instr) =>
    t.wordsOf(instr.src(0)).map((word) => t.v.swizzle(word, lanes));

const deciding =
  (decide: (t: Translator, instr: Instr) => Node): Handler =>
  (t, instr) =>
    boolWords(t.v, decide(t, instr), instr.type.bits);

const allEqual = (equal: Opcode): Handler =>
  deciding((t, instr) => {
    const { bits } = instr.src(0).type;
    const first = firstRunning(t);
    const agreeing = componentsOf(t, instr).map((words) => {
      const sources = [words, words.map((word) => readLane(t.v, word, first))].map((side) => ({ bits, words: side }));
      return applyAlu(t, equal, 1, sources)[0];
    });
    return inAll(
      t,
      agreeing.reduce((all, mask) => t.v.and(all, mask)),
    );
  });

function ballot(t: Translator, instr: Instr): Words {
  const bits = inAny(t, t.v.and(t.truthOf(instr.src(0)), ownBit(t)));
  return Array.from({ length: wordCount(instr.type) }, (_, i) => (i === 0 ? bits : t.v.zero));
}

function rotated(t: Translator, instr: Instr): Node {
  const within = clusterSizeOf(instr) - 1;
  return t.v.or(t.v.andNot(ownId(t), within), t.v.and(t.v.iadd(ownId(t), t.source(instr, 1)), within));
}

/** Combines, in order, the values of the running lanes that `takesPart` admits. */
const combining =
  (takesPart: (id: number, own: number, instr: Instr) => boolean): Handler =>
  (t, instr) => {
    const { v } = t;
    const { type } = instr;
    const { bits } = type;
    const op = reductionOf(instr);
    const running = t.masks.current;
    return componentsOf(t, instr).flatMap((words) => {
      let total: Words = splitBits(identityOf(op.name, type)[0], bits).map((word) => v.int(word));
      let hasAny = v.zero;
      for (const id of LANES) {
        const value = words.map((word) => v.broadcast(word, id));
        const sum = applyAlu(
          t,
          op,
          bits,
          [
            { bits, words: total },
            { bits, words: value },
          ],
          instr.flags,
        );
        const joins = v.and(
          v.broadcast(running, id),
          byLane(t, (own) => -Number(takesPart(id, own, instr))),
        );
        total = total.map((word, i) => v.select(joins, v.select(hasAny, sum[i], value[i]), word));
        hasAny = v.or(hasAny, joins);
      }
      return total;
    });
  };

const all = deciding((t, instr) => inAll(t, t.truthOf(instr.src(0))));
const any = deciding((t, instr) => inAny(t, t.truthOf(instr.src(0))));
const argument = (t: Translator, instr: Instr): Node => t.source(instr, 1);
const hasBit = (v: Vectors, ballot: Node, bit: Node): Node => v.not(v.ieq(v.and(ballot, bit), 0));

function bitOf(v: Vectors, id: Node): Node {
  return v.and(readLane(v, v.constant([1, 2, 4, 8]), id), v.uge(3, id));
}

const fineX = derivative([1, 1, 3, 3], [0, 0, 2, 2]);
const fineY = derivative([2, 3, 2, 3], [0, 1, 0, 1]);

export const LANE_HANDLERS: HandlerTable = [
  [Op.ddx, fineX],
  [Op.ddy, fineY],
  [Op.ddx_fine, fineX],
  [Op.ddy_fine, fineY],
  [Op.ddx_coarse, derivative([1, 1, 1, 1], [0, 0, 0, 0])],
  [Op.ddy_coarse, derivative([2, 2, 2, 2], [0, 0, 0, 0])],
  [Op.elect, deciding((t) => t.v.ieq(ownId(t), firstRunning(t)))],
  [Op.vote_all, all],
  [Op.vote_any, any],
  [Op.quad_all, all],
  [Op.quad_any, any],
  [Op.vote_ieq, allEqual(Op.ieq)],
  [Op.vote_feq, allEqual(Op.feq)],
  [Op.ballot, ballot],
  [Op.inverse_ballot, deciding((t, instr) => hasBit(t.v, t.source(instr, 0), ownBit(t)))],
  [Op.ballot_bit_extract, deciding((t, instr) => hasBit(t.v, t.source(instr, 0), bitOf(t.v, argument(t, instr))))],
  [Op.ballot_bit_count, (t, instr) => [countOf(t.v, t.source(instr, 0))]],
  [
    Op.ballot_bit_count_inclusive,
    (t, instr) => [
      countOf(
        t.v,
        t.v.and(
          t.source(instr, 0),
          byLane(t, (id) => (2 << id) - 1),
        ),
      ),
    ],
  ],
  [
    Op.ballot_bit_count_exclusive,
    (t, instr) => [
      countOf(
        t.v,
        t.v.and(
          t.source(instr, 0),
          byLane(t, (id) => (1 << id) - 1),
        ),
      ),
    ],
  ],
  [Op.ballot_find_lsb, (t, instr) => [lowestOf(t.v, t.source(instr, 0))]],
  [Op.ballot_find_msb, (t, instr) => [ofBallot(t.v, t.source(instr, 0), (members) => members.at(-1) ?? -1)]],
  [Op.read_invocation, reading(argument)],
  [Op.read_first_invocation, reading(firstRunning)],
  [Op.shuffle, reading(argument)],
  [Op.shuffle_xor, reading((t, instr) => t.v.xor(ownId(t), argument(t, instr)))],
  [Op.shuffle_up, reading((t, instr) => t.v.isub(ownId(t), argument(t, instr)))],
  [Op.shuffle_down, reading((t, instr) => t.v.iadd(ownId(t), argument(t, instr)))],
  [Op.rotate, reading(rotated)],
  [Op.quad_broadcast, reading(argument)],
  [Op.quad_swap_horizontal, swapping(ACROSS)],
  [Op.quad_swap_vertical, swapping(DOWN)],
  [Op.quad_swap_diagonal, swapping([3, 2, 1, 0])],
  [Op.reduce, combining((id, own, instr) => (id ^ own) < clusterSizeOf(instr))],
  [Op.inclusive_scan, combining((id, own) => id <= own)],
  [Op.exclusive_scan, combining((id, own) => id < own)],
];

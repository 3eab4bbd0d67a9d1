/** Operations across the four lanes of a vector, which are both a quad and a subgroup. */
import type { Instr } from '../../../ir/instr.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import {
  BALLOT_MEANINGS,
  COMBINED_LANES,
  handlersFor,
  identityOf,
  membersOf,
  reductionOf,
  SOURCE_LANES,
} from '../../subgroups.ts';
import type { Node } from '../graph.ts';
import { type Handler, type HandlerTable, splitBits, type Translator, type Words, wordCount } from '../translator.ts';
import { LANES, type Lanes, type Vectors } from '../vectors.ts';
import { applyAlu, boolWords } from './alu.ts';

const ACROSS: Lanes = [1, 0, 3, 2];
const DOWN: Lanes = [2, 3, 0, 1];

/** A lane's number in its subgroup. */
const ownId = ({ v, stage }: Translator): Node => v.and(stage.lanes, 3);

/** `table[id]` for each lane's own id. */
export function byLane({ v, stage }: Translator, table: (id: number) => number): Node {
  if (LANES.every((id) => table(id) === table(0))) return v.int(table(0));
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

/** For each lane, the entry that the low four bits of `index` choose among sixteen small signed numbers. */
function lookUp(v: Vectors, index: Node, entry: (index: number) => number): Node {
  const wordAt = (first: number): number => LANES.reduce((all, i) => all | ((entry(first + i) & 0xff) << (8 * i)), 0);
  const table = v.constant(LANES.map((word) => wordAt(4 * word) >>> 0));
  return v.ishr(v.shl(v.permuteBytes(table, v.and(index, 15)), 24), 24);
}

const firstRunning = (t: Translator): Node => lookUp(t.v, inAny(t, ownBit(t)), (ballot) => membersOf(ballot)[0] ?? -1);

const onBallot =
  (meaning: (members: number[], own: number) => number): Handler =>
  (t, instr) => {
    const { v } = t;
    const results = LANES.map((own) => lookUp(v, t.source(instr, 0), (ballot) => meaning(membersOf(ballot), own)));
    return [results.reduce((rest, result, own) => v.select(v.ieq(ownId(t), own), result, rest))];
  };

function readLane(v: Vectors, word: Node, id: Node): Node {
  return v.permuteBytes(word, v.iadd(v.imul(v.and(id, 3), 0x0404_0404), 0x0302_0100));
}

const readFirst: Handler = (t, instr) => t.wordsOf(instr.src(0)).map((word) => readLane(t.v, word, firstRunning(t)));

/** Any lane will do for one outside the subgroup, so two bits of the argument are enough. */
const moving =
  (laneOf: (own: number, argument: number, instr: Instr) => number): Handler =>
  (t, instr) => {
    const { v } = t;
    const words = t.wordsOf(instr.src(0));
    const argument = instr.arity > 1 ? t.source(instr, 1) : v.zero;
    if (argument.word !== undefined) {
      const [a, b, c, d] = LANES.map((own) => laneOf(own, argument.word! & 3, instr) & 3);
      return words.map((word) => v.swizzle(word, [a, b, c, d]));
    }
    const id = lookUp(v, v.or(v.shl(argument, 2), ownId(t)), (bits) => laneOf(bits & 3, bits >> 2, instr));
    return words.map((word) => readLane(v, word, id));
  };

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

/** Combines, in order, the values of the running lanes that `takesPart` admits. */
const combining =
  (takesPart: (id: number, own: number, instr: Instr) => boolean): Handler =>
  (t, instr) => {
    const { v } = t;
    const { bits } = instr.type;
    const op = reductionOf(instr);
    const running = t.masks.current;
    return componentsOf(t, instr).flatMap((words) => {
      let total: Words = splitBits(identityOf(instr), bits).map((word) => v.int(word));
      let hasAny = v.zero;
      for (const id of LANES) {
        const value = words.map((word) => v.broadcast(word, id));
        const sum = applyAlu(
          t,
          op,
          bits,
          [total, value].map((side) => ({ bits, words: side })),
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
  [Op.ballot_bit_extract, deciding((t, instr) => hasBit(t.v, t.source(instr, 0), bitOf(t.v, t.source(instr, 1))))],
  [Op.read_first_invocation, readFirst],
  ...handlersFor(BALLOT_MEANINGS, onBallot),
  ...handlersFor(SOURCE_LANES, moving),
  ...handlersFor(COMBINED_LANES, combining),
];

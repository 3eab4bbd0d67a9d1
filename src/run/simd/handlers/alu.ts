/** ALU instructions, channel by channel. What has no code of its own is evaluated by the opcode table. */
import { wordsPerComponent } from '../../../analysis/io-slots.ts';
import { encodeFloat } from '../../../ir/bits.ts';
import { evaluate } from '../../../ir/evaluate.ts';
import { Flag, type Instr, type Use } from '../../../ir/instr.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { numericType } from '../../../ir/types.ts';
import { DOUBLE_RECIPES, LOGIC, RECIPES } from '../arithmetic.ts';
import { type Conversion, floatToFloat, floatToInteger, integerToFloat, integerToInteger } from '../conversions.ts';
import type { HostFunction, Node } from '../graph.ts';
import { fromMask, joinBits, splitBits, type Translator, toMask, truncate, type Words } from '../translator.ts';
import { LANES, type Vectors } from '../vectors.ts';

export interface Scalar {
  readonly words: Words;
  readonly bits: number;
}

const boolTo =
  (one: (bits: number) => number | bigint): Conversion =>
  (v, [bool], from, to) =>
    splitBits(one(to), to).map((word) => v.and(toMask(v, bool, from), word));

const CONVERSIONS = new Map<Opcode, Conversion>([
  [Op.f2f, floatToFloat],
  [Op.f2i, floatToInteger(true)],
  [Op.f2u, floatToInteger(false)],
  [Op.i2f, integerToFloat(true)],
  [Op.u2f, integerToFloat(false)],
  [Op.i2i, integerToInteger(true)],
  [Op.u2u, integerToInteger(false)],
  [Op.b2f, boolTo((bits) => encodeFloat(1, bits))],
  [Op.b2i, boolTo((bits) => (bits === 64 ? 1n : 1))],
  [Op.mov, (_, source) => source],
  [Op.unpack_64_2x32_split_x, (_, [low]) => [low]],
  [Op.unpack_64_2x32_split_y, (_, [, high]) => [high]],
]);

function inCode(v: Vectors, op: Opcode, bits: number, sources: readonly Scalar[], flags: Flag): Words | null {
  const [first, second, third] = sources;
  if (CONVERSIONS.has(op)) return CONVERSIONS.get(op)!(v, first.words, first.bits, bits);
  if (op === Op.pack_64_2x32_split) return [first.words[0], second.words[0]];
  if (op === Op.bcsel) {
    const mask = toMask(v, first.words[0], first.bits);
    return second.words.map((word, i) => v.select(mask, word, third.words[i]));
  }
  let result: Words | undefined;
  if (first.bits === 64) {
    const operands = sources.map(({ words }) => words);
    result = DOUBLE_RECIPES.get(op)?.(v, operands);
  } else if (RECIPES.has(op) && (first.bits === 32 || (first.bits === 1 && LOGIC.includes(op)))) {
    const operands = sources.map(({ words }) => words[0]);
    result = [RECIPES.get(op)!(v, operands, flags)];
  }
  if (result === undefined) return null;
  return op.output.base === 'bool' ? boolWords(v, result[0], bits) : result;
}

export function boolWords(v: Vectors, mask: Node, bits: number): Words {
  return bits === 64 ? [mask, mask] : [fromMask(v, mask, bits)];
}

function evaluating(op: Opcode, bits: number, sourceBits: readonly number[]): HostFunction {
  const type = numericType('uint', bits);
  return (args, results, lanes) => {
    for (const lane of LANES) {
      if (!(lanes & (1 << lane))) continue;
      let next = 0;
      const sources = sourceBits.map((size) => {
        const datum = { type: numericType('uint', size), constant: [joinBits(args, next, lane, size)] };
        next += wordsPerComponent(datum.type);
        return datum;
      });
      const words = splitBits(evaluate(op, type, sources)[0], bits);
      for (const [i, word] of words.entries()) results[4 * i + lane] = word;
    }
  };
}

/** One channel of an operation whose result has `bits`. */
export function applyAlu(
  t: Translator,
  op: Opcode,
  bits: number,
  sources: readonly Scalar[],
  flags = Flag.None,
): Words {
  const known = inCode(t.v, op, bits, sources, flags);
  if (known !== null) return known;
  const sourceBits = sources.map((source) => source.bits);
  const args = sources.flatMap(({ words }) => words);
  return t.v.host(evaluating(op, bits, sourceBits), args, bits === 64 ? 2 : 1, t.masks.current, true);
}

/** The same bits in pieces of another size, at most a word each. */
function regroup(v: Vectors, pieces: Words, from: number, to: number): Words {
  if (from >= to) {
    return pieces.flatMap((piece) =>
      Array.from({ length: from / to }, (_, i) => truncate(v, v.ushr(piece, i * to), to)),
    );
  }
  const count = to / from;
  return Array.from({ length: pieces.length / count }, (_, i) =>
    pieces.slice(i * count, (i + 1) * count).reduce((word, piece, k) => v.or(word, v.shl(piece, k * from))),
  );
}

/** A factor that brings the errors of a quick sine into view. */
const MAGNIFYING_FACTOR = 100;

/** Whether it is the sine of `fract(sin(x) * 43758.5)` or the like, which lives on the last bits. */
function isHashed(instr: Instr): boolean {
  if (instr.op !== Op.fsin && instr.op !== Op.fcos) return false;
  const isLarge = ({ def }: Use): boolean => def.isConstant && Math.abs(def.floatAt(0)) >= MAGNIFYING_FACTOR;
  return instr.uses().some(({ user }) => user.op === Op.fmul && user.sources().some(isLarge));
}

export function translateAlu(t: Translator, instr: Instr): Words {
  const { op, type } = instr;
  const flags = isHashed(instr) ? instr.flags | Flag.Exact : instr.flags;
  const uses = instr.sources();
  if (op === Op.vec) return uses.flatMap((use) => t.channel(use, 0));
  if (op === Op.bitcast) {
    const pieces = Array.from({ length: uses[0].width }, (_, i) => t.channel(uses[0], i)).flat();
    return regroup(t.v, pieces, Math.min(32, uses[0].def.type.bits), Math.min(32, type.bits));
  }
  const words: Node[] = [];
  for (let channel = 0; channel < type.components; channel++) {
    const sources = uses.map((use) => ({ words: t.channel(use, channel), bits: use.def.type.bits }));
    words.push(...applyAlu(t, op, type.bits, sources, flags));
  }
  return words;
}

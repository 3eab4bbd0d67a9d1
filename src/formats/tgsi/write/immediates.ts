/** Packs the words that the code reads into as few immediates as it can find, four to each. */
import { appendChannel, componentOf } from '../../../ir/swizzle.ts';
import type { Operand, Program } from '../program.ts';
import type { Code } from './code.ts';

/** How many immediates are tried for a source, of those with its first word and of the latest, to keep this linear. */
const CANDIDATES = 8;

class Packer {
  /** By word: the immediates that hold it. */
  private readonly holders = new Map<number, number[]>();

  constructor(
    private readonly code: Code,
    private readonly immediates: number[][],
  ) {}

  pack(operand: Operand): void {
    if (operand.file !== 'IMM') return;
    const source = this.code.immediates[operand.index];
    const words: number[] = [];
    for (let channel = 0; channel < 4; channel++) {
      const word = source[componentOf(operand.swizzle, channel)] ?? 0;
      if (!words.includes(word)) words.push(word);
    }
    operand.index = this.choose(words);
    const held = this.add(operand.index, words);
    let swizzle = 0;
    for (let channel = 0; channel < 4; channel++) {
      swizzle = appendChannel(swizzle, held.indexOf(source[componentOf(operand.swizzle, channel)] ?? 0));
    }
    operand.swizzle = swizzle;
  }

  /** The immediate that has room for the words and lacks the fewest, or else a new one. */
  private choose(words: number[]): number {
    const { length } = this.immediates;
    const known = this.holders.get(words[0])?.slice(-CANDIDATES) ?? [];
    for (let i = Math.max(0, length - CANDIDATES); i < length; i++) known.push(i);
    let best = length;
    let fewest = Infinity;
    for (let i = 0; i < known.length && fewest > 0; i++) {
      const held = this.immediates[known[i]];
      let missing = 0;
      for (const word of words) if (!held.includes(word)) missing++;
      if (missing >= fewest || held.length + missing > 4) continue;
      best = known[i];
      fewest = missing;
    }
    return best;
  }

  private add(index: number, words: number[]): number[] {
    this.immediates[index] ??= [];
    const held = this.immediates[index];
    for (const word of words) {
      if (held.includes(word)) continue;
      held.push(word);
      if (this.holders.get(word)?.push(index) === undefined) this.holders.set(word, [index]);
    }
    return held;
  }
}

export function packImmediates(code: Code, { immediates }: Program): void {
  const packer = new Packer(code, immediates);
  for (const { sources, texelOffset } of code.steps) {
    for (const source of sources) packer.pack(source);
    if (texelOffset !== null) packer.pack(texelOffset);
  }
  for (const held of immediates) while (held.length < 4) held.push(0);
}

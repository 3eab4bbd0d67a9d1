/** Packs the words that the code reads into as few immediates as it can find, four to each. */
import { appendChannel, componentOf } from '../../../ir/swizzle.ts';
import type { Operand, Program } from '../program.ts';
import type { Code } from './code.ts';

/** How many immediates are tried for a source, of those with its first word and of the latest, to keep this linear. */
const CANDIDATES = 8;

export function packImmediates(code: Code, { immediates }: Program): void {
  const holders = new Map<number, number[]>();

  const choose = (words: number[]): number => {
    let best = immediates.length;
    let fewestNew = 5;
    const consider = (index: number): void => {
      const held = immediates[index];
      let missing = 0;
      for (const word of words) if (!held.includes(word)) missing++;
      if (missing < fewestNew && held.length + missing <= 4) [best, fewestNew] = [index, missing];
    };
    const known = holders.get(words[0]) ?? [];
    for (let i = Math.max(0, known.length - CANDIDATES); i < known.length; i++) consider(known[i]);
    if (fewestNew === 0) return best;
    for (let i = Math.max(0, immediates.length - CANDIDATES); i < immediates.length; i++) consider(i);
    return best;
  };

  const pack = (operand: Operand): void => {
    if (operand.file !== 'IMM') return;
    const source = code.immediates[operand.index];
    const read = [0, 1, 2, 3].map((channel) => source[componentOf(operand.swizzle, channel)] ?? 0);
    const words = read.filter((word, i) => read.indexOf(word) === i);
    operand.index = choose(words);
    immediates[operand.index] ??= [];
    const held = immediates[operand.index];
    for (const word of words) {
      if (held.includes(word)) continue;
      held.push(word);
      if (holders.get(word)?.push(operand.index) === undefined) holders.set(word, [operand.index]);
    }
    operand.swizzle = read.reduce((swizzle, word) => appendChannel(swizzle, held.indexOf(word)), 0);
  };

  for (const { sources, texelOffset } of code.steps) {
    for (const source of sources) pack(source);
    if (texelOffset !== null) pack(texelOffset);
  }
  for (const held of immediates) while (held.length < 4) held.push(0);
}

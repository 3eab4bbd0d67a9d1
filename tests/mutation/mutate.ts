/** Small damage to a shader, of the kind that often gets past the first checks of a reader. */
import type { Choices } from '../random/choices.ts';

const TOKEN = /\s+|[%@$#]?[\w.]+|\S/g;
const ODD_NUMBERS = [
  '0',
  '1',
  '-1',
  '2',
  '5',
  '17',
  '0.5',
  '1e39',
  '65536',
  '2147483647',
  '4294967295u',
  '99999999999',
];
const ODD_WORDS = [0, 1, 2, 3, 4, 5, 8, 16, 32, 64, 0xffff, 0x7fffffff, 0xffffffff];
const HEADER_WORDS = 5;

/** Drops, repeats, moves or cuts off some items. */
function rearrange<Item>(choices: Choices, items: Item[]): void {
  const [at, other] = [choices.below(items.length), choices.below(items.length)];
  const count = choices.oneIn(4) ? choices.between(2, 8) : 1;
  choices.weighted([
    [6, () => items.splice(at, count)],
    [3, () => items.splice(other, 0, ...items.slice(at, at + count))],
    [3, () => items.splice(other, 0, ...items.splice(at, count))],
    [1, () => items.splice(at)],
  ]);
}

/** Tokens of one class can often stand for each other as far as the grammar goes. */
const classOf = (token: string): string =>
  token[0]
    .replace(/\d/, '0')
    .replace(/[a-z_]/i, 'a')
    .replace(/[-+*/<>&|^]/, '+');

export function mutateText(choices: Choices, text: string): string {
  if (choices.oneIn(4)) {
    const lines = text.split('\n');
    rearrange(choices, lines);
    return lines.join('\n');
  }
  const tokens = text.match(TOKEN) ?? [];
  const places = [...tokens.keys()].filter((i) => tokens[i].trim() !== '');
  if (places.length === 0) return text;
  const at = choices.pick(places);
  const numbers = places.filter((i) => classOf(tokens[i]) === '0');
  choices.weighted([
    [6, () => tokens.splice(at, 1, choices.pick(tokens.filter((token) => classOf(token) === classOf(tokens[at]))))],
    [2, () => tokens.splice(choices.pick(numbers) ?? at, 1, choices.pick(ODD_NUMBERS))],
    [1, () => tokens.splice(at, 1, choices.pick(tokens))],
    [2, () => void rearrange(choices, tokens)],
  ]);
  return tokens.join('');
}

/** Changes an operand, an opcode or the order of instructions. Their lengths stay right. */
export function mutateSpirv(choices: Choices, words: Uint32Array): Uint32Array {
  const instructions: number[][] = [];
  for (let at = HEADER_WORDS; at < words.length; at += words[at] >>> 16) {
    instructions.push([...words.subarray(at, at + (words[at] >>> 16))]);
  }
  if (instructions.length === 0) return words;
  const chosen = choices.pick(instructions);
  const at = Math.min(choices.between(1, chosen.length - 1), chosen.length);
  const relatives = instructions.filter(([first]) => first === chosen[0]);
  choices.weighted([
    [4, () => chosen.splice(at, 1, choices.pick(relatives)[at] ?? 0)],
    [3, () => chosen.splice(at, 1, choices.below(words[3]))],
    [2, () => chosen.splice(at, 1, (chosen[at] ?? 0) + choices.pick([-2, -1, 1, 2]))],
    [2, () => chosen.splice(at, 1, choices.pick(ODD_WORDS))],
    [1, () => chosen.splice(at, 1)],
    [1, () => chosen.splice(at, 0, choices.below(words[3]))],
    [
      2,
      () => chosen.splice(0, 1, choices.oneIn(2) ? choices.pick(instructions)[0] : chosen[0] + choices.between(-4, 4)),
    ],
    [3, () => void rearrange(choices, instructions)],
  ]);
  const body = instructions.flatMap((each) => each.with(0, (each.length << 16) | (each[0] & 0xffff)));
  return Uint32Array.from([...words.subarray(0, HEADER_WORDS), ...body]);
}

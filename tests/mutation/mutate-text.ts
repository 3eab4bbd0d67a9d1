/** Small damage to text, of the kind that often gets past the first checks of a reader. */
import type { Choices } from '../random/choices.ts';
import { addTo, rearrange } from './edits.ts';

/** Each token has the white space that follows it. */
const TOKEN = /(?:[%@$#]?[\w.]+|[-+<>=!&|]=|&&|\|\||\+\+|--|->|\S)\s*/g;
const COMMENT_LINE = /^\s*\/\/.*\n/gm;
const ODD_NUMBERS = `0 1 -1 2 3 4 5 17 64 0u 1u 32u 0.0 0.5 1e39 1e-40 4096 65536 268435456 1073741824 2147483647
  4294967295u 99999999999`.split(/\s+/);
const ODD_WORDS = ['constructor', '__proto__', 'toString', 'é', '\0', '\\', '"', '/*', '\r'];
const PUNCTUATION = '(){}[],;:=';
/** Damage to `#version 450` or `nir 1` ends the reading at once, so most edits spare it. */
const HEADER_TOKENS = 2;
const SEARCH_TRIES = 40;

const tokensOf = (text: string): string[] => text.replace(COMMENT_LINE, '').match(TOKEN) ?? [];

/** Tokens of one class can often stand for each other as far as the grammar goes. */
function classOf(token = ';'): string {
  const first = token[0];
  if (first >= '0' && first <= '9') return '0';
  if ((first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z')) return 'a';
  return '-+*/<>&|^'.includes(first) ? '+' : first;
}

const contextOf = (tokens: readonly string[], at: number): string =>
  `${tokens[at - 1]?.trim()} ${classOf(tokens[at])} ${classOf(tokens[at + 1])}`;

function replace(tokens: string[], at: number, token: string): void {
  tokens[at] = token.trimEnd() + tokens[at].slice(tokens[at].trimEnd().length);
}

export class TextMutator {
  private readonly examples: string[][];
  /** What any example has between two kinds of neighbour, so that a type is replaced by a type. */
  private readonly byContext = new Map<string, string[]>();
  private readonly lines: string[];

  constructor(texts: string[]) {
    this.examples = texts.map(tokensOf);
    this.lines = texts.flatMap((text) => text.match(/[^;\n]+[;\n]/g) ?? []);
    for (const tokens of this.examples) {
      for (const [at, token] of tokens.entries()) addTo(this.byContext, contextOf(tokens, at), token);
    }
  }

  mutant(choices: Choices, example: number, edits: number): string {
    let tokens = [...this.examples[example]];
    for (let i = 0; i < edits && tokens.length > 0; i++) {
      if (choices.oneIn(4)) tokens = this.editLines(choices, tokens);
      else this.editToken(choices, tokens);
    }
    return tokens.join('');
  }

  /** A statement counts as a line too, since many examples have only one. */
  private editLines(choices: Choices, tokens: string[]): string[] {
    const lines: string[][] = [[]];
    for (const token of tokens) {
      lines[lines.length - 1].push(token);
      if (token[0] === ';' || token.includes('\n')) lines.push([]);
    }
    if (choices.oneIn(4)) lines.splice(choices.below(lines.length), 0, tokensOf(choices.pick(this.lines)));
    else rearrange(choices, lines);
    return lines.flat();
  }

  private editToken(choices: Choices, tokens: string[]): void {
    const search = (test: (at: number) => boolean): number => {
      let at = choices.below(tokens.length);
      for (let tries = 0; tries < SEARCH_TRIES && !test(at); tries++) at = choices.below(tokens.length);
      return at;
    };
    const at = search((i) => i >= HEADER_TOKENS && !PUNCTUATION.includes(tokens[i][0]));
    const peers = this.byContext.get(contextOf(tokens, at)) ?? tokens;
    const isRelative = (i: number): boolean =>
      tokens[i] !== tokens[at] && [-1, 0, 1].every((step) => classOf(tokens[i + step]) === classOf(tokens[at + step]));
    const isNumber = (i: number): boolean => i >= HEADER_TOKENS && classOf(tokens[i]) === '0';
    choices.weighted([
      [12, () => replace(tokens, at, choices.pick(peers))],
      [12, () => replace(tokens, at, tokens[search(isRelative)])],
      [8, () => replace(tokens, search(isNumber), choices.pick(ODD_NUMBERS))],
      [1, () => replace(tokens, at, choices.pick(ODD_WORDS))],
      [1, () => replace(tokens, choices.below(tokens.length), choices.pick(tokens))],
      [3, () => rearrange(choices, tokens)],
    ]);
  }
}

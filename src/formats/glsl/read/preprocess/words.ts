/**
 * The interned words behind names and keywords. Half of all tokens are words, so they are found, hashed and compared
 * four characters at a time: a `Quad` is four ASCII codes in one integer, the first in its lowest byte.
 */
import { type Type, VOID } from '../../../../ir/types.ts';
import { Char } from '../../../source/characters.ts';
import type { Definition, Signature } from '../tree.ts';
import type { Macro } from './macros.ts';
import { Tok } from './tokens.ts';

type Quad = number;

/** How many bytes after a text must be there to be read, and be zero. */
export const PADDING = 4;

/** One object for each spelling in a shader, so that what it means as a keyword, a macro or a name is a field. */
export class Word {
  /** The next in its bucket of the table. */
  next: Word | null = null;
  kind = Tok.Name;
  macro: Macro | null = null;
  /** What it names in the innermost scope that declares it. */
  definition: Definition | null = null;
  /** What a `TypeName` names. */
  type: Type = VOID;
  /** The `Is` bits of a `Qualifier`. */
  qualifier = 0;
  /** The overloads of the built-in function of this name on numbers, once it was called. */
  builtins: readonly Signature[] | null = null;
  /** As a swizzle, once it was used as one. */
  swizzle = 0;
  /** Its declaration may have been lost to an error, so a failed look-up is not worth another. */
  isDoubtful = false;

  constructor(
    readonly hash: number,
    readonly length: number,
    /** Where the scanner first met it. */
    readonly codes: DataView,
    readonly start: number,
    public text: string,
  ) {}

  /** Whether it begins with `gl_`. */
  get isBuiltinName(): boolean {
    return this.codes.getUint8(this.start + 2) === Char.Underscore && this.text.startsWith('gl_');
  }

  /** Whether it may be `GL_...`, `__...` or `VULKAN`, which spares most words a closer look. */
  get mayBePredefined(): boolean {
    const first = this.codes.getUint8(this.start);
    const second = this.codes.getUint8(this.start + 1);
    return second === (first === Char.UpperG ? Char.UpperL : first === Char.UpperV ? Char.UpperU : Char.Underscore);
  }
}

/** The top bit of each byte that is no letter, digit or underscore. A sum sets that bit where a code is large enough. */
function endsOfWord(quad: Quad): number {
  const lowered = quad | 0x20202020;
  const letters = (lowered + 0x1f1f1f1f) & ~(lowered + 0x05050505);
  const digits = (quad + 0x50505050) & ~(quad + 0x46464646);
  const underscores = ~((quad ^ 0x5f5f5f5f) + 0x7f7f7f7f);
  return ~(letters | digits | underscores) & 0x80808080;
}

/** Stays within a small integer. */
function nextHash(hash: number, quad: Quad): number {
  const mixed = Math.imul(hash ^ quad, 0x2c1b3c6d);
  return (mixed ^ (mixed >>> 17)) & 0x3fffffff;
}

/** The same as `WordTable.read` works out. */
function hashOf(text: string): number {
  const quadAt = (i: number): Quad =>
    text.charCodeAt(i) |
    (text.charCodeAt(i + 1) << 8) |
    (text.charCodeAt(i + 2) << 16) |
    (text.charCodeAt(i + 3) << 24);
  let hash = 0;
  for (let i = 0; i <= text.length; i += 4) hash = nextHash(hash, quadAt(i));
  return hash;
}

export class WordTable {
  readonly all: Word[] = [];
  private buckets = new Array<Word | undefined>(512);

  /** @param host Sees each word once, when it is first met. */
  constructor(private readonly host: { introduce(word: Word): void }) {}

  /** The word that begins at `start` in a text, of which `codes` has a byte for each character. */
  read(text: string, codes: DataView, start: number): Word {
    let hash = 0;
    let at = start;
    let quad = codes.getInt32(at, true);
    let ends = endsOfWord(quad);
    while (ends === 0) {
      hash = nextHash(hash, quad);
      at += 4;
      quad = codes.getInt32(at, true);
      ends = endsOfWord(quad);
    }
    // The bits of the characters before the first end.
    const lastBits = ((ends & -ends) >>> 7) - 1;
    const last = quad & lastBits;
    const whole = at - start;
    const length = whole + ((32 - Math.clz32(lastBits)) >> 3);
    hash = nextHash(hash, last);
    const { buckets } = this;
    for (let word = buckets[hash & (buckets.length - 1)] ?? null; word !== null; word = word.next) {
      if (word.hash !== hash || word.length !== length) continue;
      const { codes: known, start: knownStart } = word;
      let i = 0;
      while (i < whole && known.getInt32(knownStart + i, true) === codes.getInt32(start + i, true)) i += 4;
      if (i === whole && (known.getInt32(knownStart + i, true) & lastBits) === last) return word;
    }
    return this.add(new Word(hash, length, codes, start, text.slice(start, start + length)));
  }

  private add(word: Word): Word {
    if (2 * this.all.push(word) <= this.buckets.length) this.link(word);
    else {
      this.buckets = new Array(this.buckets.length * 4);
      for (const known of this.all) this.link(known);
    }
    this.host.introduce(word);
    return word;
  }

  private link(word: Word): void {
    const index = word.hash & (this.buckets.length - 1);
    word.next = this.buckets[index] ?? null;
    this.buckets[index] = word;
  }
}

/** A fixed table that is searched by the hash which a word has already. A `Map` would hash its text again. */
export class WordMap<Item> {
  /** Open addressing, with 0 for a free slot. They stand apart, so that most misses touch one cache line. */
  private readonly hashes: Int32Array;
  private readonly names: string[];
  private readonly items: Item[];

  constructor(entries: [string, Item][]) {
    const size = 1 << (33 - Math.clz32(entries.length));
    this.hashes = new Int32Array(size);
    this.names = new Array(size);
    this.items = new Array(size);
    for (const [name, item] of entries) {
      const hash = hashOf(name);
      let at = hash & (size - 1);
      while (this.hashes[at] !== 0) at = (at + 1) & (size - 1);
      this.hashes[at] = ~hash;
      this.names[at] = name;
      this.items[at] = item;
    }
  }

  /** Also gives the word the table's own string for its text, which V8 compares faster. */
  get(word: Word): Item | undefined {
    const { hashes } = this;
    for (let at = word.hash & (hashes.length - 1); hashes[at] !== 0; at = (at + 1) & (hashes.length - 1)) {
      if (hashes[at] !== ~word.hash || this.names[at] !== word.text) continue;
      word.text = this.names[at];
      return this.items[at];
    }
    return undefined;
  }
}

/** The names of ids and members. A module has hundreds, so they are all decoded at once and then cut apart. */
import type { Words } from './words.ts';

const ASCII_BITS = 0x7f7f7f7f;

const decoder = new TextDecoder();

export class Names {
  /** The words that hold names, and the instructions between them. */
  private start = 0;
  private end = 0;
  /** A character for each byte of those, which is right where the byte is ASCII. */
  private text: string | null = null;

  constructor(private readonly source: Words) {}

  /** Checks and takes in the string that ends the current instruction, and returns its offset. */
  record(index: number): number {
    const { source } = this;
    source.expectString(index);
    if (this.text === null) {
      this.start ||= source.at;
      this.end = source.at + source.count;
    }
    return source.at + index;
  }

  at(offset: number): string {
    const { words } = this.source;
    let last = offset;
    let all = words[last];
    while (words[last] >>> 24 !== 0) all |= words[++last];
    if (last >= this.end || (all & ~ASCII_BITS) !== 0) return this.source.stringAt(offset);
    this.text ??= this.decode();
    const lastBytes = (39 - Math.clz32(words[last])) >> 3;
    return this.text.slice(4 * (offset - this.start), 4 * (last - this.start) + lastBytes);
  }

  private decode(): string {
    const { source, start, end } = this;
    const ascii = new DataView(new ArrayBuffer(4 * (end - start)));
    for (let i = start; i < end; i++) ascii.setUint32(4 * (i - start), source.words[i] & ASCII_BITS, true);
    return decoder.decode(ascii);
  }
}

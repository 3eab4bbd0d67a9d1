/** Hands out identifiers: the source's own where they are legal and free, or the shortest ones when minifying. */

const FIRST_LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const LATER_LETTERS = `${FIRST_LETTERS}0123456789`;
/** Short names for module-level things start at `A`, which leaves the small letters to locals. */
const FIRST_GLOBAL = 26;
/** WebGL 1 allows 256 characters, and a suffix must still fit. */
const LONGEST = 240;
const IN_USE = -1;
export const PLAIN = /^[A-Za-z_]\w*$/;

function shortName(index: number): string {
  let name = FIRST_LETTERS[index % FIRST_LETTERS.length];
  for (let rest = Math.floor(index / FIRST_LETTERS.length); rest > 0; rest = Math.floor(rest / LATER_LETTERS.length)) {
    name += LATER_LETTERS[--rest % LATER_LETTERS.length];
  }
  return name;
}

/** Drops what compilers add to a name, as in `shade(vf3;`, and whatever an identifier cannot hold. */
function plainName(wanted: string): string {
  if (wanted.length <= LONGEST && PLAIN.test(wanted) && wanted !== '_' && !wanted.includes('__')) return wanted;
  const name = wanted
    .slice(0, LONGEST)
    .replace(/\(.*/s, '')
    .replace(/[\W_]+/g, '_')
    .replace(/^_|_$/g, '');
  return /^[A-Za-z]/.test(name) ? name : `t${name}`;
}

/** The names that are made by putting a number after one that is taken. */
interface Series {
  readonly stem: string;
  next: number;
}

export class Names {
  /** For each name that was given: `IN_USE`, or the number of the function in which it went out of scope. */
  private readonly given = new Map<string, number>();
  private functionNumber = 0;
  private readonly series = new Map<string, Series>();
  private nextGlobal = FIRST_GLOBAL;
  /** The short names of locals that went out of scope, shortest last. */
  private released: string[] = [];
  private nextLocal = 0;
  /** Whether a name that went out of scope may be given again. */
  private reuses = true;

  /** @param isReserved Keywords, and built-ins that a name would hide. A reserved prefix is fine too. */
  constructor(
    protected readonly isReserved: (name: string) => boolean,
    protected readonly minify: boolean,
  ) {}

  isFree(name: string): boolean {
    const state = this.given.get(name);
    if (state === undefined) return !this.isReserved(name);
    return state !== IN_USE && (this.reuses || state !== this.functionNumber);
  }

  /** A name that minifying leaves alone. Ask for these before the others. */
  kept(wanted: string): string {
    const isKnown = this.given.has(wanted);
    if (isKnown && this.isFree(wanted)) return this.take(wanted);
    let series = isKnown ? this.series.get(wanted) : undefined;
    if (series === undefined) {
      let base = plainName(wanted);
      if (this.isFree(base)) return this.take(base);
      if (this.isReserved(base) && this.isReserved(`${base}_0`)) base = `_${base}`;
      if (this.isFree(base)) return this.take(base);
      const runsOn = /\d$/.test(base) || this.isReserved(`${base}2`) || this.isReserved(base);
      series = this.series.get(base) ?? { stem: runsOn && !base.endsWith('_') ? `${base}_` : base, next: 2 };
      this.series.set(base, series);
    }
    for (;;) {
      const name = series.stem + series.next++;
      if (this.isFree(name)) return this.take(name);
    }
  }

  /** A name for a function, a type or a variable of the module. Ask for these before any local's. */
  global(wanted: string): string {
    if (!this.minify) return this.kept(wanted);
    while (!this.isFree(shortName(this.nextGlobal))) this.nextGlobal++;
    return this.take(shortName(this.nextGlobal));
  }

  /** A name that hides nothing, until it is released. */
  local(wanted: string): string {
    if (!this.minify) return this.kept(wanted);
    const reused = this.reuses ? this.released.pop() : undefined;
    if (reused !== undefined) return this.take(reused);
    while (!this.isFree(shortName(this.nextLocal))) this.nextLocal++;
    return this.take(shortName(this.nextLocal));
  }

  /** A name that no local of the function has had. It is never released. */
  unused(wanted: string, isKept = false): string {
    this.reuses = false;
    const name = isKept ? this.kept(wanted) : this.local(wanted);
    this.reuses = true;
    return name;
  }

  release(name: string): void {
    this.given.set(name, this.functionNumber);
    if (!this.minify) return;
    if (name.length === 1) this.released.push(name);
    else this.released.unshift(name);
  }

  /** Starts the numbering afresh, once all the locals of a function are released. */
  leaveFunction(): void {
    this.series.clear();
    this.functionNumber++;
    this.released = [];
    this.nextLocal = 0;
  }

  protected isTaken(name: string): boolean {
    return this.given.get(name) === IN_USE;
  }

  protected take(name: string): string {
    this.given.set(name, IN_USE);
    return name;
  }
}

/** Hands out identifiers: the source's own where they are legal and free, or the shortest ones when minifying. */

const FIRST_LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const LATER_LETTERS = `${FIRST_LETTERS}0123456789`;
/** Short names for module-level things start at `A`, which leaves the small letters to locals. */
const FIRST_GLOBAL = 26;
/** WebGL 1 allows 256 characters, and a suffix must still fit. */
const LONGEST = 240;
const PLAIN = /^(?!.*__)[A-Za-z_]\w*$/;

function shortName(index: number): string {
  let name = FIRST_LETTERS[index % FIRST_LETTERS.length];
  for (let rest = Math.floor(index / FIRST_LETTERS.length); rest > 0; rest = Math.floor(rest / LATER_LETTERS.length)) {
    name += LATER_LETTERS[--rest % LATER_LETTERS.length];
  }
  return name;
}

/** Drops what compilers add to a name, as in `shade(vf3;`, and whatever an identifier cannot hold. */
function plainName(wanted: string): string {
  if (wanted.length <= LONGEST && PLAIN.test(wanted) && wanted !== '_') return wanted;
  const name = wanted
    .slice(0, LONGEST)
    .replace(/\(.*/s, '')
    .replace(/[\W_]+/g, '_')
    .replace(/^_|_$/g, '');
  return /^[A-Za-z]/.test(name) ? name : `t${name}`;
}

export class Names {
  private readonly taken = new Set<string>();
  /** The next number to try after each name. */
  private readonly suffixes = new Map<string, number>();
  private nextGlobal = FIRST_GLOBAL;
  /** The short names of locals that went out of scope, shortest last. */
  private released: string[] = [];
  private nextLocal = 0;
  /** The names that were released and are not taken again. */
  private readonly used = new Set<string>();

  /**
   * @param isReserved Keywords, and built-ins that a name would hide. A reserved prefix is fine too.
   * @param isIllegal Those of them that not even a name of the interface may be.
   */
  constructor(
    private readonly isReserved: (name: string) => boolean,
    private readonly minify: boolean,
    private readonly isIllegal = isReserved,
  ) {}

  isFree(name: string): boolean {
    return !this.taken.has(name) && !this.isReserved(name);
  }

  /** A name that the application looks up, which changes only if it must. Ask for these first. */
  exact(wanted: string): string {
    const isLegal = /^[A-Za-z_]\w*$/.test(wanted) && !this.isIllegal(wanted);
    return isLegal && !this.taken.has(wanted) ? this.take(wanted) : this.kept(wanted);
  }

  /** A name that minifying leaves alone. Ask for these before the others. */
  kept(wanted: string): string {
    let base = plainName(wanted);
    if (this.isFree(base)) return this.take(base);
    if (this.isReserved(base) && this.isReserved(`${base}_0`)) base = `_${base}`;
    if (this.isFree(base)) return this.take(base);
    const runsOn = /\d$/.test(base) || this.isReserved(`${base}2`) || this.isReserved(base);
    const stem = runsOn && !base.endsWith('_') ? `${base}_` : base;
    let suffix = this.suffixes.get(stem) ?? 2;
    while (!this.isFree(stem + suffix)) suffix++;
    this.suffixes.set(stem, suffix + 1);
    return this.take(stem + suffix);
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
    const reused = this.released.pop();
    if (reused !== undefined) return this.take(reused);
    while (!this.isFree(shortName(this.nextLocal))) this.nextLocal++;
    return this.take(shortName(this.nextLocal));
  }

  /** A name that no local of the function has had. It is never released. */
  unused(wanted: string): string {
    for (const name of this.used) this.taken.add(name);
    const { released } = this;
    this.released = [];
    const name = this.local(wanted);
    this.released = released;
    for (const other of this.used) this.taken.delete(other);
    return name;
  }

  release(name: string): void {
    this.taken.delete(name);
    this.used.add(name);
    if (!this.minify) return;
    if (name.length === 1) this.released.push(name);
    else this.released.unshift(name);
  }

  /** Starts the numbering afresh, once all the locals of a function are released. */
  leaveFunction(): void {
    this.suffixes.clear();
    this.used.clear();
    this.released = [];
    this.nextLocal = 0;
  }

  /** The names of a struct's members, which have a scope of their own and hide nothing. */
  members(wanted: readonly string[], areKept: boolean): string[] {
    const scope = new Names(areKept ? this.isIllegal : this.isReserved, this.minify);
    const name = (own: string): string => (areKept ? scope.kept(own) : scope.local(own));
    return wanted.map((own, index) => name(own || `member${index}`));
  }

  private take(name: string): string {
    this.taken.add(name);
    this.used.delete(name);
    return name;
  }
}

/**
 * Seeded choices that can be shrunk. Each part of a program draws from a stream of its own, so leaving one part out
 * changes none of the others: a program is its seed and the set of parts that are left out.
 */
export class Choices {
  /** The parts that were built, outer ones first. */
  readonly parts: number[] = [];
  private state: number;

  constructor(
    seed: number,
    private readonly omitted: ReadonlySet<number> = new Set(),
  ) {
    this.state = seed;
    this.state = this.word();
  }

  word(): number {
    this.state = (this.state + 0x9e3779b9) >>> 0;
    let hash = Math.imul(this.state ^ (this.state >>> 16), 0x7feb352d);
    hash = Math.imul(hash ^ (hash >>> 15), 0x846ca68b);
    return (hash ^ (hash >>> 16)) >>> 0;
  }

  below(count: number): number {
    return Math.floor((this.word() / 2 ** 32) * count);
  }

  /** Both ends included. */
  between(low: number, high: number): number {
    return low + this.below(high - low + 1);
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)];
  }

  several<Item>(low: number, high: number, make: (index: number) => Item): Item[] {
    return Array.from({ length: this.between(low, high) }, (_, index) => make(index));
  }

  /** Runs one of the actions, each as often as its weight says. */
  weighted<Result>(actions: readonly [weight: number, action: () => Result][]): Result {
    let rest = this.below(actions.reduce((total, [weight]) => total + weight, 0));
    for (const [weight, action] of actions) {
      rest -= weight;
      if (rest < 0) return action();
    }
    throw new Error('no action has any weight');
  }

  /** Gives `build` a stream of its own, which is the same wherever the result is called. */
  fork<Result>(build: () => Result): () => Result {
    const stream = this.word();
    return () => this.within(stream, build);
  }

  /** Something that shrinking may leave out, or replace by what `simpler` builds. */
  part<Result>(build: () => Result, simpler?: () => Result): Result {
    const stream = this.word();
    if (this.omitted.has(stream)) return this.within(stream, () => simpler?.() as Result);
    this.parts.push(stream);
    return this.within(stream, build);
  }

  private within<Result>(stream: number, build: () => Result): Result {
    const outer = this.state;
    this.state = stream;
    const result = build();
    this.state = outer;
    return result;
  }
}

/** Leaves parts out for as long as the fault stays, and returns those that can go. */
export function shrink(seed: number, fails: (choices: Choices) => boolean): Set<number> {
  const omitted = new Set<number>();
  const partsIfFailing = (): number[] | null => {
    const choices = new Choices(seed, omitted);
    return fails(choices) ? choices.parts : null;
  };
  let parts = partsIfFailing() ?? [];
  for (let before = -1; before !== omitted.size; ) {
    before = omitted.size;
    for (let i = 0; i < parts.length; ) {
      const part = parts[i];
      omitted.add(part);
      const remaining = partsIfFailing();
      if (remaining !== null) parts = remaining;
      else {
        omitted.delete(part);
        i++;
      }
    }
  }
  return omitted;
}

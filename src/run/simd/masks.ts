/** Which lanes are running. Lanes that take a jump while others do not are switched off until its target. */
import { type Node, Rate, Variable } from './graph.ts';
import type { Vectors } from './vectors.ts';

export class Masks {
  /** The lanes that have not left the function, and those still in this iteration of each loop that some may leave. */
  private readonly levels: Variable[] = [];
  /** The running lanes, if an if has made them fewer than those of the innermost level. */
  private restriction: Node | null;

  constructor(
    private readonly v: Vectors,
    running: Node,
  ) {
    this.restriction = running;
  }

  get current(): Node {
    return this.restriction ?? this.v.read(this.levels.at(-1)!);
  }

  /** Builds code that only `lanes` run, which are running now. */
  restricted(lanes: Node, build: () => void): void {
    this.preserving(() => {
      this.restriction = lanes;
      build();
    });
  }

  /** Builds code that may not run at all, so that no mask which it computes outlasts it. */
  preserving(build: () => void): void {
    const { restriction } = this;
    build();
    this.restriction = restriction;
  }

  /** Builds code that lanes may leave early. `build` gets the variable of those that have not. */
  leavable(build: (remaining: Variable) => void): void {
    const { restriction } = this;
    const level = new Variable(Rate.Varying, false);
    this.v.write(level, this.current);
    this.levels.push(level);
    this.restriction = null;
    build(level);
    this.levels.pop();
    this.restriction = restriction;
  }

  /** The running lanes leave the innermost level, or all of them. */
  leave(how: 'iteration' | 'function'): void {
    const { v, current } = this;
    for (const level of this.levels.slice(how === 'function' ? 0 : -1))
      v.write(level, v.andNot(v.read(level), current));
  }

  /** To be called after code that some lanes may have left. */
  update(): void {
    if (this.restriction !== null) this.restriction = this.v.and(this.restriction, this.v.read(this.levels.at(-1)!));
  }
}

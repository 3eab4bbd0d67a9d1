/**
 * Builds `if … else if … else`. Each arm nests one deeper in the IR, and both SPIR-V and the call stack limit that, so
 * a very long chain goes on in a new if, under a flag that says that no arm has run yet.
 */
import type { Builder } from '../../ir/builder.ts';
import type { If } from '../../ir/control-flow.ts';
import { beforeConstruct } from '../../ir/cursor.ts';
import type { Value } from '../../ir/instr.ts';
import type { Variable } from '../../ir/module.ts';
import { BOOL } from '../../ir/types.ts';

const DEEPEST_ARM = 128;

export class IfChain {
  /** The if that holds the part being built, and how many arms that part has. */
  private outermost: If | null = null;
  private arms = 0;
  private depth = 0;
  private undecided: Variable | null = null;

  constructor(private readonly b: Builder) {}

  /** Moves into the body of the next arm. Follow that with `endArm`. */
  beginArm(condition: Value): If {
    const node = this.b.pushIf(condition);
    this.outermost ??= node;
    if (++this.arms === 2 && this.undecided === null) {
      for (let { parent } = node.list; parent !== null; parent = parent.list.parent) this.depth++;
    }
    return node;
  }

  /** Moves to where no arm has run: the place of the next condition, or of the final else. */
  endArm(node: If): void {
    this.b.enter(node.elseList);
    if (this.arms > 4 && this.depth + this.arms > DEEPEST_ARM) this.startPart();
  }

  end(): void {
    this.b.leave(this.outermost!);
  }

  private startPart(): void {
    const { b } = this;
    const isFirst = this.undecided === null;
    this.undecided ??= b.fn.addLocal('undecided', BOOL);
    b.store(this.undecided, b.bool(true));
    if (isFirst) b.at(beforeConstruct(this.outermost!)).store(this.undecided, b.bool(false));
    this.outermost = b.leave(this.outermost!).pushIf(b.load(this.undecided));
    b.store(this.undecided, b.bool(false));
    this.arms = 0;
  }
}

/** The control-flow graph and its dominator tree. They live beside the IR because the validator needs them. */

import { type Block, edgeTarget, fallEdge } from './control-flow.ts';
import { appended, newList } from './list.ts';
import type { Analysis, Func } from './module.ts';

/** The blocks in program order, the end block last. It also sets each block's `index`. */
export const blockOrder: Analysis<Block[]> = {
  reads: 'controlFlow',
  compute(fn: Func): Block[] {
    const blocks: Block[] = newList();
    for (let block: Block | null = fn.start; block !== null; block = block.following) {
      block.index = blocks.push(block) - 1;
    }
    fn.end.index = blocks.push(fn.end) - 1;
    return blocks;
  },
};

/** By block index, in program order. Edges from unreachable blocks count. */
export const predecessors: Analysis<Block[][]> = {
  reads: 'controlFlow',
  compute(fn: Func): Block[][] {
    const blocks = fn.analyse(blockOrder);
    const all = new Array<Block[]>(blocks.length);
    const add = ({ index }: Block, from: Block): void => {
      all[index] = appended(all[index], from);
    };
    for (let i = 0; i < blocks.length - 1; i++) {
      const block = blocks[i];
      const edge = block.jump ?? fallEdge(block);
      if (edge !== null) add(edgeTarget(edge), block);
      else for (const list of block.next!.lists) add(list.first, block);
    }
    for (let i = 0; i < blocks.length; i++) all[i] ??= newList();
    return all;
  },
};

const NO_BLOCKS: readonly Block[] = [];

export class Dominance {
  /** By block index: the immediate dominator; null for the first block and for unreachable ones. */
  readonly parents: (Block | null)[];
  /** A block dominates those whose number lies in its `preorder` and the `size` - 1 after it. 0 is unreachable. */
  private readonly preorder: number[];
  private readonly size: number[];
  private frontiers: (Block[] | undefined)[] | null = null;

  constructor(
    private readonly blocks: Block[],
    private readonly predecessors: Block[][],
  ) {
    this.parents = new Array(blocks.length);
    this.preorder = new Array(blocks.length);
    this.size = new Array(blocks.length);
    const { parents, preorder, size } = this;
    // Program order puts every forward edge's source first, and back edges change no dominator: one pass will do.
    for (const block of blocks) {
      let parent: Block | null = null;
      let previous: Block | null = null;
      for (const from of predecessors[block.index]) {
        if (from.index >= block.index || size[from.index] === 0) continue;
        // The highest of what neighbours have in common. Comparing each with that would climb the same way each time.
        const shared: Block = previous === null ? from : this.common(previous, from);
        if (parent === null || shared.index < parent.index) parent = shared;
        previous = from;
      }
      parents[block.index] = parent;
      size[block.index] = parent !== null || block.index === 0 ? 1 : 0;
      preorder[block.index] = block.index === 0 ? 1 : 0;
    }
    for (let i = blocks.length - 1; i > 0; i--) if (size[i] > 0) size[parents[i]!.index] += size[i];
    const used = blocks.map(() => 1);
    for (let i = 1; i < blocks.length; i++) {
      if (size[i] === 0) continue;
      const { index } = parents[i]!;
      preorder[i] = preorder[index] + used[index];
      used[index] += size[i];
    }
  }

  isReachable(block: Block): boolean {
    return this.size[block.index] > 0;
  }

  /** A block dominates itself, and every block dominates the unreachable ones. */
  dominates(a: Block, b: Block): boolean {
    const distance = this.preorder[b.index] - this.preorder[a.index];
    return this.size[b.index] === 0 || (distance >= 0 && distance < this.size[a.index]);
  }

  /** The nearest block that dominates both of two reachable ones. */
  common(a: Block, b: Block): Block {
    while (a !== b) {
      if (a.index > b.index) a = this.parents[a.index]!;
      else b = this.parents[b.index]!;
    }
    return a;
  }

  /** The reachable blocks, each followed at once by all that it dominates. */
  treeOrder(): Block[] {
    const order = new Array<Block>(this.size[0]);
    for (const block of this.blocks) if (this.isReachable(block)) order[this.preorder[block.index] - 1] = block;
    return order;
  }

  /** The joins where `block`'s dominance ends. */
  frontier(block: Block): readonly Block[] {
    this.frontiers ??= this.findFrontiers();
    return this.frontiers[block.index] ?? NO_BLOCKS;
  }

  private findFrontiers(): (Block[] | undefined)[] {
    const frontiers = new Array<Block[] | undefined>(this.blocks.length);
    for (const join of this.blocks) {
      for (let from of this.predecessors[join.index]) {
        if (!this.isReachable(from)) continue;
        while (from !== this.parents[join.index] && frontiers[from.index]?.at(-1) !== join) {
          frontiers[from.index] = appended(frontiers[from.index], join);
          from = this.parents[from.index]!;
        }
      }
    }
    return frontiers;
  }
}

export const dominance: Analysis<Dominance> = {
  reads: 'controlFlow',
  compute: (fn: Func): Dominance => new Dominance(fn.analyse(blockOrder), fn.analyse(predecessors)),
};

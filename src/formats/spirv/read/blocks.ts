/** The basic blocks of one function, found before any of it is read. */

import type { Deref } from '../../../ir/instr.ts';
import { appended } from '../../../ir/list.ts';
import { isAggregate, isValueType } from '../../../ir/types.ts';
import { Spv } from '../grammar.generated.ts';
import type { Reader } from './reader.ts';
import { opcodeSet } from './words.ts';

export class BasicBlock {
  /** The offsets of its merge instruction (0 if it has none) and of its terminator. */
  mergeAt = 0;
  endAt = 0;
  /** For each phi that it feeds: the variable that carries the value, and the phi's offset and operand. */
  feeds: { variable: Deref; at: number; index: number }[] | null = null;
  /** Whether a branch to it has been read. */
  isReached = false;
  isRead = false;

  constructor(
    readonly id: number,
    /** The offset of its first instruction after the label. */
    readonly start: number,
  ) {}
}

const TERMINATORS = [
  Spv.Branch,
  Spv.BranchConditional,
  Spv.Switch,
  Spv.Kill,
  Spv.Return,
  Spv.ReturnValue,
  Spv.Unreachable,
  Spv.TerminateInvocation,
];
const STRUCTURE = opcodeSet(...TERMINATORS, Spv.LoopMerge, Spv.SelectionMerge, Spv.Phi, Spv.Label, Spv.FunctionEnd);

/**
 * Phis become variables, stored at the end of each predecessor, so that control flow can change shape on the way
 * in. The optimiser turns them back.
 */
export class Blocks {
  readonly first: BasicBlock;
  /** By the offset of the phi. */
  phiVariables: Map<number, Deref> | null = null;

  /** The reader is at the function's first label. */
  constructor(private readonly r: Reader) {
    this.first = this.scanBlock();
    while (r.opcode !== Spv.FunctionEnd) {
      if (r.opcode === Spv.Label) this.scanBlock();
      else if (r.opcode === Spv.Line || r.opcode === Spv.NoLine) r.seek(r.at + r.count);
      else throw r.fault('it stands outside any block');
    }
    this.phiVariables?.forEach((variable, at) => {
      r.seek(at);
      for (let index = 3; index < r.count; index += 2) {
        const block = this.at(index + 1);
        block.feeds = appended(block.feeds, { variable, at, index });
      }
    });
  }

  /** The block that an operand of the current instruction names. */
  at(index: number): BasicBlock {
    const block = this.r.peek(this.r.word(index));
    if (!(block instanceof BasicBlock)) throw this.r.misuse(index, 'a label of this function');
    return block;
  }

  private scanBlock(): BasicBlock {
    const { r } = this;
    const block = new BasicBlock(r.id(1), r.at + r.count);
    r.define(1, block);
    while (block.endAt === 0) {
      r.skipTo(STRUCTURE);
      if (r.opcode === Spv.LoopMerge || r.opcode === Spv.SelectionMerge) block.mergeAt = r.at;
      else if (r.opcode === Spv.Phi) this.addPhi();
      else if (r.opcode !== Spv.Label && r.opcode !== Spv.FunctionEnd) block.endAt = r.at;
      else throw r.fault('the block before it has no terminator');
    }
    r.seek(r.at + r.count);
    return block;
  }

  private addPhi(): void {
    const { r } = this;
    const type = r.type(1);
    if (!isValueType(type) && !isAggregate(type)) throw r.fault('a phi of images or samplers is not supported');
    const id = r.id(2);
    this.phiVariables ??= new Map();
    this.phiVariables.set(r.at, r.b.fn.addLocal(r.annotations.name(id), type, r.annotations.qualifiers(id)).deref);
  }
}

/** What the translation of control flow must know of a piece of code before it enters it. */
import { type Block, type CfList, type Construct, edgeTarget, type If } from '../../ir/control-flow.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';

/** The jumps that leave a piece of code. A whole one is taken by all running lanes, and a partial one by any. */
export const enum Exit {
  None = 0,
  WholeBreak = 1,
  WholeContinue = 2,
  PartialBreak = 4,
  PartialContinue = 8,
  /** Ends invocations. */
  Stop = 16,
  Whole = WholeBreak | WholeContinue,
  Partial = PartialBreak | PartialContinue | Stop,
  Continue = WholeContinue | PartialContinue,
}

export interface Summary {
  /** Roughly, operations for each vector. */
  readonly cost: number;
  readonly exits: Exit;
}

const LOOP_COST = 1000;
const TEXTURE_COST = 60;
const ACCESS_COST = 8;
const MASKED_WRITE_COST = 9;
const SELECT_COST = 3;
const FREE: readonly Opcode[] = [Op.mov, Op.vec, Op.phi];

const COSTS = new Map<Opcode, number>([
  ...[Op.fdiv, Op.frcp, Op.fsqrt, Op.frsq, Op.f2i, Op.f2u].map((op) => [op, 6] as const),
  ...[Op.fsin, Op.fcos, Op.fexp, Op.fexp2, Op.flog, Op.flog2, Op.idiv, Op.udiv, Op.umod].map((op) => [op, 20] as const),
  [Op.fpow, 40],
]);

/** The lanes that leave an iteration early write the phis at their target under a mask. */
function costOfJump(jump: Instr): number {
  if (jump.op !== Op.jump_break && jump.op !== Op.jump_continue) return 0;
  const written = edgeTarget(jump)
    .phis()
    .filter((phi) => phi.divergent && !phi.labelled(jump)!.floats);
  return written.reduce((cost, { type }) => cost + type.components * MASKED_WRITE_COST, 0);
}

/** Of the phis after an if that the header of the loop around it takes. */
export function costOfCarriedMerges({ next, list: { parent } }: If): number {
  if (parent?.kind !== 'loop' || next.next !== null) return 0;
  const isCarried = (phi: Instr): boolean =>
    phi.uses().some(({ user }) => user.op === Op.phi && user.block === parent.header);
  return next.phis().reduce((cost, phi) => cost + (isCarried(phi) ? phi.type.components * SELECT_COST : 0), 0);
}

function costOfInstr(instr: Instr): number {
  const { op, type, divergent } = instr;
  if (op.kind === 'texture') return TEXTURE_COST;
  if (!divergent || FREE.includes(op) || op.kind === 'deref') return 0;
  if (op.kind === 'jump') return costOfJump(instr);
  return op.kind === 'alu' ? type.components * (COSTS.get(op) ?? 1) : ACCESS_COST;
}

function exitOf({ jump, list }: Block): Exit {
  if (jump === null || list.parent === null) return Exit.None;
  if (jump.op === Op.jump_break) return jump.divergent ? Exit.PartialBreak : Exit.WholeBreak;
  if (jump.op === Op.jump_continue) return jump.divergent ? Exit.PartialContinue : Exit.WholeContinue;
  return Exit.Stop;
}

export class Summaries {
  private readonly known = new Map<CfList, Summary>();

  of(list: CfList): Summary {
    let summary = this.known.get(list);
    if (summary !== undefined) return summary;
    let [cost, exits] = [0, Exit.None];
    for (let block = list.first; ; block = block.next.next) {
      cost += this.costOf(block);
      exits |= exitOf(block);
      if (block.next === null) break;
      const inner = this.ofConstruct(block.next);
      cost += inner.cost;
      exits |= inner.exits;
    }
    summary = { cost, exits };
    this.known.set(list, summary);
    return summary;
  }

  ofConstruct({ kind, lists }: Construct): Summary {
    let [cost, exits] = [0, Exit.None];
    for (const list of lists) {
      cost += this.of(list).cost;
      exits |= this.of(list).exits;
    }
    return kind === 'loop' ? { cost: cost + LOOP_COST, exits: exits & Exit.Stop } : { cost, exits };
  }

  costOf(block: Block): number {
    let cost = 0;
    for (let instr = block.first; instr !== null; instr = instr.next) cost += costOfInstr(instr);
    return cost;
  }
}

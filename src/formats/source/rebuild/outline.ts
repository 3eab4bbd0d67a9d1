/** A function laid out as a line of positions, with the pairs of braces that they lie between. */
import { PhiSources } from '../../../analysis/phi-sources.ts';
import type { Block, CfList, Construct, Edge, Loop } from '../../../ir/control-flow.ts';
import { Flag, type Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import type { Type } from '../../../ir/types.ts';
import { jumpsEarly } from '../../../passes/opt/nest-jumps.ts';
import type { Features } from './dialect.ts';
import { Effect } from './effects.ts';
import type { Statement } from './statements.ts';
import type { Expr } from './syntax.ts';

/** What one pair of braces holds. A list that needs no braces of its own shares the scope around it. */
export class Scope {
  end = 0;
  readonly statements: Statement[] = [];
  readonly locals: Local[] = [];

  /** @param owner Null for the body of the function. */
  constructor(readonly owner: Construct | null) {}
}

/** Past every position. Unlike `Infinity`, it needs no box on the heap. */
export const NEVER = 0x3fff_ffff;

/** A place where a statement can stand. It reads at its position, which is even, and writes just after. */
export class Site {
  /** Variables that are declared here, with no value. */
  declares: Local[] | null = null;

  constructor(
    public position: number,
    readonly block: Block,
  ) {}
}

export const enum Role {
  Dead,
  /** Stands alone: a store, a jump, a test, or a call whose result is not used. */
  Statement,
  /** Is assigned to a variable. */
  Named,
  /** Is written out inside each of its uses. */
  Nested,
}

/** What is known and decided about one instruction. */
export class Node extends Site {
  role = Role.Dead;
  effect = Effect.None;
  /** How many operations its text holds. */
  size = 1;
  wantsName = false;
  /** How many times it is mentioned. */
  mentions = 0;
  /** The position up to which the memory that it reads must stay as it is, if it is nested. */
  deadline = 0;
  /** Where the statement that mentions it stands; the first one, if there are several. */
  root: Site | null = null;
  /** The effects that it may not have if it is nested, because its text would not always be evaluated. */
  forbidden = Effect.None;
  /** For memory: the position of the next write to it, while planning. */
  nextWrite = NEVER;
  local: Local | null = null;
}

export function nodeOf(instr: Instr): Node {
  return instr.note as Node;
}

/** A variable of the output: one value, the values that a phi joins, a parameter, or a variable of the IR. */
export class Local {
  name = '';
  /** How the text mentions it. Null until it is declared. */
  expr: Expr | null = null;
  /** What it holds. For a variable of the IR, that variable's deref. */
  readonly values: Instr[];
  /** Whether it is assigned after its declaration. */
  isMutable = false;
  /** Whether medium precision will do for all its values. */
  isRelaxed: boolean;
  /** Where it is live: sorted pairs of first and last position. Null until it may share a variable. */
  ranges: number[] | null = null;
  /** The position of its declaration. */
  declaredAt = 0;
  /** While ordering the copies of an edge: how many of the others still read it. */
  readers = 0;

  constructor(
    value: Instr,
    public wantedName: string,
    readonly type: Type,
  ) {
    this.values = [value];
    this.isRelaxed = value.has(Flag.Relaxed) && type.bits === 32;
  }
}

/** What is known about one block. */
export class Stretch {
  /** Where its phis are defined. */
  start = 0;
  /** After its instructions: the copies for the phis that it leads to, and then its jump. */
  readonly end: Site;
  /** The edge that it leaves by, if that leads to phis, and the first of them. */
  edge: Edge | null = null;
  firstPhi: Instr | null = null;
  /** By their phis, copies that belong to an edge inside the next construct, but are made here, before it. */
  hoisted: Map<Instr, Edge> | null = null;

  constructor(
    block: Block,
    readonly scope: Scope,
    readonly loop: Loop | null,
  ) {
    this.end = new Site(0, block);
  }
}

export class Outline {
  /** By block index. */
  readonly stretches: Stretch[] = [];
  /** The loops that a `continue` goes round. */
  readonly continued = new Set<Loop>();
  readonly phiSources = new PhiSources();

  of(block: Block): Stretch {
    return this.stretches[block.index];
  }

  startOf(construct: Construct): number {
    return this.of(construct.lists[0].first).start;
  }

  endOf(construct: Construct): number {
    return this.of(construct.next).start - 1;
  }

  /** The scope that a list shares, if it needs no braces: the `else` after a jump, or a plain end of a loop. */
  sharedScope({ parent, index }: CfList, features: Features): Scope | null {
    if (parent === null || index !== 1 || parent.kind === 'switch') return null;
    if (parent.kind === 'loop') return this.continued.has(parent) ? null : this.of(parent.header).scope;
    const { thenList } = parent;
    const needsElse = thenList.last.jump === null || (features.provesUniformity && jumpsEarly(thenList));
    return needsElse ? null : this.of(parent.prev).scope;
  }

  /** Calls `visit` with each statement that mentions a value. */
  forEachMention(value: Instr, visit: (site: Site) => void): void {
    for (let use = value.firstUse; use !== null; use = use.next) {
      const user = nodeOf(use.user);
      if (user.role === Role.Dead) continue;
      if (use.user.op === Op.phi) visit(this.of(use.block).end);
      else if (user.role !== Role.Nested) visit(user);
      else if (user.mentions === 1) visit(user.root!);
      else this.forEachMention(use.user, visit);
    }
  }
}

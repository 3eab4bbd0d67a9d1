/**
 * Value numbering: an instruction that repeats an earlier one is replaced by it.
 *
 *     %1 = fadd %a, %b
 *     %2 = fadd %b, %a     →     %1
 */
import { Flag, type Instr } from '../../ir/instr.ts';
import { Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { sameType } from '../../ir/types.ts';

function hashOf(instr: Instr): number {
  // A sum, so that the order of commutative sources does not matter. The opcode's index would differ between builds.
  let hash = instr.imm * 1021;
  // Lowered inputs and uniforms differ in nothing else.
  if (instr.data !== null) hash += instr.attrs.base ?? 0;
  for (let i = 0; i < instr.arity; i++) {
    const { def, swizzle } = instr.use(i);
    const term = Math.imul(def.id + 1, 0x9e3779b1) ^ Math.imul(swizzle, 0x85ebca6b);
    hash = (hash + Math.imul(term, i < 2 ? 1 : 2 * i + 1)) | 0;
  }
  return Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 2;
}

function sameSource(a: Instr, i: number, b: Instr, j: number): boolean {
  const x = a.use(i);
  const y = b.use(j);
  return x.def === y.def && x.swizzle === y.swizzle && x.label === y.label;
}

function isRepeat(a: Instr, b: Instr): boolean {
  if (a.op !== b.op || a.arity !== b.arity || a.imm !== b.imm || a.type.shape !== b.type.shape) return false;
  const isCrossed = a.op.has(Trait.Commutative) && sameSource(a, 0, b, 1) && sameSource(a, 1, b, 0);
  for (let i = isCrossed ? 2 : 0; i < a.arity; i++) if (!sameSource(a, i, b, i)) return false;
  if ((a.op === Op.deref_cast || a.type.kind === 'pointer') && !sameType(a.type, b.type)) return false;
  return sameAttributes(a, b);
}

export function sameAttributes(a: Instr, b: Instr): boolean {
  return a.data === b.data || JSON.stringify(a.attrs) === JSON.stringify(b.attrs);
}

/** Makes `kept` fit to stand for `dropped` too. */
export function mergeFlags(kept: Instr, dropped: Instr): void {
  const either = (kept.flags | dropped.flags) & (Flag.Exact | Flag.NonUniform | Flag.NanAware);
  kept.flags = (kept.flags & (dropped.flags | ~Flag.Relaxed)) | either;
}

/**
 * The instructions that a walk has passed. One is available while the walk is still in its list and has not moved
 * it, which the walk shows by keeping `mark` on both. That needs no dominator tree, so control flow may change.
 *
 * Two alike have the same youngest source, and most values have one user. So the first instruction is kept in the
 * `note` of that source, which is at hand, and only the others are hashed.
 */
export class ValueTable {
  private slots: (Instr | undefined)[];
  private count = 0;

  /** @param expected About how many instructions will be entered. */
  constructor(
    private readonly mark: number,
    expected: number,
  ) {
    this.slots = new Array(1 << (33 - Math.clz32(expected | 8)));
  }

  /** An available instruction that `instr` repeats. If there is none, `instr` is entered. */
  find(instr: Instr): Instr | null {
    const keeper = this.youngestSource(instr);
    if (keeper === null) return this.findHashed(instr);
    const known = keeper.note as Instr | null;
    if (known !== null && known !== instr && this.isAvailable(known)) {
      return isRepeat(known, instr) ? known : this.findHashed(instr);
    }
    keeper.note = instr;
    return null;
  }

  /** Of those that the walk has passed. A boolean's `note` is the walk's own. */
  private youngestSource(instr: Instr): Instr | null {
    let youngest: Instr | null = null;
    for (let i = 0; i < instr.arity; i++) {
      const def = instr.src(i);
      if (def.mark === this.mark && def.type.bits !== 1 && (youngest === null || def.id > youngest.id)) youngest = def;
    }
    return youngest;
  }

  private findHashed(instr: Instr): Instr | null {
    const { slots } = this;
    const mask = slots.length - 1;
    let vacant = -1;
    let at = hashOf(instr) & mask;
    for (let known = slots[at]; known !== undefined; at = (at + 1) & mask, known = slots[at]) {
      if (known === instr || !this.isAvailable(known)) vacant = at;
      else if (isRepeat(known, instr)) return known;
    }
    slots[vacant < 0 ? at : vacant] = instr;
    if (vacant < 0 && ++this.count * 2 > mask) this.grow();
    return null;
  }

  private isAvailable({ mark, block }: Instr): boolean {
    return mark === this.mark && block !== null && block.list.mark === mark;
  }

  private grow(): void {
    const old = this.slots;
    const slots = new Array<Instr | undefined>(old.length * 4);
    const mask = slots.length - 1;
    for (const instr of old) {
      if (instr === undefined || instr.block === null) continue;
      let at = hashOf(instr) & mask;
      while (slots[at] !== undefined) at = (at + 1) & mask;
      slots[at] = instr;
    }
    this.slots = slots;
  }
}

import type { Spv } from '../grammar.generated.ts';

class Declaration {
  /** 0 until it is written. */
  id = 0;

  constructor(
    readonly opcode: Spv,
    readonly type: number,
    readonly operands: readonly number[],
    readonly next: Declaration | null,
  ) {}
}

/** The declarations that may stand only once, by their words. */
export class Interned {
  private readonly byHash = new Map<number, Declaration>();

  at(opcode: Spv, type: number, operands: readonly number[]): { id: number } {
    let hash = opcode + 1024 * type;
    for (const operand of operands) hash = (Math.imul(hash, 0x01000193) ^ operand) & 0x3fffffff;
    const first = this.byHash.get(hash) ?? null;
    for (let known = first; known !== null; known = known.next) {
      const isAlike = known.opcode === opcode && known.type === type && known.operands.length === operands.length;
      if (isAlike && known.operands.every((operand, i) => operand === operands[i])) return known;
    }
    const fresh = new Declaration(opcode, type, operands, first);
    this.byHash.set(hash, fresh);
    return fresh;
  }
}

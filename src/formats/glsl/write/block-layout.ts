/** Finds the layout qualifiers, and the padding, that put each member of a block where the IR has it. */
import { alignUp, Layout, type LayoutRule } from '../../../ir/layout.ts';
import { type Member, type StructType, type Type, withoutArrays } from '../../../ir/types.ts';

/** For each struct that needs it: the bytes to fill before a member, or after the last one, by index. */
export type Padding = Map<StructType, Map<number, { from: number; to: number }>>;

export interface BlockLayout {
  rule: LayoutRule;
  padding: Padding;
}

const MISFIT = Number.NaN;

/** Whether the matrices of a member, at any depth, are stored by rows. */
export function hasRowMajor({ type, rowMajor }: Member): boolean {
  const inner = withoutArrays(type);
  return inner.kind === 'struct' ? inner.members.some(hasRowMajor) : rowMajor && inner.columns > 1;
}

class Fitter {
  readonly padding: Padding = new Map();
  private readonly layout: Layout;

  constructor(rule: LayoutRule) {
    this.layout = new Layout(rule);
  }

  /** Where the last member ends, or `MISFIT`. `rowMajor` is null for a block, whose members each choose. */
  endOf(struct: StructType, rowMajor: boolean | null): number {
    let end = 0;
    for (const [index, member] of struct.members.entries()) {
      const byRows = rowMajor ?? hasRowMajor(member);
      const alignment = this.layout.alignmentOf(member.type, byRows);
      const offset = member.offset < 0 ? alignUp(end, alignment) : member.offset;
      if (!(offset >= end) || offset % alignment !== 0) return MISFIT;
      if (offset !== alignUp(end, alignment) && !this.pad(struct, index, end, offset)) return MISFIT;
      end = offset + this.sizeOf(member.type, member, byRows);
    }
    return end;
  }

  private sizeOf(type: Type, member: Member, rowMajor: boolean): number {
    const { layout } = this;
    if (type.kind === 'struct') {
      const end = this.padding.get(type)?.get(type.members.length)?.to ?? this.endOf(type, rowMajor);
      return layout.withTailPadding(end, layout.alignmentOf(type, rowMajor));
    }
    if (type.kind !== 'array') {
      const fits =
        type.columns === 1 ||
        member.matrixStride === 0 ||
        (member.rowMajor === rowMajor && member.matrixStride === layout.matrixStrideOf(type, rowMajor));
      return fits ? layout.sizeOf(type, rowMajor) : MISFIT;
    }
    const { element, length } = type;
    const alignment = layout.alignmentOf(type, rowMajor);
    const size = this.sizeOf(element, member, rowMajor);
    const natural = alignUp(size, alignment);
    const stride = type.stride || natural;
    if (stride === natural) return layout.sizeOfArray(length, size, alignment);
    const canPad = element.kind === 'struct' && stride > natural && stride % alignment === 0;
    return canPad && this.pad(element, element.members.length, this.endOf(element, rowMajor), stride)
      ? length * stride
      : MISFIT;
  }

  private pad(struct: StructType, index: number, from: number, to: number): boolean {
    if (!this.padding.has(struct)) this.padding.set(struct, new Map());
    this.padding.get(struct)!.set(index, { from: alignUp(from, 4), to });
    return to % 4 === 0;
  }
}

/** The first of `rules` that needs no padding, or else the first that fits with some. */
export function fitBlock(block: StructType, rules: readonly LayoutRule[]): BlockLayout | null {
  let padded: BlockLayout | null = null;
  for (const rule of rules) {
    const fitter = new Fitter(rule);
    if (Number.isNaN(fitter.endOf(block, null))) continue;
    if (fitter.padding.size === 0) return { rule, padding: fitter.padding };
    padded ??= { rule, padding: fitter.padding };
  }
  return padded;
}

/**
 * Tells each lowered output store which of its components transform feedback captures, and where they go. The
 * strides of the four buffers, in words, become the entry point's `XfbStrides`.
 *
 *     var @speed: shader_out f32x3 [location=1 xfbBuffer=2 xfbOffset=16]
 *     store_output %v, 0 [location=1 mask=yz]     →     … [xfb=([buffer=2 component=1 length=2 offset=5])]
 */
import {
  childPart,
  type IoPart,
  partOfVariable,
  semanticsOf,
  slotKey,
  wordsPerComponent,
} from '../../../analysis/io-slots.ts';
import type { XfbRun } from '../../../ir/attributes.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { EntryPoint, Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { childCount, withoutArrays } from '../../../ir/types.ts';
import { rewriteInstrs } from '../../pass.ts';
import { recordMode } from './bases.ts';

const BUFFERS = 4;

export function isCaptured({ mode, qualifiers, type }: Variable): boolean {
  const inner = withoutArrays(type);
  const all =
    inner.kind === 'struct' ? [qualifiers, ...inner.members.map((member) => member.qualifiers)] : [qualifiers];
  return mode === 'shader_out' && all.some(({ xfbOffset }) => xfbOffset !== undefined);
}

/** Where each captured 32-bit component goes. */
class Captures {
  /** By four times the slot's key, plus the component. */
  readonly places = new Map<number, { buffer: number; offset: number }>();
  readonly strides = new Array<number>(BUFFERS).fill(0);

  constructor(
    private readonly module: Module,
    entry: EntryPoint,
  ) {
    for (const variable of entry.interface.filter(isCaptured)) {
      const whole = partOfVariable(variable, entry.stage);
      const inner = withoutArrays(whole.type);
      if (inner.kind === 'struct' && inner.block) this.addBlocks(whole, 0);
      else this.add(whole, whole.qualifiers.xfbBuffer ?? 0, whole.qualifiers.xfbOffset! / 4);
    }
  }

  /** Each block of an array takes the next buffer. Returns the number of blocks so far. */
  private addBlocks(part: IoPart, count: number): number {
    const { type, qualifiers } = part;
    if (type.kind !== 'struct') {
      for (let i = 0; i < childCount(type); i++) count = this.addBlocks(childPart(part, i), count);
      return count;
    }
    let next = qualifiers.xfbOffset === undefined ? null : qualifiers.xfbOffset / 4;
    for (const [i, { qualifiers: own }] of type.members.entries()) {
      const member = childPart(part, i);
      const start = own.xfbOffset === undefined ? next : own.xfbOffset / 4;
      if (start === null) continue;
      const end = this.add(member, (member.qualifiers.xfbBuffer ?? 0) + count, start);
      if (next !== null) next = end;
    }
    return count + 1;
  }

  /** Lays the scalars of a part out from `offset` on, and returns where they end. */
  private add(part: IoPart, buffer: number, offset: number): number {
    if (buffer >= BUFFERS) {
      throw this.module.error(`transform feedback has ${BUFFERS} buffers, and no buffer ${buffer}`);
    }
    if (part.type.components !== 1) {
      for (let i = 0; i < childCount(part.type); i++) offset = this.add(childPart(part, i), buffer, offset);
      return offset;
    }
    const words = wordsPerComponent(part.type);
    const start = Math.ceil(offset / words) * words;
    const key = 4 * slotKey(semanticsOf(part)) + part.component;
    for (let i = 0; i < words; i++) this.places.set(key + i, { buffer, offset: start + i });
    this.strides[buffer] = Math.max(this.strides[buffer], start + words, (part.qualifiers.xfbStride ?? 0) / 4);
    return start + words;
  }

  runsOf(store: Instr): XfbRun[] {
    const { attrs, imm } = store;
    const { type } = store.src(0);
    const words = wordsPerComponent(type);
    const runs: XfbRun[] = [];
    for (let i = 0; i < type.components * words; i++) {
      const component = (attrs.component ?? 0) + i;
      const place = this.places.get(4 * slotKey(attrs) + component);
      if (place === undefined || ((imm >> Math.floor(i / words)) & 1) === 0) continue;
      const last = runs.at(-1);
      const goesOn =
        last?.buffer === place.buffer &&
        last.component + last.length === component &&
        last.offset + last.length === place.offset;
      if (goesOn) runs[runs.length - 1] = { ...last, length: last.length + 1 };
      else runs.push({ buffer: place.buffer, component, length: 1, offset: place.offset });
    }
    return runs;
  }
}

/**
 * Tells each stored output where transform feedback captures it. Offsets must be constant, and added to the locations
 * already.
 */
export function attachTransformFeedback(module: Module): boolean {
  const captures = new Captures(module, module.entry);
  if (captures.places.size === 0) return false;
  const attached = rewriteInstrs(module, (_, store) => {
    if (store.op !== Op.store_output || store.attrs.xfb !== undefined) return false;
    const xfb = captures.runsOf(store);
    if (xfb.length === 0) return false;
    if (!store.src(1).isConstant || store.src(1).uintAt() !== 0) {
      throw module.error('an output that transform feedback captures cannot have an offset', store);
    }
    store.attrs = { ...store.attrs, xfb };
    return true;
  });
  return recordMode(module.entry, 'XfbStrides', captures.strides) || attached;
}

/** Emits the accesses to constant buffers, storage buffers and shared memory, and barriers. */
import { Semantics } from '../../../ir/attributes.ts';
import type { Instr, Use } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { componentOf, compose, fullMask } from '../../../ir/swizzle.ts';
import { ATOMIC_OPCODES, keyOf, Membar } from '../opcodes.ts';
import type { Operand } from '../program.ts';
import { channelsFrom, Layout, lane, masked, register } from './code.ts';
import type { Resources } from './resources.ts';
import { AddressRegister, type Values, wordCount, wordMask } from './values.ts';

type Scalar = Pick<Use, 'def' | 'swizzle'>;

/** `index × stride + known`. */
interface Linear {
  index: Scalar | null;
  stride: number;
  known: number;
}

const SLOT_BYTES = 16;

/** Emits an atomic operation. It has an effect, so it writes a temporary of its own that no later step moves. */
export function emitAtomic(values: Values, instr: Instr, sources: Operand[], words: string[]): void {
  const { code } = values;
  const { atomic } = instr.attrs;
  if (atomic === 'isub') sources.push(code.scalar('INEG', sources.pop()!));
  const name = keyOf(ATOMIC_OPCODES, atomic === 'isub' ? 'iadd' : atomic!);
  if (name === undefined || instr.type.bits !== 32) {
    throw instr.block!.list.fn.module.error(`TGSI has no ${instr.type.bits}-bit atomic ${atomic}`, instr);
  }
  const old = code.temporary(1);
  code.emit(name, Layout.Effect, old, ...sources).words = words;
  values.define(instr, old);
}

export class Memory {
  constructor(
    private readonly values: Values,
    private readonly resources: Resources,
  ) {}

  /** Returns false if the instruction is not one of these. */
  emit(instr: Instr): boolean {
    const { values, resources } = this;
    const { op } = instr;
    if (op === Op.load_ubo || op === Op.load_push_const) this.loadConstants(instr);
    else if (op === Op.load_uniform) this.loadUniform(instr);
    else if (op === Op.load_ssbo || op === Op.load_shared) {
      const offset = values.plain(instr.use(1));
      values.emit(instr, 'LOAD', Layout.Placed, resources.memory(instr), offset).words = resources.qualifiersOf(
        instr.src(0),
      );
    } else if (op === Op.store_ssbo || op === Op.store_shared) {
      const [offset, data] = [values.plain(instr.use(1)), values.plain(instr.use(2))];
      const target = masked(resources.memory(instr), wordMask(instr.imm, instr.src(2).type.bits));
      values.code.emit('STORE', Layout.Effect, target, offset, data).words = resources.qualifiersOf(instr.src(0));
    } else if (op === Op.ssbo_atomic || op === Op.shared_atomic) {
      const [offset, ...data] = instr
        .sources()
        .slice(1)
        .map((use) => values.plain(use));
      emitAtomic(values, instr, [resources.memory(instr), offset, ...data.reverse()], []);
    } else if (op === Op.buffer_size) values.emit(instr, 'RESQ', Layout.Placed, resources.memory(instr));
    else if (op === Op.barrier) this.barrier(instr);
    else return false;
    return true;
  }

  private barrier({ attrs: { semantics = 0, scope, executionScope } }: Instr): void {
    const { code } = this.values;
    const flags =
      (semantics & Semantics.BufferMemory ? Membar.Buffer | Membar.AtomicCounter : 0) |
      (semantics & Semantics.ImageMemory ? Membar.Image : 0) |
      (semantics & Semantics.SharedMemory ? Membar.Shared : 0);
    if (flags !== 0) code.effect('MEMBAR', code.immediate(flags | (scope === 'Workgroup' ? Membar.Workgroup : 0)));
    if (executionScope !== undefined) code.effect('BARRIER');
  }

  private loadUniform(load: Instr): void {
    const { values } = this;
    const { base = 0, slots = 1, component = 0 } = load.attrs;
    const offset = load.use(0);
    const first = register('CONST', base, 0);
    this.resources.declareConstants(0, base + slots);
    if (offset.def.isConstant) first.index += Math.min(offset.def.uintAt(), slots - 1);
    else first.indirect = values.code.address(AddressRegister.Source, values.plain(offset));
    this.readWords(load, first, component);
  }

  private loadConstants(load: Instr): void {
    const { values } = this;
    const { code } = values;
    const first = this.resources.constants(load.src(0));
    const { index, stride, known } = this.linear(load.use(1));
    if (index === null) {
      const isInside = known + 4 * wordCount(load.type) <= SLOT_BYTES * this.resources.slotsOf(load.src(0));
      if (isInside) this.readWords(load, first, known >> 2);
      else values.define(load, code.immediate(0));
    } else if (stride % SLOT_BYTES === 0 && known < 2 ** 20) {
      const scale = stride / SLOT_BYTES;
      const slot = scale === 1 ? values.plain(index) : code.scalar('UMUL', values.plain(index), code.immediate(scale));
      first.indirect = code.address(AddressRegister.Source, slot);
      this.readWords(load, first, known >> 2);
    } else {
      const offset = values.plain(load.use(1));
      const within = this.remainder(load.use(1));
      if (within === null) this.searchWords(load, first, offset);
      else {
        first.indirect = code.address(AddressRegister.Source, code.scalar('USHR', offset, code.immediate(4)));
        this.readWords(load, first, within >> 2);
      }
    }
  }

  /** Defines a load as the words from number `start` on, counted from the register `first`. */
  private readWords(load: Instr, first: Operand, start: number): void {
    const count = wordCount(load.type);
    if ((start & 3) + count <= 4) {
      first.index += start >> 2;
      this.values.define(load, channelsFrom(first, start & 3, count));
      return;
    }
    const words: Operand[] = [];
    for (let word = start; word < start + count; word++) {
      words.push(lane(first, word & 3));
      words[words.length - 1].index += word >> 2;
    }
    this.values.define(load, this.values.code.gather(words));
  }

  /** Where not even the channel of a word is known, each word is chosen among the four of its register. */
  private searchWords(load: Instr, first: Operand, offset: Operand): void {
    const { code } = this.values;
    const count = wordCount(load.type);
    const offsets = code.compute('UADD', fullMask(count), offset, code.immediate(0, 4, 8, 12));
    const words = Array.from({ length: count }, (_, i) => {
      const slot = first.clone();
      slot.indirect = code.address(AddressRegister.Source, code.scalar('USHR', lane(offsets, i), code.immediate(4)));
      const all = code.compute('MOV', 0b1111, slot);
      const bits = code.compute('AND', 0b11, lane(offsets, i), code.immediate(4, 8));
      const pair = code.compute('UCMP', 0b11, lane(bits, 1), code.gather([lane(all, 2), lane(all, 3)]), all);
      return code.scalar('UCMP', lane(bits, 0), lane(pair, 1), lane(pair, 0));
    });
    this.values.define(load, code.gather(words));
  }

  /** The two sources of the operation behind a scalar, a constant one second. */
  private operandsOf({ def, swizzle }: Scalar): Scalar[] {
    const [a, b] = def.sources().map((use) => ({ def: use.def, swizzle: compose(use.swizzle, swizzle) }));
    return a.def.isConstant && def.op !== Op.ishl ? [b, a] : [a, b];
  }

  /** The factor of a multiplication by a constant, or of such a shift. */
  private factorOf(product: Scalar): number | null {
    const { op } = product.def;
    if (op !== Op.imul && op !== Op.amul && op !== Op.ishl) return null;
    const [, { def, swizzle }] = this.operandsOf(product);
    if (!def.isConstant) return null;
    const constant = def.uintAt(componentOf(swizzle, 0));
    return op === Op.ishl ? 2 ** (constant & 31) : constant;
  }

  private linear(offset: Scalar): Linear {
    const { def, swizzle } = offset;
    if (def.isConstant) return { index: null, stride: 0, known: def.uintAt(componentOf(swizzle, 0)) };
    if (this.values.producerOf(offset) !== null) {
      const factor = this.factorOf(offset);
      if (factor !== null) return { index: this.operandsOf(offset)[0], stride: factor, known: 0 };
      const [a, b] = def.op === Op.iadd ? this.operandsOf(offset) : [];
      if (b?.def.isConstant && a.def.op !== Op.iadd) {
        const rest = this.linear(a);
        return { ...rest, known: rest.known + this.linear(b).known };
      }
    }
    return { index: offset, stride: 1, known: 0 };
  }

  /** An offset modulo the size of a register, if that is always the same. */
  private remainder(offset: Scalar, depth = 8): number | null {
    const { def, swizzle } = offset;
    if (def.isConstant) return def.uintAt(componentOf(swizzle, 0)) % SLOT_BYTES;
    if ((this.factorOf(offset) ?? 1) % SLOT_BYTES === 0) return 0;
    if (def.op !== Op.iadd || depth === 0) return null;
    const [a, b] = this.operandsOf(offset).map((term) => this.remainder(term, depth - 1));
    return a === null || b === null ? null : (a + b) % SLOT_BYTES;
  }
}

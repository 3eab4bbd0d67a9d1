/**
 * Where each value of the IR is, as a TGSI operand. A constant, an input or a swizzle of another value costs no
 * instruction: its users name it directly. A 64-bit component takes two channels.
 */
import type { Instr, Use, Value } from '../../../ir/instr.ts';
import type { Func } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { appendChannel, componentOf, compose, fullMask, type Swizzle, widthOf } from '../../../ir/swizzle.ts';
import type { Type } from '../../../ir/types.ts';
import {
  type Destination,
  RegisterView,
  type Source,
  type Operand as ViewOperand,
} from '../../../passes/registers/view.ts';
import { type Operand, padded } from '../program.ts';
import { type Code, type Layout, masked, register, type Step } from './code.ts';

/** Which address register serves what, so that one instruction can use several. */
export const enum AddressRegister {
  Source,
  Dimension,
  Destination,
}

export const wordCount = ({ components, bits }: Type): number => (bits === 64 ? 2 * components : components);

export function wordMask(mask: number, bits: number): number {
  return bits === 64 ? (mask & 1 ? 0b0011 : 0) | (mask & 2 ? 0b1100 : 0) : mask;
}

function wordSwizzle(swizzle: Swizzle, bits: number): Swizzle {
  if (bits !== 64) return padded(swizzle);
  const first = 2 * componentOf(swizzle, 0);
  const second = 2 * componentOf(swizzle, widthOf(swizzle) - 1);
  return [first, first + 1, second, second + 1].reduce(appendChannel, 0);
}

export class Values {
  readonly view: RegisterView;
  /** By value id. */
  private readonly locations: (Operand | undefined)[];

  constructor(
    readonly code: Code,
    private readonly fn: Func,
  ) {
    this.view = new RegisterView(fn.form);
    this.locations = new Array(fn.module.idBound).fill(undefined);
  }

  declare(declaration: Instr): void {
    const { code } = this;
    const { length } = declaration.attrs;
    const location = length ? register('TEMP', 0) : code.temporary(0b1111);
    if (length) location.arrayId = code.arrays.push(length);
    else code.variables.add(location.index);
    this.locations[declaration.id] = location;
  }

  /** A source of an instruction that takes modifiers there. */
  float(use: Pick<Use, 'def' | 'swizzle'>): Operand {
    return this.operandOf(this.view.source(use));
  }

  /** A source of any other instruction. */
  plain(use: Pick<Use, 'def' | 'swizzle'>): Operand {
    const operand = this.float(use);
    return operand.neg || operand.abs ? this.copy(operand, widthOf(use.swizzle)) : operand;
  }

  /** The instruction behind a source, if an earlier one computed it and its own sources still hold what they held. */
  producerOf({ def }: Pick<Use, 'def'>): Instr | null {
    if (def.op.kind !== 'alu' || def.floats) return null;
    for (let i = 0; i < def.arity; i++) if (this.view.source(def.use(i)).value.op === Op.decl_reg) return null;
    return def;
  }

  /** Emits the one instruction that computes a value. */
  emit(instr: Instr, opcode: string, layout: Layout, ...sources: Operand[]): Step {
    const destination = this.view.destination(instr);
    const step = this.code.emit(opcode, layout, this.targetOf(destination), ...sources);
    step.sat = destination.sat;
    return step;
  }

  /** Says that a value is what `operand` reads. It is copied only if it must be. */
  define(instr: Instr, operand: Operand, isSaturated = false): void {
    const destination = this.view.destination(instr);
    const sat = destination.sat && !isSaturated;
    if (sat || destination.value.op === Op.decl_reg || !this.isSteady(operand)) {
      this.code.move(this.targetOf(destination), operand).sat = sat;
    } else this.locations[destination.value.id] = operand;
  }

  /** The channels that an instruction must write. */
  maskOf(instr: Instr): number {
    return wordMask(this.view.destination(instr).mask, instr.type.bits);
  }

  /** Keeps what a source reads now for later, under the name of `instr`: for the index of a deref. */
  keep(instr: Instr, use: Use): void {
    const operand = this.plain(use);
    this.locations[instr.id] = this.isSteady(operand) ? operand : this.copy(operand, use.width);
  }

  kept(instr: Instr): Operand {
    return this.locations[instr.id]!;
  }

  private copy(operand: Operand, width: number): Operand {
    const copy = this.code.compute('MOV', fullMask(width), operand);
    copy.swizzle = padded(width);
    return copy;
  }

  private isSteady({ file, index, arrayId, indirect, dimensionIndirect }: Operand): boolean {
    if (file === 'OUT' || indirect !== null || dimensionIndirect !== null) return false;
    return file !== 'TEMP' || (arrayId === 0 && !this.code.variables.has(index));
  }

  private operandOf(source: Source): Operand {
    const operand = this.placeOf(source, AddressRegister.Source);
    operand.swizzle = compose(operand.swizzle, wordSwizzle(source.swizzle, source.value.type.bits));
    if (source.abs) {
      operand.abs = true;
      operand.neg = false;
    }
    if (source.neg) operand.neg = !operand.neg;
    return operand;
  }

  private targetOf(destination: Destination): Operand {
    const { value } = destination;
    const mask = wordMask(destination.mask, value.type.bits);
    if (value.op === Op.decl_reg) return masked(this.placeOf(destination, AddressRegister.Destination), mask);
    const temporary = this.code.temporary(mask);
    this.locations[value.id] = temporary;
    return temporary;
  }

  private placeOf({ value, base, index }: ViewOperand, address: AddressRegister): Operand {
    const operand = (this.locations[value.id] ?? this.constant(value)).clone();
    operand.index += base;
    if (index !== null) operand.indirect = this.code.address(address, this.operandOf(index));
    return operand;
  }

  /** An undef is zero. */
  private constant(value: Value): Operand {
    if (value.op !== Op.constant && value.op !== Op.undef) {
      throw this.fn.module.error(`TGSI cannot read a value of ${value.op.name}`, value);
    }
    const words: number[] = [];
    for (let i = 0; i < value.type.components; i++) {
      const bits = value.isConstant ? value.constant[i] : 0;
      if (value.type.bits !== 64) words.push(Number(bits));
      else words.push(Number(BigInt(bits) & 0xffffffffn), Number(BigInt(bits) >> 32n));
    }
    const immediate = this.code.immediate(...words);
    this.locations[value.id] = immediate;
    return immediate;
  }
}

/** The operations that a target does not have, and the recipes that do without them. */
import type { Builder } from '../../../ir/builder.ts';
import { UsageError } from '../../../ir/diagnostics.ts';
import type { Instr, Value } from '../../../ir/instr.ts';
import { OPCODES, type Opcode, opcodeNamed, TIED } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import type { OpcodeSet } from '../../pass.ts';

/** Builds an operation's result out of others. The sources are already swizzled. */
export type Recipe = (b: Builder, sources: Value[], instr: Instr, lacks: Lacks) => Value;

/** By the name of the operation. */
export type Recipes = Readonly<Partial<Record<keyof typeof Op, Recipe>>>;

const ALL_SIZES = 1 | 8 | 16 | 32 | 64;

/** The size that an operation works at. For a conversion between floats and integers, it is the integer's. */
export function workingBits(instr: Instr): number {
  const { op, type } = instr;
  if (op.output.bits === TIED || instr.arity === 0 || op === Op.f2i || op === Op.f2u) return type.bits;
  const { bits } = instr.src(0).type;
  return op === Op.i2f || op === Op.u2f || op.output.bits > 0 || op.output.base === 'bool'
    ? bits
    : Math.max(bits, type.bits);
}

const BIT_OPERATIONS = [
  ...[Op.bit_count, Op.find_lsb, Op.ufind_msb, Op.ifind_msb],
  ...[Op.bitfield_reverse, Op.ubitfield_extract, Op.ibitfield_extract, Op.bitfield_insert],
];

/** GLSL and Vulkan count, find and move bits only in 32-bit integers. */
export function isBitOperationOfOtherSize(instr: Instr): boolean {
  return instr.src(0).type.bits !== 32 && BIT_OPERATIONS.includes(instr.op);
}

export class Lacks {
  /** By opcode index, the sum of the bit sizes that are lacking. */
  readonly sizes: OpcodeSet = new Uint8Array(OPCODES.length);

  /**
   * @param names Opcodes, each at every size or at one: `fdiv`, `imul@64`.
   * @param except Taken off the list again, in the same form.
   */
  constructor(names: readonly string[], except: readonly string[] = []) {
    for (const [op, sizes] of names.map(parseName)) this.sizes[op.index] |= sizes;
    for (const [op, sizes] of except.map(parseName)) this.sizes[op.index] &= ~sizes;
  }

  static from(lacks: readonly string[] | Lacks = []): Lacks {
    if (lacks instanceof Lacks) return lacks;
    if (!Array.isArray(lacks)) throw new UsageError(`'lacks' takes a list, such as ["fdiv", "imul@64"]`);
    return new Lacks(lacks.map(String));
  }

  includes(op: Opcode, bits: number): boolean {
    return (this.sizes[op.index] & bits) !== 0;
  }

  covers(instr: Instr): boolean {
    return this.sizes[instr.op.index] !== 0 && this.includes(instr.op, workingBits(instr));
  }
}

function parseName(text: string): [op: Opcode, sizes: number] {
  const [, name, bits] = text.match(/^(\w+)(?:@(1|8|16|32|64))?$/) ?? [];
  const op = opcodeNamed(name);
  if (op === undefined) throw new UsageError(`there is no operation '${text}'`);
  return [op, bits === undefined ? ALL_SIZES : Number(bits)];
}

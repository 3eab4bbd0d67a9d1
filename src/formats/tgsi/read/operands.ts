/** Reads and writes the operands of instructions, in whichever register file they are. */
import type { Builder } from '../../../ir/builder.ts';
import type { CompileError } from '../../../ir/diagnostics.ts';
import type { Deref, Value } from '../../../ir/instr.ts';
import { componentOf, swizzleOf } from '../../../ir/swizzle.ts';
import { type BaseType, F32, I32, numericType } from '../../../ir/types.ts';
import {
  type Declaration,
  type File,
  type Instruction,
  looksLikeFloat,
  type Operand,
  type Program,
} from '../program.ts';
import { type Interface, withChannelsJoined } from './interface.ts';
import type { Resources } from './resources.ts';
import { Address, type Scalars, type Storage, Temporaries, temporaryArray } from './storage.ts';

/** How an instruction reads a source. Modifiers on `any` are those of floats. */
export type Reading = BaseType | 'any';

interface Range {
  readonly declared: Declaration;
  readonly storage: Storage;
}

export const FIRST_CHANNELS = [[], [0], [0, 1], [0, 1, 2], [0, 1, 2, 3]];

export function channelsOf(mask: number): number[] {
  return FIRST_CHANNELS[4].filter((channel) => (mask >> channel) & 1);
}

export class Operands {
  /** By file, or by constant buffer, and then by index. */
  private readonly ranges = new Map<File | number, Range[]>();
  private readonly arrays = new Map<string, Range>();
  /** Where the ranges of temporaries start that some instruction indexes without naming an array. */
  private readonly indexed = new Set<number>();

  constructor(
    readonly b: Builder,
    private readonly program: Program,
    private readonly variables: Interface,
    readonly resources: Resources,
  ) {
    for (const { destination, sources } of program.instructions) {
      if (destination !== null) this.noteIndexing(destination);
      for (const source of sources) this.noteIndexing(source);
    }
    for (const declared of withChannelsJoined(program.declarations)) this.declare(declared);
  }

  error(message: string, at: { span: number } = this.b): CompileError {
    return this.b.module.error(message, at);
  }

  /** Refuses an instruction that has other operands than its opcode takes. */
  expect(instruction: Instruction, hasDestination: boolean, sourceCount: number): void {
    if ((instruction.destination !== null) === hasDestination && instruction.sources.length === sourceCount) return;
    const count = sourceCount + Number(hasDestination);
    throw this.error(`${instruction.opcode} takes ${count} operand${count === 1 ? '' : 's'}`);
  }

  /** What the given channels of the instruction see of a source. Each pair of them is one value of 64 bits. */
  read(operand: Operand, channels: number[], reading: Reading, bits = 32): Value {
    const { b } = this;
    const components = channels.map((channel) => componentOf(operand.swizzle, channel));
    let value: Value;
    if (operand.file === 'IMM') value = this.immediate(operand, components, bits === 32 ? reading : 'uint');
    else {
      const [storage, address] = this.resolve(operand);
      value = storage.load(address, components);
    }
    value = b.bitcast(value, bits, reading === 'any' ? 'float' : reading);
    const isFloat = reading === 'float' || reading === 'any';
    if (operand.abs) value = isFloat ? b.fabs(value) : b.iabs(value);
    if (operand.neg) value = isFloat ? b.fneg(value) : b.ineg(value);
    return value;
  }

  /** Stores a result, with one component for each of `channels` or one for all of them. */
  write({ destination, sat }: Instruction, result: Value, channels = channelsOf(destination!.mask)): void {
    const { b } = this;
    const operand = destination!;
    if (operand.neg || operand.abs) throw this.error('a destination takes no sign', operand);
    const [storage, address] = operand.file === 'IMM' ? [] : this.resolve(operand);
    if (storage?.store === undefined) throw this.error(`${operand.file} cannot be written`, operand);
    const words = b.bitcast(sat ? b.fsat(result) : result, 32);
    const scalars: Scalars = [null, null, null, null];
    channels.forEach((channel, i) => {
      if ((operand.mask >> channel) & 1) scalars[channel] = b.channel(words, words.type.components > 1 ? i : 0);
    });
    if (scalars.some((scalar) => scalar !== null)) storage.store(address!, scalars);
  }

  /** The variable behind an input. */
  place(operand: Operand): Deref {
    const [storage, address] = this.resolve(operand);
    const deref = storage.place?.(address);
    if (deref?.mode !== 'shader_in') throw this.error('only an input can be interpolated', operand);
    return deref;
  }

  private noteIndexing({ file, index, indirect, arrayId }: Operand): void {
    if (file === 'TEMP' && indirect !== null && arrayId === 0) this.indexed.add(index);
  }

  private declare(declared: Declaration): void {
    const storage = this.storageFor(declared);
    if (storage === null) return;
    const { file, first, last, dimension, arrayId } = declared;
    const key = file === 'CONST' ? Math.max(dimension, 0) : file;
    const ranges = this.ranges.get(key) ?? [];
    const range = { declared, storage };
    this.ranges.set(key, ranges);
    if (arrayId > 0) this.arrays.set(file + arrayId, range);
    for (let i = first; i <= last; i++) {
      if (ranges[i] !== undefined) throw this.error(`${file}[${i}] is declared twice`, declared);
      ranges[i] = range;
    }
  }

  private storageFor(declared: Declaration): Storage | null {
    const { b } = this;
    const { file, first, last } = declared;
    if (file === 'IN' || file === 'OUT' || file === 'SV') return this.variables.declare(declared);
    if (file === 'ADDR') return new Temporaries(b, I32);
    if (file === 'TEMP') {
      let isArray = declared.arrayId > 0;
      for (let index = first; index <= last; index++) isArray ||= this.indexed.has(index);
      return isArray ? temporaryArray(b, last - first + 1) : new Temporaries(b, F32);
    }
    if (file !== 'CONST') return null;
    const variable = this.resources.constants(Math.max(declared.dimension, 0));
    return {
      load({ base, index }, channels): Value {
        const { element } = new Address(b, first + base, index, null);
        return b.swizzle(b.load(b.element(b.member(variable, 0), element)), swizzleOf(channels));
      },
    };
  }

  private resolve(operand: Operand): [Storage, Address] {
    const { b } = this;
    const { file, index, indirect, dimension, dimensionIndirect } = operand;
    const ranges = this.ranges.get(file === 'CONST' ? Math.max(dimension, 0) : file);
    const range =
      indirect === null ? ranges?.[index] : (this.arrays.get(file + operand.arrayId) ?? ranges?.[Math.max(index, 0)]);
    if (range === undefined) throw this.error(`${file}[${index}] is not declared as a register`, operand);
    const { first, last, arrayId } = range.declared;
    const isPlain = file === 'ADDR' || file === 'SV' || (file !== 'CONST' && file !== 'TEMP' && first === last);
    if (indirect !== null && isPlain && arrayId === 0) throw this.error(`${file}[${index}] is no array`, operand);
    const offset = (address: Operand | null): Value | null => address && this.read(address, [0], 'int');
    const isPerVertex = file === 'IN' && dimension >= 0;
    const vertex = isPerVertex ? new Address(b, dimension, offset(dimensionIndirect), null).element : null;
    return [range.storage, new Address(b, index - first, offset(indirect), vertex)];
  }

  private immediate(operand: Operand, components: number[], reading: Reading): Value {
    const immediate = this.program.immediates[operand.index];
    if (operand.indirect !== null) throw this.error('an immediate cannot be indexed indirectly', operand);
    if (immediate === undefined) throw this.error(`IMM[${operand.index}] is not declared`, operand);
    const words = components.map((component) => immediate[component]);
    const base = reading !== 'any' ? reading : words.every(looksLikeFloat) ? 'float' : 'int';
    return this.b.constant(numericType(base, 32, words.length), words);
  }
}

/** Translates the instructions that compute. Only the channels that are written are computed. */
import type { Builder } from '../../../ir/builder.ts';
import { Flag, type Value } from '../../../ir/instr.ts';
import { FREE, type OperandType } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { type BaseType, numericType } from '../../../ir/types.ts';
import { ALU_ROWS, type AluRow, SCALAR_OPCODES, SET_OPCODES } from '../opcodes.ts';
import type { Instruction } from '../program.ts';
import { channelsOf, FIRST_CHANNELS, type Operands, type Reading } from './operands.ts';
import { wideBoolean } from './storage.ts';

/** An instruction that is several operations. */
interface Compound {
  readonly readings: Reading[];
  /** How many channels it reads of each source, for one result in all channels. Else it works channel by channel. */
  readonly width?: number;
  build(b: Builder, x: Value, y: Value, z: Value): Value;
}

const floats = (count: number, build: Compound['build'], width?: number): Compound => ({
  readings: new Array(count).fill('float'),
  build,
  width,
});

const asFloat = (b: Builder, condition: Value): Value => b.convert(Op.b2f, condition);

const COMPOUNDS = new Map<string, Compound>([
  // MAD may round its product, and a precise one must do so wherever it stands.
  ['MAD', floats(3, (b, x, y, z) => b.fadd(b.fmul(x, y), z))],
  ['FMA', floats(3, (b, x, y, z) => b.ffma(x, y, z))],
  ['LRP', floats(3, (b, t, to, from) => b.flrp(from, to, t))],
  ['CMP', floats(3, (b, x, y, z) => b.bcsel(b.flt(x, 0), y, z))],
  ['SGT', floats(2, (b, x, y) => asFloat(b, b.flt(y, x)))],
  ['SLE', floats(2, (b, x, y) => asFloat(b, b.fge(y, x)))],
  ...[...SET_OPCODES].map(([name, op]) => [name, floats(2, (b, x, y) => asFloat(b, b.alu(op, x, y)))] as const),
  ...[2, 3, 4].map((width) => [`DP${width}`, floats(2, (b, x, y) => b.fdot(x, y), width)] as const),
  ['PK2H', floats(1, (b, x) => b.pack_half_2x16(x), 2)],
  ['ARL', floats(1, (b, x) => b.convert(Op.f2i, b.ffloor(x)))],
  ['ARR', floats(1, (b, x) => b.convert(Op.f2i, b.fround_even(x)))],
  ['UARL', { readings: ['int'], build: (_, x) => x }],
  ['UMAD', { readings: ['int', 'int', 'int'], build: (b, x, y, z) => b.iadd(b.imul(x, y), z) }],
  ['UCMP', { readings: ['int', 'any', 'any'], build: (b, x, y, z) => b.bcsel(b.ine(x, 0), y, z) }],
]);

/** Those of the old assembly languages whose four results differ. They read whole sources. */
const VECTOR_RESULTS = new Map<string, [sourceCount: number, (b: Builder, x: Value[], y: Value[]) => Value[]]>([
  ['DST', [2, (b, x, y) => [b.float(1), b.fmul(x[1], y[1]), x[2], y[3]]]],
  ['EXP', [1, (b, [x]) => [b.fexp2(b.ffloor(x)), b.ffract(x), b.fexp2(x), b.float(1)]]],
  ['LOG', [1, (b, [x]) => logarithm(b, b.fabs(x))]],
  ['LIT', [1, (b, x) => [b.float(1), b.fmax(x[0], 0), specular(b, x), b.float(1)]]],
  ['UP2H', [1, (b, [x]) => b.channels(b.swizzle(b.unpack_half_2x16(x), 'xyxy'))]],
]);

function logarithm(b: Builder, x: Value): Value[] {
  const exponent = b.ffloor(b.flog2(x));
  return [exponent, b.fdiv(x, b.fexp2(exponent)), b.flog2(x), b.float(1)];
}

function specular(b: Builder, [x, y, , w]: Value[]): Value {
  return b.bcsel(b.flt(0, x), b.fpow(b.fmax(y, 0), b.fclamp(w, -128, 128)), 0);
}

const ROWS = new Map(ALU_ROWS.map((row) => [row.name, row]));

function readingOf({ base }: OperandType): Reading {
  return base === 'integer' ? 'int' : (base as Reading);
}

/** Applies a row's operation, with the results that TGSI defines where other formats leave them open. */
function applyRow(b: Builder, { op, resultBits }: AluRow, sources: Value[]): Value {
  const [x, y, z, w] = sources;
  if (op === Op.mov) return x;
  if (op.kind === 'intrinsic') return b.intrinsic(op, numericType('float', 32, x.type.components), sources);
  if (op.output.base === 'bool') return wideBoolean(b, b.alu(op, x, y));
  if (op.output.bits === FREE) return b.convert(op, x, resultBits);
  if (op === Op.ishl || op === Op.ishr || op === Op.ushr) return b.alu(op, x, b.iand(y, resultBits - 1));
  if (op === Op.udiv || op === Op.umod) return b.bcsel(b.ieq(y, 0), -1, b.alu(op, x, y));
  return b.alu(op, x, y, z, w);
}

function readRow(operands: Operands, instruction: Instruction, row: AluRow): void {
  const { op, name } = row;
  operands.expect(instruction, true, op.inputs.length);
  if (op.kind === 'intrinsic' && !operands.b.module.entry.hasDerivatives) {
    throw operands.error(`${name} belongs in a fragment shader`);
  }
  const apply = (channels: number[]): Value => {
    const sources = instruction.sources.map((source, i) => operands.read(source, channels, readingOf(op.inputs[i])));
    return applyRow(operands.b, row, sources);
  };
  const channels = channelsOf(instruction.destination!.mask);
  // The IR's bit fields have one offset for all channels.
  if (op.inputs.some(({ width }) => width === 1)) {
    operands.write(instruction, operands.b.vec(channels.map((channel) => apply([channel]))));
  } else operands.write(instruction, apply(SCALAR_OPCODES.has(name) ? [0] : channels));
}

/** An instruction with 64-bit values has two lanes: xy and zw for those, and one channel each for narrow ones. */
function readWideRow(operands: Operands, instruction: Instruction, row: AluRow): void {
  const { op, sourceBits, resultBits } = row;
  operands.expect(instruction, true, op.inputs.length);
  const { mask } = instruction.destination!;
  const isConversion = resultBits === 32 && op.output.base !== 'bool';
  const written = isConversion
    ? channelsOf(mask).map((channel) => [channel])
    : [channelsOf(mask & 0b0011), channelsOf(mask & 0b1100)];
  const results: Value[] = [];
  const channels: number[] = [];
  for (let lane = 0; lane < 2; lane++) {
    if (!written[lane]?.length) continue;
    const sources = instruction.sources.map((source, i) => {
      const reading = readingOf(op.inputs[i]) as BaseType;
      if (op.inputs[i].bits === FREE) return operands.read(source, [2 * lane], reading);
      return operands.read(source, sourceBits === 64 ? [2 * lane, 2 * lane + 1] : [lane], reading, sourceBits);
    });
    results.push(applyRow(operands.b, row, sources));
    channels.push(...(resultBits === 64 ? [2 * lane, 2 * lane + 1] : [written[lane][0]]));
  }
  operands.write(instruction, operands.b.vec(results), channels);
}

/** Returns false if the instruction is not one of these. */
export function readArithmetic(operands: Operands, instruction: Instruction): boolean {
  const { b } = operands;
  const { opcode, sources } = instruction;
  const compound = COMPOUNDS.get(opcode);
  const row = ROWS.get(opcode);
  const vector = VECTOR_RESULTS.get(opcode);
  if (instruction.precise) b.flags = Flag.Exact;
  if (compound !== undefined) {
    const { readings, width } = compound;
    operands.expect(instruction, true, readings.length);
    const channels = width === undefined ? channelsOf(instruction.destination!.mask) : FIRST_CHANNELS[width];
    const [x, y, z] = sources.map((source, i) => operands.read(source, channels, readings[i]));
    operands.write(instruction, compound.build(b, x, y, z));
  } else if (row !== undefined) {
    (row.sourceBits === 64 || row.resultBits === 64 ? readWideRow : readRow)(operands, instruction, row);
  } else if (vector !== undefined) {
    operands.expect(instruction, true, vector[0]);
    const [x, y] = sources.map((source) => b.channels(operands.read(source, FIRST_CHANNELS[4], 'float')));
    operands.write(instruction, b.vec(vector[1](b, x, y)), FIRST_CHANNELS[4]);
  }
  b.flags = Flag.None;
  return (compound ?? row ?? vector) !== undefined;
}

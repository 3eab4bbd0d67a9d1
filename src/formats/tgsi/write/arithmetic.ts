/** Chooses the instructions for ALU operations and derivatives. */
import type { Instr, Use } from '../../../ir/instr.ts';
import { FREE, type Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { componentOf, componentsOf, compose, parseSwizzle, swizzleOf } from '../../../ir/swizzle.ts';
import { ALU_ROWS, keyOf, SCALAR_OPCODES, SET_OPCODES } from '../opcodes.ts';
import type { Operand } from '../program.ts';
import { Layout, lane, masked, negated, swizzled } from './code.ts';
import type { Values } from './values.ts';

const ONE = 0x3f800000;
const HIGH_WORD_OF_ONE = 0x3ff00000;
const XXYY = parseSwizzle('xxyy');

const rowKey = (op: Opcode, sourceBits: number, resultBits: number): number =>
  4 * op.index + (sourceBits === 64 ? 2 : 0) + (resultBits === 64 ? 1 : 0);

const NAMES = new Map(
  ALU_ROWS.map(({ name, op, sourceBits, resultBits }) => [rowKey(op, sourceBits, resultBits), name]),
);

/** Operations that are the same on each word of a 64-bit value. */
const BITWISE = new Set([Op.inot, Op.iand, Op.ior, Op.ixor]);

/** Operations that are another one in all but name. */
const SYNONYMS = new Map<Opcode, string>([
  [Op.slt, 'SLT'],
  [Op.sge, 'SGE'],
  [Op.seq, 'SEQ'],
  [Op.sne, 'SNE'],
  [Op.amul, 'UMUL'],
  [Op.ddx_coarse, 'DDX'],
  [Op.ddy_coarse, 'DDY'],
]);

function isZero({ def, swizzle }: Pick<Use, 'def' | 'swizzle'>): boolean {
  return def.isConstant && componentsOf(swizzle).every((component) => !def.constant[component]);
}

export class Arithmetic {
  /** Comparisons that were emitted to give 1.0 for true, which is all that their users want. */
  private readonly asFloats = new Set<Instr>();

  /** @param killsOn Whether a condition's user is an if that becomes KILL_IF. */
  constructor(
    private readonly values: Values,
    private readonly killsOn: (user: Instr) => boolean,
  ) {}

  /** Returns false if TGSI has nothing for the operation. */
  emit(instr: Instr): boolean {
    return this.move(instr) || this.special(instr) || this.tabled(instr);
  }

  /** A condition as 1.0 or 0.0, if it is at hand in that form. */
  floatCondition(use: Use): Operand | null {
    return this.asFloats.has(use.def) ? this.values.plain(use) : null;
  }

  /** The `x` of a source that is `op(x, 0)`, as that source's channels see it. */
  comparedWithZero(use: Pick<Use, 'def' | 'swizzle'>, op: Opcode): Operand | null {
    const test = use.def.op === op ? this.values.producerOf(use) : null;
    if (test === null || test.src(0).type.bits !== 32 || !isZero(test.use(1))) return null;
    const { def, swizzle } = test.use(0);
    const source = { def, swizzle: compose(swizzle, use.swizzle) };
    return op === Op.ine ? this.values.plain(source) : this.values.float(source);
  }

  private source(instr: Instr, index: number): Operand {
    const use = instr.use(index);
    return instr.op.input(index).base === 'float' ? this.values.float(use) : this.values.plain(use);
  }

  /** Operations that only rearrange words or signs. */
  private move(instr: Instr): boolean {
    const { values } = this;
    const { op, type } = instr;
    const narrows = (op === Op.i2i || op === Op.u2u) && type.bits === 32;
    if (op === Op.mov || op === Op.bitcast) values.define(instr, values.float(instr.use(0)));
    else if (op === Op.fneg && type.bits === 32) values.define(instr, negated(this.source(instr, 0)));
    else if (op === Op.fabs && type.bits === 32) {
      values.define(instr, Object.assign(this.source(instr, 0), { abs: true, neg: false }));
    } else if ((op === Op.f2f || narrows) && instr.src(0).type.bits === type.bits) {
      values.define(instr, values.float(instr.use(0)));
    } else if (narrows || op === Op.unpack_64_2x32_split_x || op === Op.unpack_64_2x32_split_y) {
      values.define(
        instr,
        swizzled(this.source(instr, 0), parseSwizzle(op === Op.unpack_64_2x32_split_y ? 'yw' : 'xz')),
      );
    } else if (op === Op.pack_64_2x32_split) this.joinWords(instr, this.source(instr, 0), this.source(instr, 1));
    else if (op === Op.vec) {
      const parts = instr.sources().map((use) => values.float(use));
      const words = type.bits === 64 ? parts.flatMap((part) => [lane(part, 0), lane(part, 1)]) : parts;
      values.define(instr, values.code.gather(words));
    } else return false;
    return true;
  }

  private joinWords(instr: Instr, low: Operand, high: Operand): void {
    const words = [lane(low, 0), lane(high, 0), lane(low, 1), lane(high, 1)];
    this.values.define(instr, this.values.code.gather(words.slice(0, 2 * instr.type.components)));
  }

  private special(instr: Instr): boolean {
    const { values } = this;
    const { code } = values;
    const { op, type } = instr;
    const source = (index: number): Operand => this.source(instr, index);
    const emit = (name: string, ...sources: Operand[]): unknown =>
      values.emit(instr, name, Layout.Channelwise, ...sources);
    if (op === Op.bcsel) this.select(instr);
    else if (op === Op.b2f || op === Op.b2i) this.fromBoolean(instr);
    else if (BITWISE.has(op)) emit(NAMES.get(rowKey(op, 32, 32))!, ...instr.sources().map((use) => values.plain(use)));
    else if (type.bits !== 32 || instr.src(0).type.bits !== 32) return this.specialWide(instr);
    else if (op === Op.fsat) values.emit(instr, 'MOV', Layout.Channelwise, source(0)).sat = true;
    else if (op === Op.fsub) emit('ADD', source(0), negated(source(1)));
    else if (op === Op.isub) emit('UADD', source(0), code.compute('INEG', values.maskOf(instr), source(1)));
    else if (op === Op.flrp) emit('LRP', source(2), source(1), source(0));
    else if (op === Op.fdot) {
      const { width } = instr.use(0);
      values.emit(
        instr,
        width === 1 ? 'MUL' : `DP${width}`,
        width === 1 ? Layout.Channelwise : Layout.Replicated,
        source(0),
        source(1),
      );
    } else if (op === Op.pack_half_2x16) values.emit(instr, 'PK2H', Layout.Replicated, source(0));
    else if (op === Op.unpack_half_2x16) values.emit(instr, 'UP2H', Layout.Placed, source(0));
    else if (op.output.base === 'bool' && op.inputs[0].base === 'float' && this.isWantedAsFloat(instr)) {
      this.asFloats.add(instr);
      emit(keyOf(SET_OPCODES, op)!, source(0), source(1));
    } else return false;
    return true;
  }

  /** The 64-bit operations that TGSI has only as two. */
  private specialWide(instr: Instr): boolean {
    const { values } = this;
    const { op } = instr;
    if (op !== Op.fsub && op !== Op.isub && op !== Op.fsat) return false;
    const apply = (name: string, ...sources: Operand[]): Operand => {
      const result = values.code.temporary(values.maskOf(instr));
      values.code.emit(name, Layout.Paired, result, ...sources);
      return result;
    };
    const a = this.source(instr, 0);
    if (op === Op.fsat) {
      const [zero, one] = [0, HIGH_WORD_OF_ONE].map((high) => values.code.immediate(0, high, 0, high));
      values.define(instr, apply('DMIN', apply('DMAX', a, zero), one));
    } else {
      const [add, negate] = op === Op.fsub ? ['DADD', 'DNEG'] : ['U64ADD', 'I64NEG'];
      values.define(instr, apply(add, a, apply(negate, this.source(instr, 1))));
    }
    return true;
  }

  private isWantedAsFloat(comparison: Instr): boolean {
    if (keyOf(SET_OPCODES, comparison.op) === undefined) return false;
    for (let use = comparison.firstUse; use !== null; use = use.next) {
      const { user } = use;
      if (user.op === Op.b2f ? user.type.bits !== 32 : !this.killsOn(user)) return false;
    }
    return true;
  }

  private fromBoolean(instr: Instr): void {
    const { values } = this;
    const { code } = values;
    const isFloat = instr.op === Op.b2f;
    const condition = values.plain(instr.use(0));
    const mask = values.view.destination(instr).mask;
    if (instr.type.bits === 64) {
      const word = code.compute('AND', mask, condition, code.immediate(isFloat ? HIGH_WORD_OF_ONE : 1));
      if (isFloat) this.joinWords(instr, code.immediate(0), word);
      else this.joinWords(instr, word, code.immediate(0));
    } else if (this.asFloats.has(instr.src(0))) values.define(instr, condition);
    // A saturate changes nothing here, and AND cannot take one.
    else values.emit(instr, 'AND', Layout.Channelwise, condition, code.immediate(isFloat ? ONE : 1)).sat = false;
  }

  private select(instr: Instr): void {
    const { values } = this;
    const use = instr.use(0);
    const [a, b] = [values.float(instr.use(1)), values.float(instr.use(2))];
    // CMP is a float instruction, which need not keep the bits of anything else.
    const isFloat = instr.type.base === 'float' && instr.type.bits === 32;
    const negative = isFloat ? this.comparedWithZero(use, Op.flt) : null;
    const condition = negative ?? this.comparedWithZero(use, Op.ine) ?? values.plain(use);
    const spread = instr.type.bits === 64 ? swizzled(condition, XXYY) : condition;
    values.emit(instr, negative === null ? 'UCMP' : 'CMP', Layout.Channelwise, spread, a, b);
  }

  private tabled(instr: Instr): boolean {
    const { values } = this;
    const { op, type } = instr;
    const sourceBits = instr.src(0).type.bits;
    const isWide = sourceBits === 64 || type.bits === 64;
    const name = NAMES.get(rowKey(op, sourceBits, type.bits)) ?? (isWide ? undefined : SYNONYMS.get(op));
    if (name === undefined) return false;
    const sources: Operand[] = [];
    for (let i = 0; i < instr.arity; i++) sources.push(this.source(instr, i));
    if (isWide) this.byWideLanes(instr, name, sources);
    else if (SCALAR_OPCODES.has(name)) this.byChannels(instr, name, sources);
    else values.emit(instr, name, Layout.Channelwise, ...sources);
    return true;
  }

  /** One instruction for each channel, or for each set of channels that read the same. */
  private byChannels(instr: Instr, name: string, sources: Operand[]): void {
    const { values } = this;
    const { mask, sat } = values.view.destination(instr);
    const groups = new Map<number, number>();
    for (let channel = 0; channel < 4; channel++) {
      const key = sources.reduce((sum, { swizzle }) => 4 * sum + componentOf(swizzle, channel), 0);
      if ((mask >> channel) & 1) groups.set(key, (groups.get(key) ?? 0) | (1 << channel));
    }
    // The destination may be a register that a later channel still reads.
    const result = values.code.temporary(mask);
    for (const group of groups.values()) {
      const lanes = sources.map((source) => lane(source, 31 - Math.clz32(group)));
      values.code.emit(name, Layout.Replicated, masked(result, group), ...lanes).sat = sat;
    }
    values.define(instr, result, true);
  }

  /** Drivers differ in which channels two lanes of mixed sizes take, but not where both lanes read the same. */
  private byWideLanes(instr: Instr, name: string, sources: Operand[]): void {
    const { values } = this;
    const { mask } = values.view.destination(instr);
    const result = values.code.temporary(values.maskOf(instr));
    const isWide = (i: number): boolean => instr.src(i).type.bits === 64;
    if (instr.type.bits === 64 && sources.every((_, i) => isWide(i) && instr.op.inputs[i].bits !== FREE)) {
      values.code.emit(name, Layout.Paired, result, ...sources);
    } else {
      for (let k = 0; k < instr.type.components; k++) {
        if (!((mask >> k) & 1)) continue;
        const pair = swizzleOf([2 * k, 2 * k + 1, 2 * k, 2 * k + 1]);
        const lanes = sources.map((source, i) => (isWide(i) ? swizzled(source, pair) : lane(source, k)));
        values.code.emit(name, Layout.Paired, masked(result, instr.type.bits === 64 ? 3 << (2 * k) : 1 << k), ...lanes);
      }
    }
    values.define(instr, result);
  }
}

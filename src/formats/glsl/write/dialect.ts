/** How GLSL spells values, for the rebuilding of source. */
import { type Bits, decodeFloat, decodeInt } from '../../../ir/bits.ts';
import { type Deref, Flag, type Instr, type Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { BOOL, I32, pointerType, type StructType, scalarOf, type Type, U32, U64, withBase } from '../../../ir/types.ts';
import { Dialect, type Features } from '../../source/rebuild/dialect.ts';
import { floatDigits, unsignedDigits } from '../../source/rebuild/literals.ts';
import type { Local } from '../../source/rebuild/outline.ts';
import type { Declaration, Repetition, Statement } from '../../source/rebuild/statements.ts';
import { Expr, Precedence } from '../../source/rebuild/syntax.ts';
import { ARRAY_VALUES, GPU_SHADER_5 } from '../read/dialect.ts';
import { helperFor, repack } from './bits.ts';
import { builtinFor } from './built-ins.ts';
import { type Counters, isCounted, recount } from './counted-loops.ts';
import { glslFunctions, isForDoubles } from './functions.ts';
import { requireExtensions, specialIntrinsic } from './intrinsics.ts';
import type { GlslNames } from './names.ts';
import { choosesResource } from './operations.ts';
import { lengthText } from './specializations.ts';
import type { Target } from './target.ts';
import { textureCall } from './textures.ts';
import { declaredType, Types } from './types.ts';

const FEATURES: Features = {
  conditional: true,
  swizzleStores: true,
  mutableParameters: true,
  commas: true,
  continuing: false,
  provesUniformity: false,
};

const VECTOR_COMPARISONS = new Map([
  ['<', 'lessThan'],
  ['>', 'greaterThan'],
  ['<=', 'lessThanEqual'],
  ['>=', 'greaterThanEqual'],
  ['==', 'equal'],
  ['!=', 'notEqual'],
]);

/** The sources that a function also takes as scalars, all of them or none. */
const SCALAR_SOURCES = new Map([
  ...[Op.fmin, Op.fmax, Op.imin, Op.imax, Op.umin, Op.umax, Op.fmod].map((op) => [op, [1]] as const),
  ...[Op.fclamp, Op.iclamp, Op.uclamp].map((op) => [op, [1, 2]] as const),
  [Op.flrp, [2]],
  [Op.fstep, [0]],
  [Op.fsmoothstep, [0, 1]],
] as [typeof Op.fmin, readonly number[]][]);

const BITWISE = /^([&|^%]|<<|>>)$/;
/** Whole numbers up to this fit an `int` of any precision. */
const SMALL = 255;
const FLOAT_SUFFIXES: Record<number, string> = { 16: 'hf', 32: '', 64: 'lf' };
const FLOAT_NAMES: Record<number, string> = { 16: 'float16', 32: 'float', 64: 'double' };
/** Marks the conversion of a bool to a number, so that a test of that number can use the bool. */
const FROM_BOOL = 'bool';

/** The operations whose result `precise` protects from being fused or regrouped. */
const isContractible = ({ op }: Instr): boolean => op.kind === 'alu' && op.output.base === 'float' && op !== Op.column;

/** A tessellation control shader must write `gl_InvocationID` itself as the index of its outputs. */
const isInvocationId = (value: Instr): boolean =>
  value.op === Op.load_deref && value.src(0).variable?.qualifiers.builtin === 'InvocationId';

export class GlslDialect extends Dialect {
  readonly features = FEATURES;
  readonly types: Types;
  /** Values that have a variable for the sake of its precision. */
  readonly raised = new Set<Value>();
  /** Only GLSL ES 1.00 has rules about them. */
  counters: Counters | null = null;

  constructor(
    readonly target: Target,
    override readonly names: GlslNames,
    minify: boolean,
  ) {
    super(target.module, names, minify);
    this.types = new Types(target, names, (length) => lengthText(this, length));
  }

  typeName(type: Type): string {
    return this.types.name(type, this.current);
  }

  memberName(struct: StructType, index: number): string {
    return this.types.memberName(struct, index);
  }

  declaration({ values, type, name, isRelaxed }: Local): string {
    const [first] = values;
    const qualifiers = first.op === Op.deref_var ? first.variable!.qualifiers : null;
    const isPrecise = qualifiers
      ? qualifiers.precise
      : values.some((value) => value.has(Flag.Exact) && isContractible(value));
    const precision = qualifiers ? qualifiers.precision : isRelaxed ? 'mediump' : 'highp';
    return (
      (isPrecise && this.target.has(GPU_SHADER_5) ? 'precise ' : '') + this.types.declare(type, name, precision, first)
    );
  }

  override needsName(value: Instr): boolean {
    if (this.raised.size > 0 && this.raised.has(value)) return !this.isAlwaysNested(value);
    if (!value.has(Flag.Exact) || !isContractible(value) || !this.target.has(GPU_SHADER_5)) return false;
    // `precise` on a variable covers all that flows into it.
    return value.uses().some(({ user }) => {
      if (user.op === Op.store_deref) return !user.src(0).variable?.qualifiers.precise;
      return !user.has(Flag.Exact) || !isContractible(user);
    });
  }

  override isAlwaysNested(value: Instr): boolean {
    return this.target.stage === 'tess_control' ? isInvocationId(value) : this.counters?.formulas.has(value) === true;
  }

  override isKeptApart(value: Instr): boolean {
    return this.counters?.counters.has(value) === true;
  }

  override restateLoop(loop: Repetition, declare: (name: string, value: Expr) => Declaration): Statement[] {
    if (this.counters === null || isCounted(loop, this.counters)) return [loop];
    this.target.module.warn(
      'this loop has no constant count, so it is written with a counter that never advances',
      loop,
    );
    return recount(loop, this, declare);
  }

  scalar(bits: Bits, type: Type, isConverted: boolean): Expr {
    if (type.kind === 'pointer') return this.cast(this.scalar(bits, U64, false), type);
    if (type.bits === 1) return this.literal(bits ? 'true' : 'false', type);
    if (type.bits !== 32 || type.base === 'uint') this.typeName(type);
    if (type.base === 'float') return this.float(bits, type, isConverted);
    if (type.bits < 32) {
      const number = type.base === 'int' ? decodeInt(bits, type.bits) : bits;
      return isConverted
        ? this.literal(String(number), type)
        : this.construct(type, [this.literal(String(number), I32)]);
    }
    // The least integer has no positive twin to put a minus before.
    const isLeast = type.base === 'int' && bits === (type.bits === 64 ? 1n << 63n : 0x8000_0000);
    if (isLeast && !this.target.isLegacy) {
      return this.construct(type, [this.scalar(bits, withBase(type, 'uint'), false)]);
    }
    const long = type.bits === 64 ? 'l' : '';
    if (type.base === 'int') {
      return this.literal(`${long ? BigInt.asIntN(64, bits as bigint) : decodeInt(bits, 32)}${long}`, type);
    }
    const isBare = this.minify && isConverted && bits <= SMALL;
    return this.literal(unsignedDigits(bits, this.minify) + (isBare ? '' : `u${long}`), type);
  }

  private float(bits: Bits, type: Type, isConverted: boolean): Expr {
    const value = decodeFloat(bits, type.bits);
    if (Number.isFinite(value)) {
      const digits = floatDigits(
        value,
        type.bits,
        this.minify,
        isConverted && type.bits === 32 && Math.abs(value) <= SMALL,
      );
      return this.literal(digits + FLOAT_SUFFIXES[type.bits], type);
    }
    if (type.bits === 32 && this.target.since(330, 300)) return this.cast(this.scalar(bits, U32, false), type);
    return this.binary('/', this.number(Number.isNaN(value) ? 0 : Math.sign(value), type), this.number(0, type), type);
  }

  override composite(bits: readonly Bits[], type: Type): Expr {
    const isDiagonal =
      type.columns > 1 &&
      bits.every((word, i) => (i % type.components === Math.floor(i / type.components) ? word === bits[0] : !word));
    return isDiagonal
      ? this.construct(type, [this.scalar(bits[0], scalarOf(type), true)])
      : super.composite(bits, type);
  }

  override aggregate(type: Type, parts: readonly Expr[]): Expr | null {
    const isPossible = type.kind === 'struct' ? !this.types.padding.has(type) : this.target.has(ARRAY_VALUES);
    return isPossible ? super.aggregate(type, parts) : null;
  }

  cast(expr: Expr, type: Type): Expr {
    const from = expr.type;
    if (from.kind === 'pointer' && type.kind === 'pointer' && from.pointee === type.pointee) return expr;
    if (from.kind === 'pointer' || type.kind === 'pointer') {
      const address =
        from.kind === 'pointer' ? this.construct(U64, [expr]) : from === U64 ? expr : this.cast(expr, U64);
      if (type.kind !== 'pointer') return type === U64 ? address : this.cast(address, type);
      return this.construct(type, [from.kind === 'pointer' ? expr : address]);
    }
    if (type.bits === 1 && expr.operator === FROM_BOOL) return expr.right!;
    if (from.bits === 1 || type.bits === 1 || (from.base !== 'float' && type.base !== 'float')) {
      return this.convert(expr, type);
    }
    this.target.require('330 300es ARB_shader_bit_encoding ARB_gpu_shader5', 'the bits of a float', this.current);
    const integer = from.base === 'float' ? type : from;
    this.typeName(integer);
    const [float, whole] = [FLOAT_NAMES[type.bits], integer.base + (type.bits === 32 ? '' : type.bits)];
    const [source, result] = from.base === 'float' ? [float, whole] : [whole, float];
    return this.call(`${source}BitsTo${result[0].toUpperCase()}${result.slice(1)}`, [expr], type);
  }

  override convert(expr: Expr, type: Type): Expr {
    const converted = this.construct(type, [expr]);
    if (expr.type.bits === 1) {
      converted.operator = FROM_BOOL;
      converted.right = expr;
    }
    return converted;
  }

  override compare(operator: string, left: Expr, right: Expr, type: Type): Expr {
    if (left.operator === FROM_BOOL && right.isLiteral && /^(\w+\()?0u?\)?$/.test(right.text)) {
      if (operator === '!=') return left.right!;
      if (operator === '==' && type === BOOL) return this.not(left.right!);
    }
    if (type === BOOL) return this.binary(operator, left, right, type);
    const comparison = this.call(VECTOR_COMPARISONS.get(operator)!, [left, right], type);
    comparison.operator = VECTOR_COMPARISONS.get(operator)!;
    comparison.left = left;
    comparison.right = right;
    return comparison;
  }

  override takesScalar(operator: string, isRight: boolean): boolean {
    return isRight || (operator !== '<<' && operator !== '>>');
  }

  override arithmetic(operator: string, instr: Instr): Expr {
    if (this.target.isLegacy && instr.type.bits > 1 && BITWISE.test(operator)) {
      this.target.require('130 300es EXT_gpu_shader4', `the operator '${operator}'`, instr);
    }
    return super.arithmetic(operator, instr);
  }

  override shiftCount(instr: Instr): Type['base'] {
    const count = instr.src(1);
    return count.type.base === 'int' || (count.isConstant && count.constant.every((bits) => bits < 64))
      ? 'int'
      : 'uint';
  }

  select(instr: Instr): Expr {
    const [whenTrue, whenFalse] = [this.source(instr, 1), this.source(instr, 2)];
    if (this.isSplat(instr.use(0))) return this.conditional(this.firstChannel(instr, 0), whenTrue, whenFalse);
    return this.call('mix', [whenFalse, whenTrue, this.source(instr, 0)], instr.type);
  }

  private conditional(condition: Expr, whenTrue: Expr, whenFalse: Expr): Expr {
    if (condition.operator === '!') return this.conditional(condition.right!, whenFalse, whenTrue);
    const test = condition.precedence === Precedence.Conditional ? `(${condition.text})` : condition.text;
    const first = whenTrue.precedence === Precedence.Conditional && !this.minify ? `(${whenTrue.text})` : whenTrue.text;
    return new Expr(`${test} ? ${first} : ${whenFalse.text}`, whenTrue.type, Precedence.Conditional);
  }

  /** Minified text has only the brackets that C's order needs. */
  override needsBrackets(precedence: Precedence, operand: Expr, isRight: boolean): boolean {
    if (!this.minify) return super.needsBrackets(precedence, operand, isRight);
    return isRight ? operand.precedence <= precedence : operand.precedence < precedence;
  }

  nonUniform(expr: Expr): Expr {
    return this.target.obtain('EXT_nonuniform_qualifier') ? this.call('nonuniformEXT', [expr], expr.type) : expr;
  }

  override index(deref: Deref): Expr {
    const index = isInvocationId(deref.src(1)) ? this.source(deref, 1, 'int') : super.index(deref);
    return deref.has(Flag.NonUniform) && choosesResource(deref) ? this.nonUniform(index) : index;
  }

  override path(deref: Deref): Expr {
    if (deref.op === Op.deref_cast) {
      const reference = this.cast(this.source(deref, 0), pointerType(deref.type));
      return deref.type.kind === 'struct' && deref.type.block
        ? reference
        : this.postfix(reference, '.value', deref.type);
    }
    const { root } = deref;
    // No variable need have the type of a reference that is made from an address.
    if (root.op === Op.deref_cast) this.types.register(pointerType(root.type), false);
    const parent = deref.src(0);
    if (parent.type.kind !== 'struct') {
      // A built-in for each vertex is a member of gl_in or gl_out.
      const array =
        parent.op === Op.deref_var && !parent.variable!.qualifiers.parameter && parent.mode.startsWith('shader_')
          ? this.global(parent)
          : null;
      if (array?.right) return new Expr(`${array.text}[${this.index(deref).text}].${array.right.text}`, deref.type);
      return super.path(deref);
    }
    const member = parent.type.members[deref.imm];
    const name =
      member.qualifiers.builtin === undefined
        ? this.memberName(parent.type, deref.imm)
        : builtinFor(this.target, member.qualifiers, deref.mode, deref).name;
    const container = this.value(parent);
    return container.text === ''
      ? new Expr(name, declaredType(member))
      : this.postfix(container, `.${name}`, declaredType(member));
  }

  override operation(instr: Instr): Expr {
    const { op, type } = instr;
    if (op === Op.load_deref || op.kind === 'deref') return super.operation(instr);
    this.current = instr;
    if (op.kind === 'texture') return textureCall(this, instr);
    if (op.kind === 'intrinsic') requireExtensions(this.target, instr);
    const special = op.kind === 'intrinsic' ? specialIntrinsic(this, instr) : null;
    if (special !== null) return special;
    const known = glslFunctions().get(op);
    if (known !== undefined) {
      if (!isForDoubles(instr)) this.target.require(known.needs, `'${known.name}'`, instr);
      return this.builtin(known.name, instr);
    }
    if (op === Op.imod) return this.arithmetic('%', instr);
    if (op === Op.bitcast) return repack(this, this.source(instr, 0), type);
    if (op === Op.inot && type !== BOOL && type.bits === 1) return this.call('not', this.sources(instr), type);
    if (op === Op.inot && type.bits > 1) this.target.require('130 300es EXT_gpu_shader4', "the operator '~'", instr);
    if (op.kind === 'intrinsic') throw this.target.refusal(`the operation ${op.name}`, instr);
    return super.operation(instr);
  }

  private builtin(name: string, instr: Instr): Expr {
    const { op, type } = instr;
    if (op === Op.fsat) {
      return this.call(name, [this.source(instr, 0), this.number(0, type), this.number(1, type)], type);
    }
    if (op === Op.bany || op === Op.ball) {
      const vector = this.source(instr, 0);
      if (vector.type === BOOL) return vector;
      const isWhole = vector.operator === (op === Op.ball ? 'equal' : 'notEqual');
      return isWhole
        ? this.binary(op === Op.ball ? '==' : '!=', vector.left!, vector.right!, BOOL)
        : this.call(name, [vector], BOOL);
    }
    const scalars = type.components > 1 ? SCALAR_SOURCES.get(op) : undefined;
    const shortens = scalars?.every((index) => this.isSplat(instr.use(index)));
    const args: Expr[] = [];
    for (let i = 0; i < instr.arity; i++) {
      const isField = name.startsWith('bitfield') && op.input(i).width === 1;
      args.push(
        shortens && scalars!.includes(i)
          ? this.firstChannel(instr, i)
          : this.source(instr, i, isField ? 'int' : undefined),
      );
    }
    if (name === 'frexp' || name.endsWith('Extended')) {
      return this.call(helperFor(this, name, instr, args[0].type), args, type);
    }
    return this.call(name, args, type);
  }

  /** `mat3(m)` where the columns are the upper left of another matrix, and one flat list where that is shorter. */
  override matrix(columns: Expr[], type: Type): Expr {
    const [, whole, swizzle = ''] = /^([\w.]+(?:\[\w+\])?)\[0\](\.xyz?)?$/.exec(columns[0].text) ?? [];
    const isCorner =
      whole !== undefined &&
      this.isMatrix(columns[0]) &&
      columns.every(({ text }, i) => text === `${whole}[${i}]${swizzle}`);
    if (isCorner && this.target.since(120, 100)) return this.construct(type, [new Expr(whole, type)]);
    return this.minify
      ? this.construct(
          type,
          columns.flatMap((column) => column.parts ?? column),
        )
      : super.matrix(columns, type);
  }

  /** Whether a column, perhaps swizzled, was picked from a matrix and not from an array. */
  private isMatrix(column: Expr): boolean {
    const { container } = column;
    return container !== null && (container.type.columns > 1 || (container.container?.type.columns ?? 0) > 1);
  }
}

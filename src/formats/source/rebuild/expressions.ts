/** Values of the IR as expressions, as far as GLSL and WGSL spell them alike. */
import { isUntyped, wantedType } from '../../../analysis/value-types.ts';
import { type Bits, decode, encode } from '../../../ir/bits.ts';
import type { Deref, Instr, Use, Value } from '../../../ir/instr.ts';
import type { Func } from '../../../ir/module.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import {
  appendChannel,
  broadcast,
  componentOf,
  compose,
  isBroadcast,
  type Swizzle,
  widthOf,
} from '../../../ir/swizzle.ts';
import {
  type BaseType,
  BOOL,
  childType,
  type StructType,
  scalarOf,
  type Type,
  vectorOf,
  withBase,
  withoutArrays,
} from '../../../ir/types.ts';
import { isReadOnly } from './effects.ts';
import { mat_add, mat_sub } from './matrices.ts';
import { nodeOf, Role } from './outline.ts';
import { type Expr, Precedence, Syntax } from './syntax.ts';
import { isLogical } from './tidy.ts';

const OPERATORS = new Map<Opcode, string>([
  ...operators('+', Op.fadd, Op.iadd, mat_add),
  ...operators('-', Op.fsub, Op.isub, mat_sub),
  ...operators('*', Op.fmul, Op.imul, Op.mat_times_scalar, Op.mat_times_vec, Op.vec_times_mat, Op.mat_times_mat),
  ...operators('/', Op.fdiv, Op.idiv, Op.udiv),
  ...operators('%', Op.irem, Op.umod),
  ...operators('&', Op.iand),
  ...operators('|', Op.ior),
  ...operators('^', Op.ixor),
  ...operators('<<', Op.ishl),
  ...operators('>>', Op.ishr, Op.ushr),
]);

/** Each comparison's operator, and the one for its sources the other way round. */
const COMPARISONS = new Map<Opcode, string[]>([
  ...operators(['<', '>'], Op.flt, Op.ilt, Op.ult),
  ...operators(['>=', '<='], Op.fge, Op.ige, Op.uge),
  ...operators(['==', '=='], Op.feq, Op.ieq),
  ...operators(['!=', '!='], Op.fneu, Op.ine),
]);

const CONVERSIONS = [Op.f2f, Op.f2i, Op.f2u, Op.i2f, Op.u2f, Op.i2i, Op.u2u, Op.b2f, Op.b2i];

function operators<Spelling>(spelling: Spelling, ...ops: Opcode[]): [Opcode, Spelling][] {
  return ops.map((op) => [op, spelling]);
}

export function isNested(value: Value): boolean {
  return !value.floats && nodeOf(value).role === Role.Nested;
}

/** People put what varies most on the left of a comparison. */
function liveliness(value: Value): number {
  if (value.floats) return value.op === Op.param ? 2 : 0;
  if (value.op === Op.phi && value.block!.prev === null) return 3;
  const variable = value.op === Op.load_deref ? value.src(0).variable : null;
  return isReadOnly(variable) && variable!.mode !== 'shader_in' && variable!.mode !== 'system_value' ? 1 : 2;
}

function readsBetterSwapped(left: Value, right: Value): boolean {
  const difference = liveliness(right) - liveliness(left);
  return difference === 0 ? isNested(left) && isNested(right) && right.span < left.span : difference > 0;
}

export function swizzleLetters(swizzle: Swizzle): string {
  let letters = '.';
  for (let channel = 0; channel < widthOf(swizzle); channel++) letters += 'xyzw'[componentOf(swizzle, channel)];
  return letters;
}

export abstract class Expressions extends Syntax {
  /** The latest declaration among the locals that were mentioned since it was last reset. */
  newest = 0;
  /** The instruction that is being written, for the place of a refusal. */
  current: Instr | undefined;
  private readonly constants = new Map<Value, Expr>();

  /** The name of a type, as a constructor and in a declaration. */
  abstract typeName(type: Type): string;

  /** One scalar. `isConverted` says that it stands in a constructor, which may allow a shorter spelling. */
  abstract scalar(bits: Bits, type: Type, isConverted: boolean): Expr;

  /** The same bits as another type of the same shape. */
  abstract cast(expr: Expr, type: Type): Expr;

  /** A variable of the module (given its deref), or a specialisation. */
  abstract global(value: Value): Expr;

  abstract functionName(fn: Func): string;

  abstract memberName(struct: StructType, index: number): string;

  /**
   * Any instruction but a jump, a phi, a store and a copy. Override it for all that the language spells in its own
   * way, and end with `super.operation(instr)`. The result may have another base type than the instruction.
   */
  operation(instr: Instr): Expr {
    const { op, type } = instr;
    if (op.kind === 'deref') return this.path(instr);
    if (op === Op.load_deref) return this.value(instr.src(0));
    if (op === Op.mov) return this.source(instr, 0);
    if (op === Op.vec) return this.gather(instr, type.components);
    if (op === Op.call) return this.invocation(instr);
    const operator = OPERATORS.get(op);
    if (operator !== undefined) return this.arithmetic(operator, instr);
    const comparison = COMPARISONS.get(op);
    if (comparison !== undefined) {
      const first = readsBetterSwapped(instr.src(0), instr.src(1)) ? 1 : 0;
      return this.compare(comparison[first], this.source(instr, first), this.source(instr, 1 - first), type);
    }
    if (op === Op.fneg || op === Op.ineg) return this.unary('-', this.source(instr, 0));
    if (op === Op.inot) {
      return type === BOOL
        ? this.not(this.source(instr, 0))
        : this.unary(type.bits === 1 ? '!' : '~', this.source(instr, 0));
    }
    if (op === Op.frcp) return this.binary('/', this.number(1, type), this.source(instr, 0), type);
    if (CONVERSIONS.includes(op)) return this.convert(this.source(instr, 0), type);
    if (op === Op.mat) return this.matrix(this.sources(instr), type);
    if (op === Op.column) return this.postfix(this.source(instr, 0), `[${instr.imm}]`, type);
    if (op === Op.vector_extract) return this.postfix(this.source(instr, 0), `[${this.source(instr, 1).text}]`, type);
    if (op === Op.bcsel) return this.choice(instr);
    throw instr.block!.list.fn.module.error(`${op.name} cannot be written in this language`, instr);
  }

  /** A comparison of scalars, or of vectors channel by channel. */
  compare(operator: string, left: Expr, right: Expr, type: Type): Expr {
    return this.binary(operator, left, right, type);
  }

  /** A `bcsel` that is no `&&` or `||`. With `features.conditional`, one on a single condition must be `?:`. */
  abstract select(instr: Instr): Expr;

  construct(type: Type, parts: readonly Expr[]): Expr {
    const expr = this.call(this.typeName(type), parts, type);
    if (parts.length > 1 && type.columns === 1) expr.parts = parts;
    return expr;
  }

  /** A scalar like those of `type`. */
  number(value: number, type: Type): Expr {
    return this.scalar(encode(value, type), scalarOf(type), false);
  }

  convert(expr: Expr, type: Type): Expr {
    return this.construct(type, [expr]);
  }

  /** A small matrix of scalars is written as one list. */
  matrix(columns: Expr[], type: Type): Expr {
    const isFlat = (this.minify || type.columns < 3) && columns.every(({ parts }) => parts?.length === type.components);
    return this.construct(type, isFlat ? columns.flatMap(({ parts }) => parts!) : columns);
  }

  /** With four components, as a texel has. */
  padded(texel: Expr): Expr {
    const zeros = new Array<Expr>(4 - texel.type.components).fill(this.scalar(0, scalarOf(texel.type), true));
    return zeros.length === 0 ? texel : this.construct(vectorOf(texel.type, 4), [texel, ...zeros]);
  }

  /** The constructor of a struct or an array, or null where the language has none for it. */
  aggregate(type: Type, parts: readonly Expr[]): Expr | null {
    return this.call(this.typeName(type), parts, type);
  }

  /** What a call passes for a parameter. */
  argument(call: Instr, index: number): Expr {
    return this.source(call, index);
  }

  /** How a function's body mentions a parameter that is passed as a deref, given its name. */
  reference(name: Expr, _param: Deref): Expr {
    return name;
  }

  /** A value as it is produced: its variable, or its whole text. For a deref, the memory that it names. */
  value(value: Value): Expr {
    if (value.floats) {
      if (isUntyped(value)) return this.read(value, value.type.components, value.type);
      const variable = value.op === Op.deref_var ? value.variable! : null;
      const isOwn = variable
        ? variable.mode === 'function_temp' || variable.qualifiers.parameter
        : value.op === Op.param;
      if (!isOwn) return this.global(value);
    }
    const { local } = nodeOf(value);
    if (local === null) return this.operation(value);
    if (local.declaredAt > this.newest) this.newest = local.declaredAt;
    return local.expr!;
  }

  /** A source, swizzled, in the type that its instruction wants or else in `base`. */
  source(instr: Instr, index: number, base?: BaseType): Expr {
    const use = instr.use(index);
    if (use.def.op.kind === 'deref') return this.value(use.def);
    return this.read(use.def, use.swizzle, base === undefined ? wantedType(use, index) : withBase(use.def.type, base));
  }

  sources(instr: Instr): Expr[] {
    const sources: Expr[] = [];
    for (let i = 0; i < instr.arity; i++) sources.push(this.source(instr, i));
    return sources;
  }

  /** Whether a source reads one number in all its channels. */
  isSplat({ def, swizzle }: Use): boolean {
    if (def.type.columns > 1) return false;
    if (isBroadcast(swizzle)) return true;
    if (def.isConstant) {
      const first = def.constant[componentOf(swizzle, 0)];
      for (let i = 1; i < widthOf(swizzle); i++) if (def.constant[componentOf(swizzle, i)] !== first) return false;
      return true;
    }
    return def.op === Op.mov && isNested(def) && isBroadcast(compose(def.use(0).swizzle, swizzle));
  }

  /** The first channel of a source: all that there is to one that `isSplat`. */
  firstChannel(instr: Instr, index: number, base?: BaseType): Expr {
    const use = instr.use(index);
    const wanted = base === undefined ? wantedType(use, index) : withBase(use.def.type, base);
    return this.read(use.def, broadcast(componentOf(use.swizzle, 0)), wanted);
  }

  /** Some channels of a value. `wanted` is the type of the whole value as it is to be read. */
  read(value: Value, swizzle: Swizzle, wanted: Type): Expr {
    const isWhole = swizzle === value.type.components;
    const type = isWhole ? wanted : vectorOf(wanted, widthOf(swizzle));
    if (isUntyped(value)) return isWhole ? this.wholeConstant(value, type) : this.constant(value, swizzle, type);
    if (value.op === Op.mov && isNested(value)) {
      const use = value.use(0);
      const whole = wanted.kind === 'pointer' ? wanted : withBase(use.def.type, wanted.base);
      return this.read(use.def, compose(use.swizzle, swizzle), whole);
    }
    // The channel may be a literal, which must be spelled in the wanted type: WGSL has no `u32(-1)`.
    if (value.op === Op.vec && isNested(value) && widthOf(swizzle) === 1) {
      const use = value.use(componentOf(swizzle, 0));
      return this.read(use.def, use.swizzle, withBase(use.def.type, wanted.base));
    }
    const expr = isWhole ? this.value(value) : this.swizzled(value, swizzle);
    return expr.type === type ? expr : this.cast(expr, type);
  }

  /** Some channels of a `vec`, as one constructor. Neighbours from the same value are read together. */
  gather(vec: Instr, channels: Swizzle): Expr {
    const width = widthOf(channels);
    const type = vectorOf(vec.type, width);
    const parts: Expr[] = [];
    for (let channel = 0; channel < width; ) {
      const def = vec.src(componentOf(channels, channel));
      let swizzle = 0;
      for (; channel < width && vec.src(componentOf(channels, channel)) === def; channel++) {
        swizzle = appendChannel(swizzle, componentOf(vec.use(componentOf(channels, channel)).swizzle, 0));
      }
      const wanted = withBase(def.type, type.base);
      if (widthOf(swizzle) === width) return this.read(def, swizzle, wanted);
      if (!isUntyped(def) && (def.type.components > 1 || isNested(def))) {
        const part = this.read(def, swizzle, wanted);
        parts.push(...(part.parts ?? [part]));
        continue;
      }
      for (let i = 0; i < widthOf(swizzle); i++) {
        const component = componentOf(swizzle, i);
        parts.push(
          isUntyped(def) ? this.scalar(bitsOf(def, component), scalarOf(type), true) : this.read(def, 1, wanted),
        );
      }
    }
    return this.construct(type, parts);
  }

  private swizzled(value: Value, swizzle: Swizzle): Expr {
    if (value.op === Op.vec && isNested(value) && isAscending(swizzle)) return this.gather(value, swizzle);
    const expr = this.value(value);
    const type = vectorOf(expr.type, widthOf(swizzle));
    if (value.type.components === 1) return this.construct(type, [expr]);
    return this.postfix(expr, swizzleLetters(swizzle), type);
  }

  private wholeConstant(value: Value, type: Type): Expr {
    let expr = this.constants.get(value);
    if (expr?.type !== type) {
      expr = this.constant(value, value.type.components, type);
      this.constants.set(value, expr);
    }
    return expr;
  }

  private constant(value: Value, swizzle: Swizzle, type: Type): Expr {
    if (type.components === 1) return this.scalar(bitsOf(value, componentOf(swizzle, 0)), type, false);
    const bits: Bits[] = [];
    for (let i = 0; i < type.components * type.columns; i++) {
      bits.push(bitsOf(value, type.columns > 1 ? i : componentOf(swizzle, i)));
    }
    const expr = this.composite(bits, type);
    expr.isLiteral = true;
    return expr;
  }

  /** A constant vector or matrix. */
  composite(bits: readonly Bits[], type: Type): Expr {
    const isSplat = type.columns === 1 && bits.every((word) => word === bits[0]);
    const element = scalarOf(type);
    return this.construct(
      type,
      (isSplat ? [bits[0]] : bits).map((word) => this.scalar(word, element, true)),
    );
  }

  /** One step of a deref chain. */
  path(deref: Deref): Expr {
    const parent = deref.src(0);
    const { type } = deref;
    if (parent.type.kind === 'struct') {
      return this.postfix(this.value(parent), `.${this.memberName(parent.type, deref.imm)}`, type);
    }
    const index = deref.src(1);
    const container = this.value(parent);
    // A built-in or a member of a buffer may be declared with another base than the IR gives it.
    const element = withoutArrays(type).kind === 'numeric' ? childType(container.type) : type;
    const isComponent = index.isConstant && parent.type.columns === 1;
    return this.postfix(
      container,
      isComponent ? swizzleLetters(broadcast(index.uintAt())) : `[${this.index(deref).text}]`,
      element,
    );
  }

  /** The index of a `deref_array`. */
  index(deref: Deref): Expr {
    return this.source(deref, 1);
  }

  private invocation(call: Instr): Expr {
    const result = resultParameter(call.callee);
    const args: Expr[] = [];
    for (let i = 0; i < call.arity - (result === null ? 0 : 1); i++) args.push(this.argument(call, i));
    return this.call(this.functionName(call.callee), args, result?.type ?? call.type);
  }

  /** Whether an operator takes a scalar beside a vector. */
  takesScalar(operator: string, _isRight: boolean): boolean {
    return operator === '+' || operator === '-' || operator === '*' || operator === '/' || operator === '%';
  }

  /** The base that the count of a shift is written in. */
  shiftCount(_shift: Instr): BaseType {
    return 'uint';
  }

  /** An instruction with two sources as an operator. */
  arithmetic(operator: string, instr: Instr): Expr {
    const { type, op } = instr;
    if (type.bits === 1) {
      const logical = operator === '^' ? '!=' : type === BOOL ? operator + operator : operator;
      return this.compare(logical, this.source(instr, 0), this.source(instr, 1), type);
    }
    const mayShorten = type.components > 1 && op.output.width === 0;
    const shortensRight = mayShorten && this.takesScalar(operator, true) && this.isSplat(instr.use(1));
    const shortensLeft =
      mayShorten && !shortensRight && this.takesScalar(operator, false) && this.isSplat(instr.use(0));
    const left = shortensLeft ? this.firstChannel(instr, 0) : this.source(instr, 0);
    if (operator === '+' && (shortensRight || type.components === 1) && isNegative(instr.use(1), type)) {
      return this.binary('-', left, this.magnitude(instr.use(1), type), type);
    }
    const base = operator === '<<' || operator === '>>' ? this.shiftCount(instr) : undefined;
    const right = shortensRight ? this.firstChannel(instr, 1, base) : this.source(instr, 1, base);
    if (operator === '+' && right.operator === '-' && right.left === null) {
      return this.binary('-', left, right.right!, type);
    }
    const commutes = operator === '+' || op === Op.fmul || op === Op.imul;
    const precedence = operator === '+' ? Precedence.Sum : Precedence.Product;
    const savesBrackets = commutes && right.precedence === precedence && left.precedence > precedence;
    return this.minify && savesBrackets
      ? this.binary(operator, right, left, type)
      : this.binary(operator, left, right, type);
  }

  private magnitude({ def, swizzle }: Use, type: Type): Expr {
    const bits = def.constant[componentOf(swizzle, 0)] as number;
    return this.scalar(type.base === 'float' ? bits - 0x8000_0000 : 0x1_0000_0000 - bits, scalarOf(type), false);
  }

  private choice(instr: Instr): Expr {
    const [condition, whenTrue, whenFalse] = [instr.src(0), instr.src(1), instr.src(2)];
    if (instr.type !== BOOL || !isLogical(condition, whenTrue, whenFalse)) return this.select(instr);
    const test = this.source(instr, 0);
    if (whenFalse === condition || whenFalse.isConstant) {
      const isAnd = whenFalse === condition || whenFalse.uintAt() === 0;
      if (whenTrue.isConstant && (whenTrue.uintAt() !== 0) === isAnd) return isAnd ? test : this.not(test);
      return this.binary(isAnd ? '&&' : '||', isAnd ? test : this.not(test), this.source(instr, 1), BOOL);
    }
    const isOr = whenTrue === condition || whenTrue.uintAt() !== 0;
    return this.binary(isOr ? '||' : '&&', isOr ? test : this.not(test), this.source(instr, 2), BOOL);
  }
}

/** The parameter through which a function returns a struct or an array. The text returns it as a value. */
export function resultParameter({ params }: Func): Deref | null {
  const last = params.at(-1);
  return last?.op === Op.deref_var && last.variable!.qualifiers.parameter === 'result' ? last : null;
}

function bitsOf(value: Value, index: number): Bits {
  return value.isConstant ? value.constant[index] : value.type.bits === 64 ? 0n : 0;
}

/** Whether a source is a constant that reads better subtracted: a negative number, or a small step down. */
function isNegative({ def, swizzle }: Use, type: Type): boolean {
  if (!def.isConstant || type.bits !== 32) return false;
  const bits = def.constant[componentOf(swizzle, 0)] as number;
  return type.base === 'float' ? decode(bits, type) < 0 : bits > (type.base === 'int' ? 0x8000_0000 : 0xffff_0000);
}

/** Whether a swizzle reads each component at most once, in order. */
function isAscending(swizzle: Swizzle): boolean {
  for (let i = 1; i < widthOf(swizzle); i++) if (componentOf(swizzle, i) <= componentOf(swizzle, i - 1)) return false;
  return true;
}

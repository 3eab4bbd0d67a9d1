/**
 * Holds integers in floats, for hardware that has nothing else. That is exact up to 2^24. Loads convert as they read
 * (`asFloat`), and the only integers left are addresses, made by `f2i`. Run it after IO is lowered.
 *
 *     %q: i32 = idiv %a, 3     →     %q: f32 = ±floor((|%a| + 0.5) × frcp 3.0)
 *
 * What needs the bits of an integer, or its wrapping, is refused.
 */
import { Builder } from '../../ir/builder.ts';
import { after } from '../../ir/cursor.ts';
import type { Instr, Use, Value } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import type { OperandType } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { withBase } from '../../ir/types.ts';
import { forEachInstr } from '../../ir/walk.ts';
import { eachFunction, rewriteFunction } from '../pass.ts';
import { wholeQuotient } from './alu/division.ts';
import { resize } from './alu/helpers.ts';

type FloatForm = (b: Builder, x: Value, y: Value) => Value;

const magnitudeOfQuotient: FloatForm = (b, x, y) => b.ffloor(wholeQuotient(b, b.fabs(x), b.fabs(y)));

const quotient: FloatForm = (b, x, y) => {
  const magnitude = magnitudeOfQuotient(b, x, y);
  return b.bcsel(b.flt(b.fmul(x, y), 0), b.fneg(magnitude), magnitude);
};

const remainder: FloatForm = (b, x, y) => b.fsub(x, b.fmul(quotient(b, x, y), y));

const FLOAT_FORMS: Readonly<Partial<Record<keyof typeof Op, FloatForm>>> = {
  iadd: (b, x, y) => b.fadd(x, y),
  isub: (b, x, y) => b.fsub(x, y),
  imul: (b, x, y) => b.fmul(x, y),
  ineg: (b, x) => b.fneg(x),
  iabs: (b, x) => b.fabs(x),
  isign: (b, x) => b.fsign(x),
  imin: (b, x, y) => b.fmin(x, y),
  imax: (b, x, y) => b.fmax(x, y),
  ilt: (b, x, y) => b.flt(x, y),
  ige: (b, x, y) => b.fge(x, y),
  ieq: (b, x, y) => b.feq(x, y),
  ine: (b, x, y) => b.fneu(x, y),
  idiv: quotient,
  irem: remainder,
  imod: (b, x, y) => {
    const rest = remainder(b, x, y);
    return b.bcsel(b.flt(b.fmul(rest, y), 0), b.fadd(rest, y), rest);
  },
  i2f: (_, x) => x,
  f2i: (b, x) => b.ftrunc(x),
  b2i: (b, x) => b.convert(Op.b2f, x),
};

export const hasFloatForm = (name: string): boolean => Object.hasOwn(FLOAT_FORMS, name);

const LARGEST_EXACT = 2 ** 24;
const CONVERTING_LOADS = [
  Op.load_input,
  Op.load_uniform,
  Op.load_system_value,
  Op.load_ubo,
  Op.load_push_const,
  Op.load_constant,
];

export const isIntegerOperand = ({ base }: OperandType): boolean =>
  base === 'int' || base === 'uint' || base === 'integer';

/** Whether an ALU instruction computes on integers, as opposed to floats and 1-bit booleans. */
export function isIntegerAlu(instr: Instr): boolean {
  if (instr.op.kind !== 'alu') return false;
  return givesInteger(instr) || (isIntegerOperand(instr.op.inputs[0]) && instr.src(0).type.bits > 1);
}

const onlyMoves = ({ op }: Instr): boolean => op === Op.phi || op === Op.mov || op === Op.vec || op === Op.bcsel;

const givesInteger = ({ op, type }: Instr): boolean =>
  op.kind === 'alu' && type.bits > 1 && isIntegerOperand(op.output);

const takesInteger = (instr: Instr, index: number): boolean =>
  instr.src(index).type.bits > 1 && instr.op.kind !== 'texture' && isIntegerOperand(instr.op.input(index));

/** Constants and loads of words are converted for each use, since other uses may read them as floats. */
const convertsAtUse = (value: Value): boolean =>
  value.floats || (CONVERTING_LOADS.includes(value.op) && value.type.base !== 'float' && value.type.bits === 32);

/** Values are only bits, so this follows the moves from each integer operation to find those that are integers. */
function integersOf(fn: Func): Set<Value> {
  const integers = new Set<Value>();
  const add = (value: Value): unknown => value.type.bits > 1 && !convertsAtUse(value) && integers.add(value);
  forEachInstr(fn.body, (instr) => {
    if (givesInteger(instr)) add(instr);
    for (let i = 0; i < instr.arity; i++) if (takesInteger(instr, i)) add(instr.src(i));
  });
  for (const value of integers) {
    if (onlyMoves(value)) for (const { def } of value.sources()) add(def);
    for (const { user } of value.uses()) if (onlyMoves(user)) add(user);
  }
  return integers;
}

class IntToFloat {
  private readonly integers: Set<Value>;
  private readonly convertedLoads = new Map<Value, Value>();
  /** The conversions that make addresses, which stay. */
  private readonly addresses = new Set<Value>();

  constructor(private readonly fn: Func) {
    this.integers = integersOf(fn);
  }

  run(): boolean {
    for (const value of this.integers) this.check(value);
    // Sources first: once an operation is replaced, its result no longer shows that it was an integer.
    const converted = rewriteFunction(this.fn, (b, instr) => this.convertSources(b, instr));
    for (const load of this.convertedLoads.keys()) if (load.firstUse === null) load.remove();
    return rewriteFunction(this.fn, (b, instr) => isIntegerAlu(instr) && this.floatForm(b, instr)) || converted;
  }

  private refuse(what: string, at: Instr): never {
    throw this.fn.module.error(`the target has no integers, which ${what} needs`, at);
  }

  private check(value: Value): void {
    const { op, type } = value;
    if (type.bits !== 32) this.refuse(`an integer of ${type.bits} bits`, value);
    if (!onlyMoves(value) && !givesInteger(value)) this.refuse(type.base === 'float' ? 'a bit cast' : op.name, value);
    if (givesInteger(value) && !hasFloatForm(op.name)) this.refuse(op.name, value);
    for (const use of value.uses()) {
      const { user } = use;
      if (onlyMoves(user) || takesInteger(user, user.sources().indexOf(use))) continue;
      this.refuse(user.op.kind === 'alu' ? 'a bit cast' : user.op.name, user);
    }
  }

  private convertSources(b: Builder, instr: Instr): boolean {
    const movesIntegers = onlyMoves(instr) && this.integers.has(instr);
    if (movesIntegers) instr.type = withBase(instr.type, 'float');
    let progress = movesIntegers;
    for (let i = 0; i < instr.arity; i++) {
      const use = instr.use(i);
      if (!(movesIntegers ? use.def.type.bits > 1 : takesInteger(instr, i))) continue;
      const isAddress = instr.op.kind !== 'alu' && !movesIntegers;
      if (isAddress === convertsAtUse(use.def)) continue;
      if (isAddress) use.set(this.address(b, use.def));
      else if (use.def.isConstant) use.set(this.floatConstant(b, use), use.width);
      else if (!use.def.floats) use.set(this.convertedLoad(use.def));
      progress = true;
    }
    return progress;
  }

  private address(b: Builder, value: Value): Value {
    const address = b.convert(Op.f2i, value);
    this.addresses.add(address);
    return address;
  }

  private floatConstant(b: Builder, use: Use): Value {
    const value = b.read(use);
    const numbers = value.constant.map((_, i) => value.intAt(i));
    const tooLarge = numbers.find((number) => Math.abs(number) > LARGEST_EXACT);
    if (tooLarge !== undefined) this.refuse(`the constant ${tooLarge}`, use.user);
    return b.literal(withBase(value.type, 'float'), ...numbers);
  }

  private convertedLoad(load: Instr): Value {
    let converted = this.convertedLoads.get(load);
    if (converted === undefined) {
      const sources = load.sources().map(({ def }) => def);
      const b = new Builder(this.fn).replacing(load).at(after(load));
      converted = b.intrinsic(load.op, withBase(load.type, 'float'), sources, { ...load.attrs, asFloat: true });
      this.convertedLoads.set(load, converted);
    }
    return converted;
  }

  private floatForm(b: Builder, instr: Instr): Value | false {
    if (this.addresses.has(instr)) return false;
    const form = FLOAT_FORMS[instr.op.name as keyof typeof Op] ?? this.refuse(instr.op.name, instr);
    const [x, y] = instr
      .sources()
      .map((use) => (use.def.type.bits === 16 ? b.convert(Op.f2f, b.read(use)) : b.read(use)));
    return resize(b, Op.f2f, form(b, x, y), instr.type.bits);
  }
}

export function lowerIntToFloat(module: Module): boolean {
  return eachFunction(module, (fn) => new IntToFloat(fn).run());
}

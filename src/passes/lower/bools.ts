/**
 * Replaces 1-bit booleans by those that hardware has. Run it last but for cleaning up, since most rewrites make them.
 *
 *     %c: bool = flt %a, %b          int32:  %c: b32 = flt %a, %b        true is all ones
 *                                    sized:  %c: b16 = flt %a, %b        as wide as what it compares
 *                                    float:  %c: f32 = slt %a, %b        true is 1.0
 */
import { Builder } from '../../ir/builder.ts';
import { beforeJump } from '../../ir/cursor.ts';
import type { Instr, Use, Value } from '../../ir/instr.ts';
import type { Func, Initializer, Module, Variable } from '../../ir/module.ts';
import { type Opcode, TIED } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { arrayType, F32, numericType, retypedMember, structType, type Type, U32, vectorOf } from '../../ir/types.ts';
import { forEachBlock } from '../../ir/walk.ts';
import { eachFunction } from '../pass.ts';
import { resize } from './alu/helpers.ts';
import { retypeChains } from './derefs.ts';

const B32 = numericType('bool', 32);
/** Memory that only the shader writes, where true can be whatever it likes. */
const OWN_MODES = ['function_temp', 'shader_temp', 'shared', 'constant'];

/** The same constant or undef, with booleans like `scalar`. */
function retypedConstant(b: Builder, value: Value, scalar: Type): Value {
  const type = vectorOf(scalar, value.type.components);
  if (value.isConstant) return b.literal(type, ...value.constant.map(Boolean));
  // An undef may be any float, and then the product and the maximum that stand for `&&` and `||` would not hide it.
  return scalar === F32 ? b.zero(type) : b.undef(type);
}

function retyped(type: Type, scalar: Type): Type {
  if (type.kind === 'array') {
    const element = retyped(type.element, scalar);
    return element === type.element ? type : arrayType(element, type.length, type.stride, type.specLength);
  }
  if (type.kind !== 'struct') return type.bits === 1 ? vectorOf(scalar, type.components) : type;
  const members = type.members.map((member) => retypedMember(member, retyped(member.type, scalar)));
  return members.every((member, i) => member.type === type.members[i].type)
    ? type
    : structType(type.name, members, type.block);
}

/** Booleans that come from outside stay words, which are true if they are not zero. */
function retypeVariable(b: Builder, variable: Variable, scalar: Type): boolean {
  if (variable.deref.firstUse === null) return false;
  const stored = OWN_MODES.includes(variable.mode) ? scalar : U32;
  const type = retyped(variable.type, stored);
  if (type === variable.type) return false;
  const initial = (value: Initializer): Initializer => {
    if (value === 'zero') return value;
    if (!('op' in value)) return value.map(initial);
    return value.type.bits === 1 ? retypedConstant(b, value, stored) : value;
  };
  retypeChains(variable.deref, type);
  if (variable.initializer !== null) variable.initializer = initial(variable.initializer);
  return true;
}

const FLOAT_COMPARISONS = new Map<Opcode, Opcode>([
  [Op.flt, Op.slt],
  [Op.fge, Op.sge],
  [Op.feq, Op.seq],
  [Op.fneu, Op.sne],
]);

const FLOAT_LOGIC = new Map<Opcode, Opcode>([
  [Op.iand, Op.fmul],
  [Op.ior, Op.fmax],
  [Op.ixor, Op.sne],
  [Op.ine, Op.sne],
  [Op.ieq, Op.seq],
  [Op.inot, Op.seq],
]);

class BoolLowering {
  private progress = false;
  /** Marks the values that were 1-bit booleans. */
  private readonly wasBool: number;
  private readonly b: Builder;

  constructor(
    private readonly fn: Func,
    private readonly scalar: Type,
    private readonly isSized: boolean,
  ) {
    this.b = new Builder(fn);
    this.wasBool = fn.module.newMark();
  }

  run(): boolean {
    const { fn, b } = this;
    const phis: Instr[] = [];
    if (fn.params.some(({ type }) => type.bits === 1) || fn.returnType.bits === 1) {
      throw fn.module.error(`booleans cannot be lowered until '${fn.name}' is inlined`);
    }
    for (const local of fn.locals) if (retypeVariable(b, local, this.scalar)) this.progress = true;
    forEachBlock(fn.body, (block) => {
      for (let instr = block.first, next: Instr | null; instr !== null; instr = next) {
        next = instr.next;
        if (instr.op !== Op.phi) this.lower(instr);
        else if (instr.type.bits === 1) phis.push(this.retype(instr, this.scalar));
      }
      const test = block.next?.kind === 'if' ? block.next.test.use(0) : null;
      if (test?.def.floats) this.fit(test, this.scalar);
    });
    for (const use of phis.flatMap((phi) => phi.sources())) {
      b.at(beforeJump(use.block));
      this.fit(use, this.scalar);
    }
    return this.progress;
  }

  private isBool({ type, mark }: Value): boolean {
    return type.bits === 1 || mark === this.wasBool;
  }

  private retype(instr: Instr, scalar: Type): Instr {
    instr.type = vectorOf(scalar, instr.type.components);
    instr.mark = this.wasBool;
    this.progress = true;
    return instr;
  }

  private lower(instr: Instr): void {
    const { op, arity } = instr;
    let takesBool = false;
    for (let i = 0; i < arity; i++) takesBool ||= this.isBool(instr.src(i));
    if ((!takesBool && instr.type.bits !== 1) || op.kind === 'deref') return;
    this.b.replacing(instr);
    const scalar = this.isSized && op.kind === 'alu' ? this.sizedFor(instr) : this.scalar;
    for (let i = 0; i < arity; i++) {
      const isAnySize = op.kind === 'alu' && op.input(i).bits !== TIED && !instr.src(i).floats;
      if (this.isBool(instr.src(i)) && !isAnySize) this.fit(instr.use(i), scalar);
    }
    if (instr.type.bits === 1) this.retype(instr, scalar);
    if (op === Op.load_deref && !OWN_MODES.includes(instr.src(0).mode)) this.testWord(instr);
    else if (scalar === F32) this.useFloats(instr);
  }

  /** The boolean as wide as the first source that is tied in size and is no 1-bit constant. */
  private sizedFor(instr: Instr): Type {
    const source = instr.sources().find(({ def }, i) => instr.op.input(i).bits === TIED && def.type.bits > 1);
    return source === undefined ? B32 : numericType('bool', Math.min(source.def.type.bits, 32));
  }

  private fit(use: Use, scalar: Type): void {
    const { def } = use;
    if (def.type.bits === scalar.bits) return;
    if (def.floats) use.set(retypedConstant(this.b, def, scalar));
    else {
      // Only what is read: the target may hold two narrow booleans in one register, but not two wide ones.
      const read = this.b.read(use);
      use.set(this.b.emit(Op.i2i, vectorOf(scalar, use.width), read), use.width);
    }
    this.progress = true;
  }

  private testWord(load: Instr): void {
    const { b } = this;
    const word = b.load(load.src(0));
    const test = b.emit(Op.ine, load.type, word, b.zero(word.type));
    test.mark = this.wasBool;
    load.replaceWith(test);
  }

  private useFloats(instr: Instr): void {
    const { op } = instr;
    if (op === Op.load_system_value) instr.attrs = { ...instr.attrs, asFloat: true };
    else if (op === Op.bcsel) instr.op = Op.fcsel;
    else if (op === Op.b2f) instr.op = instr.type.bits === 32 ? Op.mov : Op.f2f;
    else if (FLOAT_COMPARISONS.has(op) && instr.src(0).type.bits <= 32) {
      instr.op = FLOAT_COMPARISONS.get(op)!;
      for (const use of instr.sources()) use.set(resize(this.b, Op.f2f, use.def, 32));
    } else if (FLOAT_LOGIC.has(op) && instr.src(0).type.base !== 'int' && instr.src(0).type.base !== 'uint') {
      instr.op = FLOAT_LOGIC.get(op)!;
      if (op === Op.inot) instr.addSource(this.b.zero(instr.type));
    } else if (![Op.mov, Op.vec, Op.load_deref, Op.store_deref].includes(op)) {
      throw this.b.module.error(`${op.name} has no form for booleans that are floats`, instr);
    }
  }
}

function lowerBools(module: Module, scalar: Type, isSized = false): boolean {
  const b = new Builder(module.specializations);
  const retypedGlobals = module.variables.filter((variable) => retypeVariable(b, variable, scalar));
  return eachFunction(module, (fn) => new BoolLowering(fn, scalar, isSized).run()) || retypedGlobals.length > 0;
}

/** Makes booleans 32-bit words of all ones or all zeros. */
export function lowerBoolToInt32(module: Module): boolean {
  return lowerBools(module, B32);
}

/** Makes booleans as wide as what was compared. */
export function lowerBoolToSized(module: Module): boolean {
  return lowerBools(module, B32, true);
}

/** Makes booleans 1.0 and 0.0. Integers must be floats already: see `lowerIntToFloat`. */
export function lowerBoolToFloat(module: Module): boolean {
  return lowerBools(module, F32);
}

/**
 * Gives each scalar or vector member of a local variable a register. The arrays around it, and the columns of a
 * matrix, are flattened into one register array.
 *
 *     var @a: array<array<f32, 3>, 2>          %a = decl_reg [length=6]
 *     %1 = deref_array @a, 1             →     %3 = load_reg_indirect %a, %i [base=3]
 *     %2 = deref_array %1, %i
 *     %3 = load_deref %2
 *
 * At a constant index out of range, a read gives 0 and a write vanishes. A variable that a call sees stays.
 */
import { Builder } from '../../ir/builder.ts';
import type { Deref, Instr, Value } from '../../ir/instr.ts';
import type { Func, Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { declareRegister, loadRegister, type Register, storeRegister } from '../../ir/registers.ts';
import { childCount, isAggregate, type Type } from '../../ir/types.ts';
import { lowerCopies } from '../lower/copies.ts';
import { stepsOf } from '../lower/derefs.ts';
import { eachFunction } from '../pass.ts';

/** Where a deref leads. */
interface Element {
  register: Register;
  base: number;
  index: Value | null;
}

const isVector = (type: Type): boolean => !isAggregate(type) && type.columns === 1;

function isOnlyAccessed(deref: Deref): boolean {
  return deref.uses().every(({ user }) => {
    if (user.op.kind === 'deref') return isOnlyAccessed(user);
    return user.op === Op.load_deref || user.op === Op.store_deref;
  });
}

class LocalLowering {
  /** By the members that lead to each. */
  private readonly registers = new Map<string, Register>();

  constructor(
    private readonly b: Builder,
    private readonly variable: Variable,
  ) {}

  /** Replaces all that uses a deref. */
  lowerUsers(deref: Deref): void {
    while (deref.firstUse !== null) {
      const { user } = deref.firstUse;
      this.b.replacing(user);
      if (user.op === Op.load_deref) user.replaceUses(this.load(deref));
      else if (user.op === Op.store_deref) this.store(deref, user.src(1), user.imm);
      else this.lowerUsers(user);
      user.remove();
    }
  }

  private load(deref: Deref): Value {
    const { b } = this;
    if (deref.type.columns > 1) {
      return b.mat(Array.from({ length: deref.type.columns }, (_, i) => this.load(b.element(deref, i))));
    }
    if (!isComponent(deref)) {
      const element = this.locate(deref);
      return element === null ? b.zero(deref.type) : loadRegister(b, element.register, element.base, element.index);
    }
    const index = deref.src(1);
    if (isOutOfRange(deref)) return b.zero(deref.type);
    const vector = this.load(deref.src(0));
    return index.isConstant ? b.channel(vector, index.uintAt()) : b.vector_extract(vector, index);
  }

  private store(deref: Deref, value: Value, mask?: number): void {
    const { b } = this;
    if (deref.type.columns > 1) {
      for (let i = 0; i < deref.type.columns; i++) this.store(b.element(deref, i), b.column(value, i));
    } else if (!isComponent(deref)) {
      const element = this.locate(deref);
      if (element !== null) storeRegister(b, element.register, value, mask, element.base, element.index);
    } else if (!isOutOfRange(deref)) {
      const [vector, index] = [deref.src(0), deref.src(1)];
      if (index.isConstant) this.store(vector, b.splat(value, vector.type.components), 1 << index.uintAt());
      else this.store(vector, b.vector_insert(this.load(vector), value, index));
    }
  }

  /** Null if a constant index is out of range. */
  private locate(deref: Deref): Element | null {
    const path = stepsOf(deref);
    if (path.some(isOutOfRange)) return null;
    let members = '';
    let length = 1;
    let base = 0;
    let index: Value | null = null;
    for (const step of path.reverse()) {
      if (step.op === Op.deref_member) {
        members += `.${step.imm}`;
        continue;
      }
      const count = this.countOf(step);
      if (step.src(1).isConstant) base += step.src(1).uintAt() * length;
      else if (count > 1) index = this.advance(index, step.src(1), length);
      length *= count;
    }
    let register = this.registers.get(members);
    if (register === undefined) {
      register = declareRegister(this.b.fn, deref.type, this.variable.name, length > 1 ? length : 0);
      this.registers.set(members, register);
    }
    return { register, base, index };
  }

  private countOf(step: Instr): number {
    const { type } = step.src(0);
    if (type.kind !== 'array' || type.specLength === null) return childCount(type);
    throw this.b.module.error('a register array needs a fixed length: set its constant with --constant', step);
  }

  private advance(sum: Value | null, index: Value, stride: number): Value {
    const { b } = this;
    const word = index.type.bits === 32 ? index : b.convert(Op.i2i, index);
    const scaled = stride === 1 ? word : b.imul(word, stride);
    return sum === null ? scaled : b.iadd(sum, scaled);
  }
}

function isComponent(deref: Deref): boolean {
  return deref.op === Op.deref_array && isVector(deref.src(0).type);
}

function isOutOfRange(step: Deref): boolean {
  return step.op === Op.deref_array && step.src(1).isConstant && step.src(1).uintAt() >= childCount(step.src(0).type);
}

function lowerLocals(fn: Func): boolean {
  const chosen = new Set(fn.locals.filter(({ deref }) => isOnlyAccessed(deref)));
  if (chosen.size === 0) return false;
  const b = new Builder(fn);
  for (const variable of chosen) new LocalLowering(b, variable).lowerUsers(variable.deref);
  fn.locals = fn.locals.filter((variable) => !chosen.has(variable));
  fn.form = 'registers';
  return true;
}

export function localsToRegs(module: Module): boolean {
  if (module.functions.every(({ locals }) => locals.length === 0)) return false;
  const hadCopies = lowerCopies(module, { modes: ['function_temp'] });
  return eachFunction(module, lowerLocals) || hadCopies;
}

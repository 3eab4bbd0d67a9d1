/**
 * Registers, as a back end sees them. In a trivial function a folded load, store or modifier does nothing where it
 * stands: an instruction reads its registers just before it runs, and writes its own just after. So a hazard that
 * trivialising has missed gives a wrong value.
 */
import { evaluate } from '../../ir/evaluate.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Func } from '../../ir/module.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { isRegisterLoad, isRegisterStore, type Register } from '../../ir/registers.ts';
import { VOID } from '../../ir/types.ts';
import { type Destination, type Operand, RegisterView, type Source } from '../../passes/registers/view.ts';
import type { Group, Lanes } from './group.ts';
import { LaneValue } from './value.ts';

function modified(op: Opcode, value: LaneValue): LaneValue {
  return new LaneValue(value.type, evaluate(op, value.type, [value]), value.undefinedMask, value.origin);
}

function merged(old: LaneValue, value: LaneValue, mask: number): LaneValue {
  if (value.type.columns > 1) return value;
  const constant = old.constant.map((bits, i) => ((mask >> i) & 1 ? value.constant[i] : bits));
  const undefinedMask = (old.undefinedMask & ~mask) | (value.undefinedMask & mask);
  const { origin } = value.undefinedMask & mask ? value : old;
  return new LaneValue(old.type, constant, undefinedMask, undefinedMask === 0 ? null : origin);
}

/** The registers of one function that has left SSA. */
export class RegisterFile {
  private readonly view: RegisterView;
  /** By lane, and then by element. */
  private readonly contents = new Map<Register, LaneValue[][]>();

  constructor(
    private readonly group: Group,
    fn: Func,
  ) {
    this.view = new RegisterView(fn.form);
  }

  /** Does all that is due before an instruction, and says whether that is all there is to it. */
  before(instr: Instr, lanes: Lanes): boolean {
    const { group, view } = this;
    if (view.isFolded(instr)) return true;
    for (const { def } of instr.sources()) {
      if (view.isSourceModifier(def) || (isRegisterLoad(def) && view.isFolded(def))) {
        this.fetch(def, view.source({ def, swizzle: def.type.components }), lanes);
      }
    }
    if (instr.op === Op.decl_reg) this.clear(instr, lanes);
    else if (isRegisterLoad(instr)) this.fetch(instr, view.loaded(instr), lanes);
    else if (isRegisterStore(instr)) this.write(instr, view.stored(instr), group.valuesOf(instr.src(1)), lanes);
    else return false;
    return true;
  }

  /** Puts the result of an instruction that has just run where it really goes. */
  after(instr: Instr, lanes: Lanes): void {
    if (instr.type === VOID || instr.op.kind === 'deref') return;
    const destination = this.view.destination(instr);
    if (destination.value !== instr) this.write(instr, destination, this.group.valuesOf(instr), lanes);
  }

  private clear(register: Register, lanes: Lanes): void {
    const byLane = this.contents.get(register) ?? [];
    this.contents.set(register, byLane);
    const unwritten = LaneValue.undefined(register.type, register);
    for (const lane of lanes) byLane[lane] = new Array<LaneValue>(register.attrs.length || 1).fill(unwritten);
  }

  private fetch(into: Instr, source: Source, lanes: Lanes): void {
    const values = this.group.valuesOf(into);
    for (const lane of lanes) values[lane] = this.read(into, source, lane);
  }

  private read(at: Instr, source: Source, lane: number): LaneValue {
    const { value } = source;
    const whole =
      value.op === Op.decl_reg
        ? this.contents.get(value)?.[lane]?.[this.element(at, source, lane)]
        : this.group.valuesOf(value)[lane];
    let result = (whole ?? LaneValue.undefined(value.type, at)).swizzled(source.swizzle);
    if (source.abs) result = modified(Op.fabs, result);
    return source.neg ? modified(Op.fneg, result) : result;
  }

  private write(at: Instr, destination: Destination, values: LaneValue[], lanes: Lanes): void {
    const { value: target, mask, sat } = destination;
    for (const lane of lanes) {
      const value = sat ? modified(Op.fsat, values[lane]) : values[lane];
      if (target.op !== Op.decl_reg) this.group.valuesOf(target)[lane] = value;
      else {
        const elements = this.contents.get(target)?.[lane];
        const element = this.element(at, destination, lane);
        if (elements?.[element] !== undefined) elements[element] = merged(elements[element], value, mask);
      }
    }
  }

  private element(at: Instr, { value, base, index }: Operand, lane: number): number {
    if (index === null) return base;
    const element = base + this.group.decisive(this.read(at, index, lane), at, lane).ints[0];
    if (element < 0 || element >= value.attrs.length!) this.group.reportOutOfBounds(at, lane);
    return element;
  }
}

/**
 * A function as a back end sees it: instructions with plain register operands, and in the legacy forms with abs, neg
 * and sat modifiers. The function's `form` says what may fold, so the view cannot disagree with the passes.
 *
 *     %1 = load_reg %r
 *     %2 = fneg %1.yx
 *     %3 = fmul %2, %x          is seen as          r = sat(fmul(-r.yx, x))
 *     %4 = fsat %3
 *     store_reg %r, %4
 */
import type { Instr, Use, Value } from '../../ir/instr.ts';
import type { Form } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { isRegisterLoad, isRegisterStore, registerIndex } from '../../ir/registers.ts';
import { compose, fullMask, type Swizzle } from '../../ir/swizzle.ts';

export interface Operand {
  /** An SSA value, or the `decl_reg` of a register. */
  readonly value: Value;
  /** In a register array, the element is `base` plus what `index` reads. */
  readonly base: number;
  readonly index: Source | null;
}

/** Read as a float if it has a modifier. `abs` applies first. */
export interface Source extends Operand {
  readonly swizzle: Swizzle;
  readonly abs: boolean;
  readonly neg: boolean;
}

export interface Destination extends Operand {
  readonly mask: number;
  readonly sat: boolean;
}

export class RegisterView {
  private readonly foldsRegisters: boolean;
  private readonly foldsModifiers: boolean;
  private readonly foldsAbs: boolean;
  /** Which negations and absolute values fold. Asking walks all the uses of one, and each use asks. */
  private readonly modifiers = new Map<Instr, boolean>();

  constructor(form: Form) {
    this.foldsRegisters = form !== 'ssa' && form !== 'registers';
    this.foldsModifiers = this.foldsRegisters && form !== 'trivial';
    this.foldsAbs = form === 'legacy';
  }

  /** Whether an instruction is part of the operands of others, and so is not emitted. */
  isFolded(instr: Instr): boolean {
    if (isRegisterLoad(instr) || isRegisterStore(instr)) return this.foldsRegisters;
    return this.isSourceModifier(instr) || this.isSaturate(instr);
  }

  /** What a source of an emitted instruction, or the condition of an if, really reads. */
  source(use: Pick<Use, 'def' | 'swizzle'>): Source {
    let { def: value, swizzle } = use;
    let abs = false;
    let neg = false;
    while (this.isSourceModifier(value)) {
      if (value.op === Op.fabs) abs = true;
      else if (!abs) neg = !neg;
      swizzle = compose(value.use(0).swizzle, swizzle);
      value = value.src(0);
    }
    if (!this.foldsRegisters || !isRegisterLoad(value)) return { value, base: 0, index: null, swizzle, abs, neg };
    const loaded = this.loaded(value, swizzle);
    return abs || neg ? { ...loaded, abs: abs || loaded.abs, neg: neg !== (loaded.neg && !abs) } : loaded;
  }

  /** What a register load reads, for a back end that emits it as a move. */
  loaded(load: Instr, swizzle: Swizzle = load.type.components): Source {
    const { base = 0, fabs = false, fneg = false } = load.attrs;
    return { value: load.src(0), base, index: this.indexOf(load), swizzle, abs: fabs, neg: fneg };
  }

  /** What a register store writes, for a back end that emits it as a move. */
  stored(store: Instr): Destination {
    const { base = 0, fsat = false } = store.attrs;
    return { value: store.src(0), base, index: this.indexOf(store), mask: store.imm, sat: fsat };
  }

  /** Where an emitted instruction really puts its result. */
  destination(instr: Instr): Destination {
    const user = instr.hasOneUse ? instr.firstUse!.user : null;
    if (user !== null && this.foldsRegisters && isRegisterStore(user) && user.src(1) === instr) {
      return this.stored(user);
    }
    const sat = user !== null && this.isSaturate(user);
    return { value: sat ? user : instr, base: 0, index: null, mask: fullMask(instr.type.components), sat };
  }

  /** Whether it is an fneg or an fabs that vanishes altogether: every use is a float source of an ALU instruction. */
  isSourceModifier(instr: Instr): boolean {
    if (instr.op === Op.fneg ? !this.foldsModifiers : instr.op !== Op.fabs || !this.foldsAbs) return false;
    let folds = this.modifiers.get(instr);
    if (folds === undefined) {
      folds = instr.type.bits !== 64 && !instr.floats;
      for (let use = instr.firstUse; folds && use !== null; use = use.next) folds = isFloatSource(use);
      this.modifiers.set(instr, folds);
    }
    return folds;
  }

  /** Whether it is an fsat that its source's instruction applies. */
  isSaturate(instr: Instr): boolean {
    if (instr.op !== Op.fsat || !this.foldsModifiers || instr.type.bits === 64) return false;
    const { def: producer, isWhole } = instr.use(0);
    const { op } = producer;
    // A producer that is itself a modifier may never be emitted.
    if (op === Op.fabs || op === Op.fneg || op === Op.fsat || producer.floats) return false;
    return op.kind === 'alu' && op.output.base === 'float' && producer.hasOneUse && isWhole;
  }

  private indexOf(access: Instr): Source | null {
    const index = registerIndex(access);
    return index === null ? null : this.source(index);
  }
}

function isFloatSource(use: Use): boolean {
  const { user } = use;
  if (user.op.kind !== 'alu') return false;
  let index = 0;
  while (user.use(index) !== use) index++;
  return user.op.input(index).base === 'float';
}

/**
 * Turns each vec into masked stores to a register, one for each distinct source. For vec4 machines.
 *
 *     %1: f32x2 = fadd %a.xy, %b.xy          %1: f32x3 = fadd %a.xxy, %b.xxy
 *     %2: f32x3 = vec %c.w, %1.x, %1.y   →   store_reg %r, %1 [mask=yz]
 *                                            %3: f32x3 = mov %c.www
 *                                            store_reg %r, %3 [mask=x]
 *
 * A vec that is only stored to a register, as after `from_ssa`, is built in that register.
 */
import { Builder } from '../../ir/builder.ts';
import { after, before } from '../../ir/cursor.ts';
import { Flag, type Instr, type Value } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import { TIED, Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { type Register, storeRegister } from '../../ir/registers.ts';
import {
  appendChannel,
  componentOf,
  componentsOf,
  compose,
  fullMask,
  type Swizzle,
  widthOf,
} from '../../ir/swizzle.ts';
import { vectorOf } from '../../ir/types.ts';
import { forEachInstr } from '../../ir/walk.ts';
import { eachFunction } from '../pass.ts';
import { loadAtUse, registerFor } from './to-regs.ts';

export interface VecToRegsOptions {
  /** The most channels of a register for a vec. Each ALU use of a wider one gets a vec of just what it reads. */
  widthOf?: (vec: Instr) => number;
  /** Whether an ALU instruction may get `width` channels, to write those of `mask` itself. All may by default. */
  filter?: (producer: Instr, mask: number, width: number) => boolean;
}

/** The channels of a vec that come from one value. */
interface Part {
  readonly value: Value;
  readonly mask: number;
  /** As wide as the vec. The channels outside the mask repeat one inside it. */
  readonly swizzle: Swizzle;
}

/** Constants are interned scalar by scalar, so they are first gathered into one vector. */
function gatherConstants(b: Builder, vec: Instr): void {
  const constants = vec.sources().filter(({ def }) => def.isConstant);
  if (constants.every(({ def }) => def === constants[0].def)) return;
  const bits = constants.map(({ def, swizzle }) => def.constant[componentOf(swizzle, 0)]);
  const gathered = b.constant(vectorOf(vec.type, bits.length), bits);
  for (let i = 0; i < constants.length; i++) constants[i].set(gathered, appendChannel(0, i));
}

function partsOf(vec: Instr): Part[] {
  const parts: Part[] = [];
  for (let first = 0, taken = 0; first < vec.arity; first++) {
    const value = vec.src(first);
    if ((taken >> first) & 1 || value.op === Op.undef) continue;
    let mask = 0;
    let swizzle = 0;
    for (let channel = 0; channel < vec.arity; channel++) {
      const isOwn = vec.src(channel) === value;
      if (isOwn) mask |= 1 << channel;
      swizzle = appendChannel(swizzle, componentOf(vec.use(isOwn ? channel : first).swizzle, 0));
    }
    taken |= mask;
    parts.push({ value, mask, swizzle });
  }
  return parts;
}

/** Whether a value is computed channel by channel, for `user` alone. */
function canReswizzle(value: Value, user: Instr): boolean {
  if (value.floats || !value.op.has(Trait.PerComponent)) return false;
  for (let use = value.firstUse; use !== null; use = use.next) if (use.user !== user) return false;
  return true;
}

class VecLowering {
  constructor(
    private readonly b: Builder,
    private readonly filter: NonNullable<VecToRegsOptions['filter']>,
  ) {}

  lower(vec: Instr): void {
    const { b } = this;
    gatherConstants(b.replacing(vec), vec);
    const parts = partsOf(vec);
    const store = vec.hasOneUse && vec.firstUse!.user === vec.next ? vec.next : null;
    if (parts.length <= 1) vec.replaceWith(parts.length === 0 ? b.undef(vec.type) : this.moved(vec, parts[0]));
    else if (store?.op === Op.store_reg && store.data === null && store.imm === fullMask(vec.arity)) {
      this.storeParts(vec, parts, store.src(0), false);
      store.remove();
      vec.remove();
      for (const { value } of parts) if (value.op === Op.load_reg && value.firstUse === null) value.remove();
    } else {
      const register = registerFor(b.fn, vec);
      this.storeParts(vec, parts, register, true);
      while (vec.firstUse !== null) loadAtUse(b, vec.firstUse, register);
      vec.remove();
    }
  }

  /** A register that `isFresh` holds nothing else, so a part can be stored as soon as it is computed. */
  private storeParts(vec: Instr, parts: Part[], register: Register, isFresh: boolean): void {
    const { b } = this;
    // What reads the register goes first, so that its load can still fold.
    const readsRegister = ({ value }: Part): boolean => value.op === Op.load_reg && value.src(0) === register;
    for (const part of isFresh ? parts : parts.sort((x, y) => Number(readsRegister(y)) - Number(readsRegister(x)))) {
      const { value, mask } = part;
      if (readsRegister(part) && keepsChannels(part, vec)) continue;
      if (canReswizzle(value, vec) && this.filter(value, mask, vec.arity)) {
        this.reswizzle(value, part);
        storeRegister(b.at(isFresh ? after(value) : before(vec)), register, value, mask);
      } else storeRegister(b.at(before(vec)), register, this.moved(vec, part), mask);
    }
  }

  private moved(vec: Instr, { value, swizzle }: Part): Value {
    const mov = this.b.create(Op.mov, vec.type).addSource(value, swizzle);
    mov.flags |= vec.flags & Flag.Uniform;
    return mov;
  }

  private reswizzle(producer: Instr, part: Part): void {
    producer.type = vectorOf(producer.type, widthOf(part.swizzle));
    if (producer.op === Op.fsat && producer.use(0).isWhole) {
      // A saturate folds into its source only while it reads that unswizzled.
      const source = producer.src(0);
      if (canReswizzle(source, producer) && this.filter(source, part.mask, widthOf(part.swizzle))) {
        this.reswizzle(source, part);
        producer.use(0).swizzle = widthOf(part.swizzle);
        return;
      }
    }
    for (let i = 0; i < producer.arity; i++) {
      const use = producer.use(i);
      if (producer.op.input(i).width === TIED) use.swizzle = compose(use.swizzle, part.swizzle);
    }
  }
}

/** Whether a part, which is a load, would write back to each channel just what the register still holds there. */
function keepsChannels({ value, mask, swizzle }: Part, vec: Instr): boolean {
  for (let channel = 0; channel < vec.arity; channel++) {
    if ((mask >> channel) & 1 && componentOf(swizzle, channel) !== channel) return false;
  }
  let instr = vec.prev;
  while (instr !== null && instr !== value && instr.op === Op.load_reg) instr = instr.prev;
  return instr === value && value.data === null;
}

function narrowAtUses(b: Builder, vec: Instr, vecs: Instr[]): void {
  for (const use of vec.uses()) {
    if (use.user.op.kind !== 'alu') continue;
    const narrow = b.replacing(vec).create(Op.vec, vectorOf(vec.type, use.width));
    for (const component of componentsOf(use.swizzle)) narrow.addSource(vec.src(component), vec.use(component).swizzle);
    use.set(narrow, use.width);
    vecs.push(narrow);
  }
  if (vec.firstUse === null) vec.remove();
  else vecs.push(vec);
}

/** Only a swizzle's first channels are free, so the vecs of the widest values stay. */
const MAX_WIDTH = 5;

export function vecToRegs(module: Module, { filter = () => true, widthOf: limitOf }: VecToRegsOptions = {}): boolean {
  return eachFunction(module, (fn) => {
    const b = new Builder(fn);
    const found: Instr[] = [];
    forEachInstr(fn.body, (instr) => {
      if (instr.op === Op.vec && instr.arity <= MAX_WIDTH) found.push(instr);
    });
    if (found.length === 0) return false;
    const vecs: Instr[] = [];
    for (const vec of found) {
      if (vec.arity > (limitOf?.(vec) ?? MAX_WIDTH)) narrowAtUses(b, vec, vecs);
      else vecs.push(vec);
    }
    const lowering = new VecLowering(b, filter);
    for (const vec of vecs) lowering.lower(vec);
    fn.form = 'registers';
    return true;
  });
}

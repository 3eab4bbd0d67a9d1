/**
 * Replaces the derefs of inputs, outputs, system values and loose uniforms by intrinsics that name slots. The
 * variables stay, as a description of the interface. Calls and copies must be gone.
 *
 *     var @uv: shader_in array<f32x2, 2> [location=3]
 *     %e = deref_array @uv, %i     →     %b = load_barycentric_pixel
 *     %v = load_deref %e                 %v = load_interpolated_input %b, %i [base=0 location=3 slots=2]
 */
import {
  childPart,
  type IoPart,
  isPerVertex,
  partOfVariable,
  semanticsOf,
  slotCount,
  slotsOfPart,
  takesSlots,
} from '../../../analysis/io-slots.ts';
import type { Attributes, Stage, VariableMode } from '../../../ir/attributes.ts';
import type { Builder } from '../../../ir/builder.ts';
import type { Deref, Instr, Value } from '../../../ir/instr.ts';
import type { Module, Variable } from '../../../ir/module.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { fullMask, swizzleOfMask } from '../../../ir/swizzle.ts';
import { childCount, F32, someLeaf, type Type, U32, VOID, vectorOf } from '../../../ir/types.ts';
import { rewriteKind } from '../../pass.ts';
import { accessesOf, isIndirect, removeIfUnused, stepsOf } from '../derefs.ts';
import { lowerIndirectDerefs } from '../indirect-derefs.ts';
import { lowerMatrices } from '../matrices.ts';
import { recomputeIoBases } from './bases.ts';

export interface IoOptions {
  /** Inputs and outputs by default. `uniform` and `system_value` may be added. */
  modes?: readonly VariableMode[];
  /** Moves 64-bit values as pairs of 32-bit components, a slot at a time. */
  split64?: boolean;
}

const to32Bits = (b: Builder, index: Value): Value => (index.type.bits === 32 ? index : b.convert(Op.u2u, index));

/** The slots that one deref names. */
class Slots {
  private readonly mode: VariableMode;
  private part: IoPart;
  /** The variable or the block member that offsets count from. */
  private whole: IoPart;
  private vertex: Value | null = null;
  private dynamicOffset: Value | null = null;

  constructor(
    private readonly b: Builder,
    private readonly stage: Stage,
    deref: Deref,
  ) {
    const variable = deref.variable!;
    const steps = stepsOf(deref);
    this.mode = variable.mode;
    this.part = this.whole = partOfVariable(variable, stage);
    if (isPerVertex(variable, stage)) this.vertex = to32Bits(b, steps.shift()!.src(1));
    for (const step of steps) this.follow(step);
  }

  /** Loads `type` from `slot` slots further on. `access` says how to interpolate. */
  load(access: Instr, type: Type, slot = 0): Value {
    const { b, mode, vertex } = this;
    const { flat, builtin } = this.part.qualifiers;
    if (mode === 'system_value') return b.intrinsic(Op.load_system_value, type, [], { builtin });
    if (mode === 'uniform') return this.emit(Op.load_uniform, type, [], slot);
    if (vertex !== null) {
      return this.emit(
        mode === 'shader_in' ? Op.load_per_vertex_input : Op.load_per_vertex_output,
        type,
        [vertex],
        slot,
      );
    }
    if (mode === 'shader_out') return this.emit(Op.load_output, type, [], slot);
    const isInterpolated = this.stage === 'fragment' && !flat && this.part.type.base === 'float';
    if (!isInterpolated || this.part.type.bits === 64) return this.emit(Op.load_input, type, [], slot);
    return this.emit(Op.load_interpolated_input, type, [this.barycentrics(access)], slot);
  }

  store(value: Value, mask: number, slot = 0): void {
    const { vertex } = this;
    const op = vertex === null ? Op.store_output : Op.store_per_vertex_output;
    if (mask !== 0) this.emit(op, VOID, vertex === null ? [value] : [value, vertex], slot).imm = mask;
  }

  private follow(step: Deref): void {
    const { b, part } = this;
    if (isIndirect(step)) {
      const [index, stride] = [to32Bits(b, step.src(1)), slotCount(step.type)];
      const term = stride === 1 ? index : b.imul(index, stride);
      this.dynamicOffset = this.dynamicOffset === null ? term : b.iadd(this.dynamicOffset, term);
      this.part = childPart(part, 0);
    } else if (step.op === Op.deref_member) {
      this.part = childPart(part, step.imm);
      if (this.dynamicOffset === null) this.whole = this.part;
    } else this.part = childPart(part, Math.min(step.src(1).uintAt(), childCount(part.type) - 1));
  }

  private barycentrics(access: Instr): Value {
    const { centroid, sample, noPerspective } = this.part.qualifiers;
    const at = (op: Opcode, ...sources: Value[]): Value =>
      this.b.intrinsic(op, vectorOf(F32, 2), sources, { noPerspective });
    if (access.op === Op.interp_at_offset) return at(Op.load_barycentric_at_offset, access.src(1));
    if (access.op === Op.interp_at_sample) return at(Op.load_barycentric_at_sample, access.src(1));
    if (access.op === Op.interp_at_centroid || centroid) return at(Op.load_barycentric_centroid);
    return at(sample ? Op.load_barycentric_sample : Op.load_barycentric_pixel);
  }

  private emit(op: Opcode, type: Type, sources: Value[], slot: number): Instr {
    const { b, part, whole, dynamicOffset } = this;
    const known = part.location - whole.location + slot;
    const offset = dynamicOffset === null ? b.int(known) : known === 0 ? dynamicOffset : b.iadd(dynamicOffset, known);
    return b.intrinsic(op, type, [...sources, offset], this.attributes(op));
  }

  private attributes(op: Opcode): Attributes {
    const { part, whole } = this;
    const { precision, stream, builtin } = part.qualifiers;
    const slots = slotsOfPart(whole);
    const component = part.component || undefined;
    if (op === Op.load_uniform) return { base: whole.location, slots, component };
    if (builtin !== undefined && !takesSlots(builtin)) {
      throw this.b.module.error(`the built-in ${builtin} has no input or output slot`, this.b);
    }
    const mediump = precision === 'mediump' || precision === 'lowp';
    const { builtin: named, location, patch, dualSource } = semanticsOf(whole);
    // One shape for all, with room for the base, which makes them cheap to copy.
    return {
      builtin: named,
      location,
      patch,
      dualSource,
      slots,
      component,
      mediump,
      stream: stream || undefined,
      base: undefined,
    };
  }
}

/** The 64-bit components that share the first slot, and those of the second. */
const HALVES = [0b0011, 0b1100];

function loadSplit(b: Builder, slots: Slots, load: Instr): Value {
  const { components, base } = load.type;
  const counts = components > 2 ? [2, components - 2] : [components];
  return b.vec(counts.map((count, slot) => b.bitcast(slots.load(load, vectorOf(U32, 2 * count), slot), 64, base)));
}

function storeSplit(b: Builder, slots: Slots, value: Value, mask: number): void {
  for (const [slot, half] of HALVES.entries()) {
    const written = (mask & half) >> (2 * slot);
    if (written === 0) continue;
    const words = b.bitcast(b.swizzle(value, swizzleOfMask(half & fullMask(value.type.components))), 32);
    slots.store(words, (written & 1 ? 0b0011 : 0) | (written & 2 ? 0b1100 : 0), slot);
  }
}

function lowerAccess(b: Builder, stage: Stage, access: Instr, split64: boolean): void {
  const deref = access.src(0);
  const slots = new Slots(b, stage, deref);
  const isBuiltinValue = deref.mode === 'system_value';
  const isSplit = split64 && deref.type.bits === 64 && !isBuiltinValue;
  const { type } = access;
  if (access.op === Op.store_deref) {
    const value = access.src(1);
    if (isSplit) storeSplit(b, slots, value, access.imm);
    else slots.store(value.type.bits === 1 ? b.convert(Op.b2i, value) : value, access.imm);
    access.remove();
  } else if (isBuiltinValue && !deref.floats && deref.src(0).type.columns === 1) {
    access.replaceWith(b.channel(slots.load(access, deref.src(0).type), deref.src(1).uintAt()));
  } else if (type.bits === 1 && !isBuiltinValue) {
    access.replaceWith(b.ine(slots.load(access, vectorOf(U32, type.components)), 0));
  } else access.replaceWith(isSplit ? loadSplit(b, slots, access) : slots.load(access, type));
  removeIfUnused(deref);
}

/** Gives each loose uniform that has no slots yet the next free ones. */
function placeUniforms({ variables }: Module): void {
  let next = 0;
  for (const variable of variables) {
    const count = variable.mode === 'uniform' ? slotCount(variable.type) : 0;
    if (count === 0 || (variable.deref.firstUse === null && variable.qualifiers.driverLocation === undefined)) continue;
    variable.qualifiers = { driverLocation: next, ...variable.qualifiers };
    next = variable.qualifiers.driverLocation! + count;
  }
}

const ACCESSES = [Op.load_deref, Op.store_deref, Op.interp_at_centroid, Op.interp_at_sample, Op.interp_at_offset];

export function lowerIo(module: Module, options: IoOptions = {}): boolean {
  const { modes = ['shader_in', 'shader_out'], split64 = false } = options;
  const { stage } = module.entry;
  const isChosen = ({ mode, deref, type }: Variable): boolean =>
    modes.includes(mode) && deref.firstUse !== null && slotCount(type) > 0;
  const chosen = module.variables.filter(isChosen);
  if (chosen.length === 0) return false;
  const hasMatrices = chosen.some(({ type }) => someLeaf(type, ({ columns }) => columns > 1));
  const prepared = [
    hasMatrices && lowerMatrices(module),
    lowerIndirectDerefs(module, { componentModes: modes }),
  ].includes(true);
  if (modes.includes('uniform')) placeUniforms(module);
  const lowered = rewriteKind(module, 'intrinsic', (b, instr) => {
    if (!ACCESSES.includes(instr.op) || !modes.includes(instr.src(0).mode)) return false;
    // HelperInvocation changes at a demote, so it is no constant system value.
    if (instr.src(0).variable!.qualifiers.builtin === 'HelperInvocation') {
      return b.intrinsic(Op.is_helper_invocation, instr.type);
    }
    lowerAccess(b, stage, instr, split64);
    return true;
  });
  const left = chosen
    .filter(isChosen)
    .flatMap(accessesOf)
    .find(({ op }) => op === Op.copy_deref || op === Op.call);
  if (left !== undefined) throw module.error('lower_io needs functions inlined and copies lowered first', left);
  if (lowered) recomputeIoBases(module);
  return prepared || lowered;
}

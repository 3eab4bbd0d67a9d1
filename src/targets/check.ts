/** Finds whatever a module holds that a target lacks. It reads the same profile as the pipeline, and runs no pass. */
import type { VariableMode } from '../ir/attributes.ts';
import type { Construct } from '../ir/control-flow.ts';
import { EXPLICIT_LOADS, EXPLICIT_STORES } from '../ir/explicit-access.ts';
import type { Instr } from '../ir/instr.ts';
import type { EntryPoint, Module } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import { Printer } from '../ir/print.ts';
import { fullMask } from '../ir/swizzle.ts';
import { isValueType } from '../ir/types.ts';
import { constructsOf, forEachInstr } from '../ir/walk.ts';
import { isOddLoad } from '../passes/lower/addressing.ts';
import { workingBits } from '../passes/lower/alu/lacks.ts';
import { isIndirect } from '../passes/lower/derefs.ts';
import { choosesVertex } from '../passes/lower/indirect-derefs.ts';
import { isIntegerAlu } from '../passes/lower/int-to-float.ts';
import { isInputLoad, isOutputAccess, isSlotAccess, offsetOf } from '../passes/lower/io/intrinsics.ts';
import { isVectorAccess } from '../passes/lower/io/scalar-io.ts';
import { isChannelwise, REDUCTIONS } from '../passes/lower/scalarize.ts';
import { isVectorCollective } from '../passes/lower/subgroups.ts';
import { isRawCubeLookup } from '../passes/lower/tex/cubemap.ts';
import { pendingLowering } from '../passes/lower/tex/lower-tex.ts';
import { packingOf } from '../passes/lower/tex/pack-sources.ts';
import { checkForm } from './form.ts';
import { targetOf } from './named.ts';
import type { Profile } from './profile.ts';
import type { Target } from './target.ts';

export interface Violation {
  /** What the target lacks. */
  readonly lack: string;
  /** Null if it is the module as a whole. */
  readonly instr: Instr | null;
}

/** Names what an instruction needs and the target lacks, if anything. */
type Rule = (instr: Instr, target: Target, entry: EntryPoint) => string | false | undefined;

const LOWERED_AWAY = [Op.call, Op.copy_deref, Op.jump_return, Op.jump_halt];

const structure: Rule = ({ op, type }) => {
  if (LOWERED_AWAY.includes(op)) return op.name;
  return type.columns > 1 && op.kind !== 'deref' && 'matrices';
};

const operations: Rule = (instr, target) => {
  const { op } = instr;
  if (target.lacks.covers(instr)) return op.name;
  if (target.lacksDoublesFor(instr)) return '64-bit floats';
  if (op === Op.phi) return instr.type.bits === 64 && !target.profile.sizes.includes(64) && '64-bit phis';
  if (op.kind !== 'alu' && !isChannelwise(instr)) return false;
  const bits = workingBits(instr);
  return instr.src(0).type.base !== 'bool' && !target.hasSize(op, bits) && `${bits}-bit ${op.name}`;
};

const widths: Rule = (instr, target) => {
  const { op } = instr;
  if (op !== Op.phi && !isChannelwise(instr) && !REDUCTIONS.includes(op)) return false;
  const width = REDUCTIONS.includes(op) ? instr.use(0).width : instr.type.components;
  return width > target.widthOf(instr) && `${op.name} on ${width} channels`;
};

/** An `f2i` that only makes an address. */
const isAddress = (instr: Instr): boolean =>
  instr.op === Op.f2i && instr.uses().every(({ user }) => user.op.kind !== 'alu');

const booleans: Rule = (instr, { profile: { bool } }) => {
  const { op, type } = instr;
  const isOneBit = type.bits === 1 || instr.sources().some(({ def }) => def.type.bits === 1);
  if (isOneBit && bool !== 'b1') return '1-bit booleans';
  if (bool === 'float' && isIntegerAlu(instr) && !isAddress(instr)) return 'integers';
  if (op.output.base !== 'bool') return false;
  const sized = op.kind === 'alu' && !REDUCTIONS.includes(op) ? Math.min(instr.src(0).type.bits, 32) : type.bits;
  const bits = { b1: 1, b32: 32, sized, float: 0 }[bool];
  return type.bits !== bits && `${type.bits}-bit booleans`;
};

/** The mode of the memory that an instruction indexes at run time; null if it does not. */
function indexedMode(instr: Instr, { fn }: EntryPoint): VariableMode | null {
  const { op } = instr;
  if (op.kind === 'deref') return isIndirect(instr) && !choosesVertex(instr, fn.module) ? instr.mode : null;
  if (op === Op.load_reg_indirect || op === Op.store_reg_indirect) return 'function_temp';
  if (EXPLICIT_LOADS.has(op) || EXPLICIT_STORES.has(op)) return instr.src(1).isConstant ? null : instr.src(0).mode;
  if (!isSlotAccess(instr) || offsetOf(instr).def.isConstant) return null;
  return isInputLoad(instr) ? 'shader_in' : isOutputAccess(instr) ? 'shader_out' : 'uniform';
}

const indirects: Rule = (instr, target, entry) => {
  const mode = indexedMode(instr, entry);
  return mode !== null && !target.indexes(mode, entry.stage) && `indexing of ${mode}`;
};

const accesses: Rule = (instr, target, { stage }) => {
  const { op } = instr;
  if (isVectorAccess(instr, target.scalarModes(stage))) return `${op.name} of vectors`;
  if (op.kind !== 'intrinsic' || op.inputs[0]?.base !== 'deref') return false;
  const { mode, type, variable } = instr.src(0);
  if (EXPLICIT_STORES.has(op)) {
    return target.hasQuirk('whole_stores') && instr.imm !== fullMask(instr.src(2).type.components) && 'write masks';
  }
  if (EXPLICIT_LOADS.has(op)) return target.hasQuirk('power_of_two_loads') && isOddLoad(instr) && 'loads of this size';
  const isLowered = target.slotModes.includes(mode) || target.offsetModes.includes(mode);
  return isLowered && isValueType(type) && `derefs of ${mode} (${variable?.name ?? 'a buffer reference'})`;
};

const systemValues: Rule = (instr, target) => {
  if (instr.op !== Op.load_deref && instr.op !== Op.load_system_value) return false;
  const { builtin } = instr.op === Op.load_deref ? (instr.src(0).variable?.qualifiers ?? {}) : instr.attrs;
  if (builtin === 'FragCoord') return target.hasQuirk('clip_w') && builtin;
  return builtin === 'InstanceId' && target.hasQuirk('instance_index') && builtin;
};

const subgroups: Rule = (instr, { profile }) =>
  profile.subgroups?.scalar && isVectorCollective(instr) && `${instr.op.name} of vectors`;

const textures: Rule = (instr, { profile }, entry) => {
  if (instr.op.kind !== 'texture') return false;
  if (profile.textures === null) return 'textures';
  const lowering = pendingLowering(instr, profile.textures, entry);
  if (lowering !== undefined) return `the texture form that ${lowering} lowers`;
  const { cubemap, packed } = profile.textures;
  if (cubemap && isRawCubeLookup(instr)) return 'cube directions of any length';
  return packed !== undefined && packingOf(instr, { sources: packed }) !== null && 'separate texture sources';
};

const RULES = [structure, operations, widths, booleans, indirects, accesses, systemValues, subgroups, textures];

function constructLack(construct: Construct): string | false {
  if (construct.kind === 'switch') return 'switch';
  return construct.kind === 'loop' && construct.continueList !== null && 'continue lists';
}

/** Everything in a module of one entry point that the target cannot take. A lowered module has nothing. */
export function checkTarget(module: Module, choice: string | Profile): Violation[] {
  const target = targetOf(choice);
  const { entry } = module;
  const violations: Violation[] = [];
  const report = (lack: string | false | undefined, instr: Instr | null): unknown =>
    lack && violations.push({ lack, instr });
  report(!target.runs(entry.stage) && `${entry.stage} shaders`, null);
  for (const fn of module.functions) {
    const { body } = fn;
    checkForm(fn, target.profile, report);
    for (const construct of constructsOf(body)) report(constructLack(construct), null);
    forEachInstr(body, (instr) => {
      for (const rule of RULES) report(rule(instr, target, entry), instr);
    });
  }
  return violations;
}

export function formatViolation({ lack, instr }: Violation): string {
  return `the target lacks ${lack}${instr === null ? '' : `: ${new Printer().instr(instr)}`}`;
}

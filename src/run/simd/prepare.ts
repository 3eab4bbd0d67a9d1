/**
 * Lowers a module, in whatever state, to what the translator takes: one function in loop-closed SSA, without matrices,
 * switches and derefs of data, and with few operations beyond those that have code of their own.
 */
import { findDivergence } from '../../analysis/divergence.ts';
import type { VariableMode } from '../../ir/attributes.ts';
import type { Builder } from '../../ir/builder.ts';
import { EXPLICIT_OPS } from '../../ir/explicit-access.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import type { Module } from '../../ir/module.ts';
import { closeLoops } from '../../passes/close-loops.ts';
import { lowerBitSize } from '../../passes/lower/alu/bit-size.ts';
import { Lacks } from '../../passes/lower/alu/lacks.ts';
import { atSize, DIVISIONS, INT64_CLASSES, lowerAlu } from '../../passes/lower/alu/lower-alu.ts';
import { lowerComposites } from '../../passes/lower/composites.ts';
import { lowerCopies } from '../../passes/lower/copies.ts';
import { lowerExplicitIo } from '../../passes/lower/explicit-io.ts';
import { lowerInitializers } from '../../passes/lower/initializers.ts';
import { lowerIo } from '../../passes/lower/io/lower-io.ts';
import { lowerMatrices } from '../../passes/lower/matrices.ts';
import { lowerSwitch } from '../../passes/lower/switch.ts';
import { lowerTex } from '../../passes/lower/tex/lower-tex.ts';
import { inlineFunctions } from '../../passes/opt/inline.ts';
import { localizeVariables } from '../../passes/opt/localize.ts';
import { splitVariables } from '../../passes/opt/split-variables.ts';
import { varsToSsa } from '../../passes/opt/vars-to-ssa.ts';
import { rewriteInstrs } from '../../passes/pass.ts';
import { regsToSsa } from '../../passes/registers/regs-to-ssa.ts';
import { fixSpecializations } from '../../passes/specialize.ts';
import { workgroupsTogether } from './workgroups.ts';

const names = (list: string): string[] => list.trim().split(/\s+/);

/** Doubles have no code for what these are made of, and are left to the opcode table. */
const LACKING_AT_32 = names(
  'fexp flog ftan fatan fasin facos fatan2 fsinh fcosh ftanh fasinh facosh fatanh fquantize16',
);

const LACKING = names(`
  ffma fmod frem ldexp frexp_sig frexp_exp fwidth fwidth_fine fwidth_coarse isign uadd_carry usub_borrow urol uror
  ubitfield_extract ibitfield_extract bitfield_insert bitfield_reverse find_lsb ifind_msb`);

/** A 64-bit value is a pair of words anyway, so these cost nothing. */
const ON_PAIRS = names('pack_64_2x32_split unpack_64_2x32_split_x unpack_64_2x32_split_y bcsel i2i u2u b2i');

/** Lowered, a 64-bit division by zero would give anything. */
function guardLongDivision(b: Builder, instr: Instr): Value | null {
  const { op, type } = instr;
  if (type.bits !== 64 || !DIVISIONS.includes(op.name)) return null;
  const [dividend, divisor] = instr.sources().map((use) => b.read(use));
  return b.bcsel(b.ieq(divisor, 0), b.zero(type), b.emit(op, type, dividend, divisor));
}

function lowerArithmetic(module: Module): void {
  const lackingAt64 = [...Object.values(INT64_CLASSES).flat(), 'ffract', 'fsat', 'fsign'];
  const lacks = new Lacks([...LACKING, ...atSize(32, LACKING_AT_32), ...atSize(64, lackingAt64)], ON_PAIRS);
  rewriteInstrs(module, guardLongDivision);
  // Each may build what another lowers.
  for (let progress = true; progress; ) {
    lowerComposites(module, { keep: ON_PAIRS });
    progress = [lowerAlu(module, { lacks }), lowerBitSize(module)].includes(true);
  }
}

export function prepare(module: Module): void {
  fixSpecializations(module, { all: true });
  regsToSsa(module, { arrays: true });
  inlineFunctions(module);
  lowerInitializers(module);
  localizeVariables(module);
  lowerCopies(module);
  splitVariables(module);
  varsToSsa(module);
  lowerMatrices(module);
  lowerIo(module, { modes: ['shader_in', 'shader_out', 'system_value', 'uniform'] });
  lowerExplicitIo(module, { modes: Object.keys(EXPLICIT_OPS) as VariableMode[], robust: true });
  lowerSwitch(module);
  lowerTex(module, { tg4Offsets: true });
  lowerArithmetic(module);
  closeLoops(module);
  const { fn, stage } = module.entry;
  findDivergence(fn, { scope: stage === 'compute' && workgroupsTogether(module) === 1 ? 'workgroup' : 'dispatch' });
}

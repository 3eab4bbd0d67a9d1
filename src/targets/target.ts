/** A profile, with the answers that the pipeline and the checker both draw from it. */
import { STAGES, type Stage, type VariableMode } from '../ir/attributes.ts';
import type { Instr } from '../ir/instr.ts';
import type { Opcode } from '../ir/ops/define.ts';
import * as Op from '../ir/ops.ts';
import { isBroadcast } from '../ir/swizzle.ts';
import { isArithmetic } from '../passes/lower/alu/bit-size.ts';
import { Lacks } from '../passes/lower/alu/lacks.ts';
import { hasFloatForm, isIntegerOperand } from '../passes/lower/int-to-float.ts';
import { lacksOf, spelledOut } from './operations.ts';
import type { Profile, Quirk } from './profile.ts';

const UNIFORM_MODES: readonly VariableMode[] = ['uniform', 'ubo', 'push_const', 'constant'];

export class Target {
  readonly lacks: Lacks;
  /** What it has at a size that it otherwise lacks. */
  private readonly sizedExtras: Lacks;
  private readonly opcodeWidths = new Map<string, number>();
  /** By bit size. */
  private readonly sizeWidths = new Uint8Array(65);

  constructor(readonly profile: Profile) {
    const { width, widths = {}, has = [] } = profile;
    this.lacks = lacksOf(profile);
    this.sizedExtras = new Lacks(spelledOut(has.filter((operation) => operation.includes('@'))));
    this.sizeWidths.fill(width);
    for (const [key, count] of Object.entries(widths)) {
      if (/^\d+$/.test(key)) this.sizeWidths[Number(key)] = count;
      else this.opcodeWidths.set(key, count);
    }
  }

  runs(stage: Stage): boolean {
    return (this.profile.stages ?? STAGES).includes(stage);
  }

  /** Whether its results still have the variables and booleans that SPIR-V, GLSL and WGSL need. */
  get keepsSourceForm(): boolean {
    return this.profile.bool === 'b1' && this.slotModes.length === 0 && this.offsetModes.length === 0;
  }

  hasQuirk(quirk: Quirk): boolean {
    return this.profile.quirks?.includes(quirk) ?? false;
  }

  /** The most channels that an ALU instruction or a phi may have. */
  readonly widthOf = (instr: Instr): number => {
    const { op, type } = instr;
    // A boolean gets its size only after the widths are settled.
    const source = op === Op.phi || instr.src(0).type.base === 'bool' ? type : instr.src(0).type;
    const bySize = this.sizeWidths[Math.max(type.bits, source.bits)];
    if (this.opcodeWidths.size === 0) return bySize;
    const selectsByChannel = op === Op.bcsel || op === Op.fcsel ? !isBroadcast(instr.use(0).swizzle) : false;
    return this.opcodeWidths.get(selectsByChannel ? 'select' : op.name) ?? bySize;
  };

  /** Whether it can do an operation at a size. Booleans have their own rules, and always can. */
  hasSize(op: Opcode, bits: number): boolean {
    return bits === 1 || this.profile.sizes.includes(bits) || !isArithmetic(op) || this.sizedExtras.includes(op, bits);
  }

  /** The size at which narrow arithmetic is done. */
  readonly sizeFor = (instr: Instr, bits: number): number =>
    this.hasSize(instr.op, bits) ? bits : Math.min(32, ...this.profile.sizes.filter((size) => size > bits));

  /** Whether the optimiser may make an operation, so that it brings back nothing that was lowered. */
  readonly allows = (op: Opcode, bits: number): boolean => {
    if (this.lacks.includes(op, bits) || !this.hasSize(op, bits)) return false;
    if (this.profile.bool !== 'float' || !isIntegerOperand(op.inputs[0])) return true;
    return hasFloatForm(op.name) || (bits === 1 && op.output.base === 'integer');
  };

  /** Whether it computes in 64-bit floats, which nothing can stand in for. */
  lacksDoublesFor(instr: Instr): boolean {
    const { op, type } = instr;
    if (this.profile.sizes.includes(64) || op.kind !== 'alu') return false;
    return (
      (op.output.base === 'float' && type.bits === 64) ||
      (op.inputs[0].base === 'float' && instr.src(0).type.bits === 64)
    );
  }

  /** Whether memory of a mode can be indexed at run time in a stage, in any way. */
  indexes(mode: VariableMode, stage: Stage): boolean {
    const { uniforms = false, inputs = false, outputs = false, temporaries = false } = this.profile.indirect;
    if (UNIFORM_MODES.includes(mode)) return uniforms;
    if (mode === 'function_temp' || mode === 'shader_temp') return temporaries !== false;
    const stages = mode === 'shader_in' ? inputs : mode === 'shader_out' ? outputs : true;
    return typeof stages === 'boolean' ? stages : stages.includes(stage);
  }

  /** The modes whose accesses name slots. */
  get slotModes(): VariableMode[] {
    const { derefs = [] } = this.profile;
    return [
      ...(derefs.includes('inputs') ? [] : (['shader_in', 'system_value'] as const)),
      ...(derefs.includes('outputs') ? [] : (['shader_out'] as const)),
      ...(derefs.includes('memory') ? [] : (['uniform'] as const)),
    ];
  }

  /** The modes whose accesses have byte offsets. */
  get offsetModes(): VariableMode[] {
    const { derefs = [], indirect } = this.profile;
    const buffers: VariableMode[] = derefs.includes('memory')
      ? []
      : ['ubo', 'push_const', 'ssbo', 'global', 'shared', 'constant'];
    return indirect.temporaries === 'scratch' ? [...buffers, 'function_temp', 'shader_temp'] : buffers;
  }

  /** The modes that move a component at a time. */
  scalarModes(stage: Stage): VariableMode[] {
    const { scalarIo } = this.profile;
    if (scalarIo !== 'varyings') return scalarIo === 'all' ? this.slotModes : [];
    return [
      ...(stage === 'vertex' ? [] : (['shader_in'] as const)),
      ...(stage === 'fragment' ? [] : (['shader_out'] as const)),
    ];
  }
}

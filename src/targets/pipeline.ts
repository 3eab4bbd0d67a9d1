/** The one pipeline that lowers a shader for any profile. It ends where a driver would select instructions. */

import { VARIABLE_MODES } from '../ir/attributes.ts';
import type { Module } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import { forEachInstr } from '../ir/walk.ts';
import * as all from '../passes/all.ts';
import type { BlendState } from '../passes/lower/blend/state.ts';
import type { TextureOptions } from '../passes/lower/tex/options.ts';
import { snakeCase } from '../passes/manager.ts';
import { dropFinalJump } from '../passes/opt/dead-cf.ts';
import type { Observer, Pass } from '../passes/pass.ts';
import { trimGuards } from '../passes/trim-guards.ts';
import { shaderShareOf } from './blend.ts';
import { lowerToForm } from './form.ts';
import { targetOf } from './named.ts';
import type { Profile } from './profile.ts';
import type { Target } from './target.ts';

export interface TargetOptions {
  /** True by default. If false, the shader gets only what lowering needs: inlining, SSA values and folded constants. */
  optimize?: boolean;
  /** Allows rewrites that change float results by more than rounding, or that assume no NaN and no infinity. */
  fastMath?: boolean;
  /** The state of textures and samplers that the shader is to apply itself. */
  textureState?: Pick<TextureOptions, 'saturate' | 'swizzle' | 'srgb'>;
  /** For a profile that blends in the shader, wholly or in part. */
  blend?: BlendState;
  /** Sees the module after each pass that changes it. */
  observe?: Observer;
}

const UNROLLED_ITERATIONS = 32;

const PASSES = { ...all };

type PassName = keyof typeof PASSES;

/** What these leave behind takes the whole optimiser to clean up. For the others, one sweep does. */
const RESTRUCTURING: readonly PassName[] = [
  'lowerHalt',
  'lowerReturns',
  'lowerSwitch',
  'lowerContinue',
  'lowerCopies',
  'lowerIndirectDerefs',
];

class Pipeline {
  private readonly profile: Profile;
  /** The passes that have changed the module. */
  private readonly effective = new Set<PassName>();

  constructor(
    private readonly module: Module,
    private readonly target: Target,
    private readonly options: TargetOptions,
  ) {
    this.profile = target.profile;
  }

  lower(): void {
    const { module, target, profile } = this;
    const { stage } = module.entry;
    if (!target.runs(stage)) throw module.error(`${profile.name} has no ${stage} shaders`);
    this.flatten();
    profile.prepare?.(module);
    this.refuseWhatCannotBeLowered();
    this.lowerStageOperations();
    this.lowerAccesses();
    this.lowerArithmetic();
    this.finish();
    lowerToForm(module, target, this.options.observe);
  }

  private run<Name extends PassName>(name: Name, options?: Parameters<(typeof PASSES)[Name]>[1]): boolean {
    const progress = (PASSES[name] as Pass<typeof options>)(this.module, options);
    if (!progress) return false;
    this.effective.add(name);
    this.options.observe?.(snakeCase(name), this.module);
    return true;
  }

  private optimize(maxIterations?: number): void {
    const { fastMath, observe } = this.options;
    if (this.options.optimize === false) {
      this.tidy();
      return;
    }
    this.run('optimize', {
      goal: 'target',
      vectorize: this.profile.width === 4 && maxIterations !== undefined,
      maxUnrolledSize: this.profile.unrolledSize,
      maxIterations,
      fastMath,
      observe,
      allows: this.target.allows,
    });
    trimGuards(this.module, observe);
  }

  private tidy(): void {
    this.run('regsToSsa', { arrays: true });
    this.run('propagatePrecise');
    this.run('inlineFunctions', { policy: 'all' });
    this.promoteTemporaries();
    for (const pass of ['optDeref', 'copyProp', 'constantFolding', 'deadCf', 'removeDeadVariables'] as const) {
      this.run(pass);
    }
  }

  private promoteTemporaries(): void {
    this.run('localizeVariables');
    this.run('splitVariables');
    this.run('varsToSsa');
  }

  /** Leaves one optimised function, made of ifs and plain loops. */
  private flatten(): void {
    this.run('fixSpecializations', { all: true });
    this.run('lowerDefinedBehaviour');
    this.run('lowerInitializers');
    this.optimize(UNROLLED_ITERATIONS);
    this.run('lowerHalt');
    this.run('lowerReturns');
    dropFinalJump(this.module.entry.fn.body, Op.jump_return);
    this.run('lowerSwitch');
    this.run('lowerContinue');
  }

  private refuseWhatCannotBeLowered(): void {
    const { module, target, profile } = this;
    if (profile.sizes.includes(64) && profile.textures !== null) return;
    forEachInstr(module.entry.fn.body, (instr) => {
      if (target.lacksDoublesFor(instr)) throw module.error(`${profile.name} has no 64-bit floats`, instr);
      if (instr.op.kind === 'texture' && profile.textures === null) {
        throw module.error(`${profile.name} has no textures`, instr);
      }
    });
  }

  private lowerStageOperations(): void {
    const { target, profile } = this;
    if (target.hasQuirk('clip_w')) this.run('lowerFragCoordW');
    if (target.hasQuirk('instance_index')) this.run('lowerBaseInstance');
    if (profile.subgroups !== undefined) this.run('lowerSubgroups', profile.subgroups);
    this.run('lowerTex', { ...profile.textures, ...this.options.textureState });
    if (profile.textures?.cubemap) this.run('normalizeCubemapCoords');
  }

  private lowerAccesses(): void {
    const { module, target, profile } = this;
    const { stage } = module.entry;
    const indexed = VARIABLE_MODES.filter((mode) => target.indexes(mode, stage));
    const { slotModes, offsetModes } = target;
    if (slotModes.includes('shader_in') || slotModes.includes('shader_out') || indexed.length < VARIABLE_MODES.length) {
      this.run('removeIoIndirects', { indirect: indexed });
    }
    this.run('lowerCopies');
    this.promoteTemporaries();
    const modes = VARIABLE_MODES.filter((mode) => !indexed.includes(mode));
    if (this.run('lowerIndirectDerefs', { modes, componentModes: ['function_temp'] })) this.promoteTemporaries();
    // After the ladders, so that one of them serves all the columns.
    this.run('lowerMatrices');
    this.run('lowerIo', { modes: slotModes, split64: true });
    if (this.options.blend !== undefined) this.run('lowerBlend', shaderShareOf(this.options.blend, profile));
    this.run('lowerExplicitIo', { modes: offsetModes, amul: profile.has?.includes('imul24') });
    if (profile.has?.includes('imul24')) this.run('lowerAmul');
    if (target.hasQuirk('whole_stores')) this.run('lowerWrmasks');
    if (target.hasQuirk('power_of_two_loads')) this.run('lowerOddLoads');
    if (profile.scalarIo !== undefined) this.run('lowerIoToScalar', { modes: target.scalarModes(stage) });
  }

  private lowerArithmetic(): void {
    const { lacks, allows } = this.target;
    if (allows(Op.fdph, 32) || allows(Op.ball_fequal, 32)) this.run('formVectorOperations', { lacks });
    this.fitOperations();
    if (this.profile.bool === 'float' && this.run('lowerIntToFloat')) this.fitOperations();
    if (!RESTRUCTURING.some((name) => this.effective.has(name)) && this.options.optimize !== false) {
      this.run('simplify', { fastMath: this.options.fastMath, allows });
      if (this.profile.width > 1) this.run('shrinkVectors');
      this.run('dce');
      return;
    }
    this.optimize();
    // Variables that only now became values may have brought matrices and vectors with them.
    this.run('lowerMatrices');
    this.fitOperations();
  }

  /** Leaves only the operations, sizes and widths that the target has. */
  private fitOperations(): void {
    const { lacks, sizeFor, widthOf } = this.target;
    const { sizes } = this.profile;
    this.run('lowerAlu', { lacks });
    if (!sizes.includes(64)) this.run('lower64bitPhis');
    if (!(sizes.includes(8) && sizes.includes(16)) && this.run('lowerBitSize', { sizeFor })) {
      this.run('lowerAlu', { lacks });
    }
    this.run('lowerPhisToScalar', { widthOf });
    this.run('lowerAluToScalar', { widthOf });
  }

  /** What the optimiser would undo. */
  private finish(): void {
    const { target, profile } = this;
    if (this.effective.has('lowerIo')) this.run('settleIo');
    const { lacks } = target;
    const leavesMoves = [
      profile.textures?.packed !== undefined && this.run('packTextureSources', { sources: profile.textures.packed }),
      target.allows(Op.ffma, 32) && this.run('fuseMultiplyAdds', { lacks }),
      this.run('formChannelOperations', { lacks }),
      profile.bool === 'sized' && this.run('lowerBoolToSized'),
      profile.bool === 'float' && this.run('lowerBoolToFloat'),
    ].includes(true);
    if (profile.bool === 'b32') this.run('lowerBoolToInt32');
    if (leavesMoves) this.run('copyProp');
    if (leavesMoves || this.effective.has('settleIo')) this.run('dce');
    if (profile.width === 1) this.run('lowerConstantsToScalar');
  }
}

/**
 * Optimises a module of one entry point, and lowers it in place to what a target can run. Throws a `CompileError` with
 * the reason if it cannot be.
 */
export function lowerForTarget(module: Module, target: string | Profile, options: TargetOptions = {}): void {
  new Pipeline(module, targetOf(target), options).lower();
}

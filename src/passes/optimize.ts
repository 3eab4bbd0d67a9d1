/**
 * The optimiser. It gets to the fixed point of its passes without a loop over all of them: the sweep does the local
 * ones together, and each of the others runs only where the sweep saw work for it, or after something changed.
 */
import { keepResources } from '../analysis/resource-use.ts';
import type { Func, Module } from '../ir/module.ts';
import { propagateVariables } from './opt/copy-prop-vars.ts';
import { removeDeadCode } from './opt/dce.ts';
import { removeDeadVariables } from './opt/dead-variables.ts';
import { removeDeadWrites } from './opt/dead-writes.ts';
import { forwardCopies } from './opt/forward-copies.ts';
import { type InlineOptions, inlineFunctions } from './opt/inline.ts';
import { hoistInvariants } from './opt/licm.ts';
import { localizeVariables } from './opt/localize.ts';
import { type UnrollOptions, unrollLoops } from './opt/loop-unroll.ts';
import { propagatePrecise } from './opt/precise.ts';
import { shrinkFunction } from './opt/shrink-vectors.ts';
import { splitLocals } from './opt/split-variables.ts';
import { Step, Sweep, type SweepOptions } from './opt/sweep.ts';
import { promoteLocals } from './opt/vars-to-ssa.ts';
import { vectorizeFunction } from './opt/vectorize.ts';
import type { Observer } from './pass.ts';
import { regsToSsa } from './registers/regs-to-ssa.ts';

export interface OptimizeOptions extends SweepOptions, UnrollOptions {
  /**
   * What the result is for. `source`, the default, keeps the functions and loops that read well in GLSL and WGSL.
   * `binary` inlines within a budget, for SPIR-V. `target` inlines everything.
   */
  goal?: 'source' | 'binary' | 'target';
  /** Whether scalar operations may be joined into vector ones. True by default. */
  vectorize?: boolean;
  observe?: Observer;
}

const POLICIES: Record<string, InlineOptions['policy']> = { source: 'shorter', binary: 'budget', target: 'all' };

/** Each round follows a real change, so only a long chain of nested loops gets here. */
const MAX_ROUNDS = 16;

class Optimizer {
  progress = false;

  constructor(
    private readonly module: Module,
    private readonly options: OptimizeOptions,
  ) {}

  run(): void {
    const { module } = this;
    const policy = POLICIES[this.options.goal ?? 'source'];
    // WebGPU derives a pipeline's layout from what the text names, which must not depend on the optimiser.
    if (policy === 'shorter') keepResources(module);
    // NIR text may come with registers, whose accesses the other passes would move like values.
    this.ran('regs_to_ssa', regsToSsa(module, { arrays: true }));
    this.ran('propagate_precise', propagatePrecise(module));
    this.ran('forward_copies', forwardCopies(module));
    this.ran('inline_functions', inlineFunctions(module, { policy, simplify: (fn) => this.tidy(fn) }));
    this.ran('localize_variables', localizeVariables(module));
    for (const fn of module.functions) this.optimize(fn);
    while (this.ran('remove_dead_variables', removeDeadVariables(module)) && this.cleanUp());
  }

  private ran(pass: string, progress: boolean, fn?: Func): boolean {
    if (!progress) return false;
    this.progress = true;
    fn?.invalidate('controlFlow');
    this.options.observe?.(pass, this.module);
    return true;
  }

  private cleanUp(): boolean {
    return this.module.functions.filter((fn) => this.ran('dce', removeDeadCode(fn))).length > 0;
  }

  /** Runs in the middle of inlining, where the module is not fit to be observed. */
  private tidy(fn: Func): void {
    splitLocals(fn);
    promoteLocals(fn);
    new Sweep(fn, Step.All, this.options);
    removeDeadCode(fn);
  }

  private promote(fn: Func): boolean {
    if (fn.locals.length === 0) return false;
    const split = this.ran('split_variables', splitLocals(fn), fn);
    return this.ran('vars_to_ssa', promoteLocals(fn), fn) || split;
  }

  private optimizeMemory(fn: Func, { mutableLoads, stores }: Sweep): boolean {
    const propagated = mutableLoads > 0 && this.ran('copy_prop_vars', propagateVariables(fn), fn);
    return (stores > 1 && this.ran('dead_write_vars', removeDeadWrites(fn), fn)) || propagated;
  }

  private reshapeVectors(fn: Func): boolean {
    const shrunk = this.ran('shrink_vectors', shrinkFunction(fn), fn);
    return (this.options.vectorize !== false && this.ran('vectorize', vectorizeFunction(fn), fn)) || shrunk;
  }

  /** Says whether another round is needed, which is only if what was hoisted repeats something. */
  private hoist(fn: Func): boolean {
    return this.ran('licm', hoistInvariants(fn), fn) && this.ran('cse', new Sweep(fn, Step.Cse).progress);
  }

  private optimize(fn: Func): void {
    const { options } = this;
    const isSource = (options.goal ?? 'source') === 'source';
    // Vectors and loops are looked at once, and again only after unrolling has made new code.
    let hasNewVectors = true;
    let hasNewLoops = true;
    let hasNewAccesses = true;
    this.promote(fn);
    for (let round = 0, changed = true; changed && round < MAX_ROUNDS; round++) {
      const sweep = new Sweep(fn, round === 0 ? Step.All : Step.All | Step.OnlyChanged, options);
      this.ran('simplify', sweep.progress);
      changed = this.promote(fn) || sweep.isUnsettled;
      if ((changed || hasNewAccesses) && this.optimizeMemory(fn, sweep)) changed = true;
      hasNewAccesses = changed;
      this.ran('dce', removeDeadCode(fn));
      if (hasNewVectors && this.reshapeVectors(fn)) changed = true;
      hasNewVectors = false;
      if (sweep.loops === 0 || changed || !hasNewLoops) continue;
      hasNewVectors = hasNewAccesses = hasNewLoops = this.ran('loop_unroll', unrollLoops(fn, options), fn);
      changed = hasNewLoops || (!isSource && this.hoist(fn));
    }
  }
}

/** Runs the whole optimiser. */
export function optimize(module: Module, options: OptimizeOptions = {}): boolean {
  const keepsStatements = (options.goal ?? 'source') === 'source';
  // Not a spread, for which V8 makes a new hidden class each time.
  const optimizer = new Optimizer(module, Object.assign({ keepsStatements }, options));
  optimizer.run();
  return optimizer.progress;
}

/** What the options `passes` and `target` do. It needs every pass and profile, so the command line loads it only for them. */
import type { CompileOptions } from './compile.ts';
import { UsageError } from './ir/diagnostics.ts';
import type { Module } from './ir/module.ts';
import { runPasses } from './passes/manager.ts';
import type { Observer } from './passes/pass.ts';
import { checkTarget, formatViolation, lowerForTarget } from './targets/index.ts';
import { targetOf } from './targets/named.ts';

export function lower(module: Module, options: CompileOptions, observe?: Observer): void {
  const { passes, target, to = 'spirv', optimize, fastMath, blend } = options;
  if (passes !== undefined) runPasses(module, passes, observe);
  if (target === undefined || to === 'tgsi') return;
  const { keepsSourceForm, profile } = targetOf(target);
  if (to !== 'nir' && !keepsSourceForm) {
    throw new UsageError(`${to} cannot say what the target '${profile.name}' lowers to: write nir instead`);
  }
  lowerForTarget(module, target, { optimize, fastMath, blend, observe });
  const violations = options.validate ? checkTarget(module, target) : [];
  if (violations.length > 0) throw new Error(`after lowering: ${formatViolation(violations[0])}`);
}

/** Dependencies in the part of Make's syntax that Ninja and CMake read too. */
import { writeOutput } from '../files.ts';
import type { Outcome } from './job.ts';
import type { CompileFlags } from './options.ts';

const escapePath = (path: string): string => path.replace(/(\\*)([ #])/g, '$1$1\\$2').replaceAll('$', '$$$$');

export function formatRule(target: string, dependencies: Iterable<string>): string {
  return `${escapePath(target)}: ${[...dependencies].map(escapePath).join(' ')}\n`;
}

/** One rule for each output that was written. */
export function writeDepfile(outcomes: readonly Outcome[], { depfile, depfileTarget }: CompileFlags): void {
  if (depfile === undefined) return;
  const rules = outcomes.flatMap(({ written, dependencies }) =>
    written.map(({ path }) => formatRule(depfileTarget ?? path, dependencies)),
  );
  if (rules.length > 0) writeOutput(depfile, rules.join(''));
}

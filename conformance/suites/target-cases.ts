/** Runs the self-checking cases, lowered for each profile that has compute shaders, as `nir run --target` does. */

import type { Module } from 'nir-ts/ir';
import { checkTarget, formatViolation, lowerForTarget, PROFILES } from 'nir-ts/targets';
import { dispatchFault, sharedCases } from '../results.ts';
import type { Report } from '../suite.ts';

export default function targetCases(report: Report): void {
  for (const profile of PROFILES.values()) {
    if (profile.stages?.includes('compute') === false) continue;
    const transform = (module: Module): void => {
      lowerForTarget(module, profile);
      const [violation] = checkTarget(module, profile);
      if (violation !== undefined) throw new Error(formatViolation(violation));
    };
    for (const shader of sharedCases()) {
      report(`${profile.name} ${shader.name}`, dispatchFault(shader, { engine: 'interpreter', transform }));
    }
  }
}

/** Runs the self-checking cases, lowered for each profile that has compute shaders, as `nir run --target` does. */
import { readdirSync, readFileSync } from 'node:fs';
import type { Module } from 'nir-ts/ir';
import { dispatch } from 'nir-ts/run';
import { checkTarget, formatViolation, lowerForTarget, PROFILES, type Profile } from 'nir-ts/targets';
import { failureOf, type Report, SHARED } from '../suite.ts';

function faultOf(filename: string, profile: Profile): string | null {
  const source = readFileSync(`${SHARED}/cases/${filename}`, 'utf8');
  const [input, expected] = ['input', 'expect'].map((key) => source.match(new RegExp(`// ${key}: (.*)`))![1].trim());
  const words = Uint32Array.from(input.split(' '), Number);
  const transform = (module: Module): void => {
    lowerForTarget(module, profile);
    const [violation] = checkTarget(module, profile);
    if (violation !== undefined) throw new Error(formatViolation(violation));
  };
  dispatch(source, { filename, engine: 'interpreter', transform, resources: { '0.0': words } });
  return words.join(' ') === expected ? null : `gives ${words.join(' ')}`;
}

export default function targetCases(report: Report): void {
  const cases = readdirSync(`${SHARED}/cases`).filter((name) => /^(?!refuse).*\.(comp|wgsl)$/.test(name));
  for (const profile of PROFILES.values()) {
    if (profile.stages?.includes('compute') === false) continue;
    for (const name of cases)
      report(
        `${profile.name} ${name}`,
        failureOf(() => faultOf(name, profile)),
      );
  }
}

/** Runs passes by name, as `--passes` does. */
import { UsageError } from '../ir/diagnostics.ts';
import type { Module } from '../ir/module.ts';
import * as all from './all.ts';
import type { Observer, Pass } from './pass.ts';
import * as registerPasses from './registers/passes.ts';

/** A pass's name, with its options as JSON if it has any: `lower_tex{"txp":true}`. */
export type PassCall = string;

export const snakeCase = (name: string): string =>
  name.replace(/[A-Z]|(?<=^lower)\d/g, (start) => `_${start.toLowerCase()}`);

export function passesByName(): Map<string, Pass<never>> {
  return new Map(Object.entries(all).map(([name, pass]) => [snakeCase(name), pass as Pass<never>]));
}

/** Splits `a,b{"x":1,"y":2},c` at the commas between passes. */
export function splitPassList(list: string): PassCall[] {
  const calls = [''];
  let depth = 0;
  for (const character of list) {
    if (character === '{') depth++;
    if (character === '}') depth--;
    if (character === ',' && depth === 0) calls.push('');
    else calls[calls.length - 1] += character;
  }
  return calls.map((call) => call.trim()).filter((call) => call !== '');
}

function parseOptions(name: string, json: string): never {
  try {
    return JSON.parse(json || '{}') as never;
  } catch (error) {
    throw new UsageError(`the options of ${name} are not JSON: ${(error as Error).message}`);
  }
}

/** Other passes would move register accesses as if they were values. */
function requireSsa(module: Module, name: string, pass: Pass<never>): void {
  if (module.functions.every(({ form }) => form === 'ssa')) return;
  if (Object.values<Pass<never>>(registerPasses).includes(pass)) return;
  throw new UsageError(`${name} needs SSA, which the shader has left: run it earlier, or after regs_to_ssa`);
}

export function runPasses(module: Module, calls: readonly PassCall[], observe?: Observer): boolean {
  const passes = passesByName();
  let progress = false;
  for (const call of calls) {
    const name = call.split('{', 1)[0].trim();
    const pass = passes.get(name);
    if (pass === undefined) {
      throw new UsageError(`there is no pass '${name}'; there are ${[...passes.keys()].join(', ')}`);
    }
    const options = parseOptions(name, call.slice(call.includes('{') ? call.indexOf('{') : call.length));
    requireSsa(module, name, pass);
    if (pass(module, options)) progress = true;
    observe?.(name, module);
  }
  return progress;
}

/** Tries a property on the program of a seed, and shrinks a program that fails. */
import { Choices, shrink } from './choices.ts';
import { PROPERTIES } from './properties.ts';
import type { Log } from './trial.ts';

/** Each property has programs of its own. */
const streamOf = (name: string, seed: number): number => seed + 2 ** 27 * Object.keys(PROPERTIES).indexOf(name);

function faultOf(name: string, choices: Choices, log: Log = () => {}): string | null {
  try {
    return PROPERTIES[name](choices, log);
  } catch (error) {
    return (error as Error).stack!;
  }
}

/** What goes wrong with the program of a seed, or null. */
export function check(name: string, seed: number): string | null {
  return faultOf(name, new Choices(streamOf(name, seed)));
}

/** Shrinks a program that fails, and describes it: its text, what was done to it, and what went wrong. */
export function explain(name: string, seed: number): string {
  const stream = streamOf(name, seed);
  const kindOf = (fault: string | null): string | undefined => fault?.match(/^\w+(: [a-z]+)?/)?.[0];
  const kind = kindOf(check(name, seed));
  const omitted = shrink(stream, (choices) => kindOf(faultOf(name, choices)) === kind);
  const steps: string[] = [];
  const fault = faultOf(name, new Choices(stream, omitted), (text) => steps.push(text()));
  return [...steps, fault].join('\n');
}

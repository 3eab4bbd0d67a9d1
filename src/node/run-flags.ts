/** The flags that `nir run`, `nir render` and `nir test` share. */
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { EngineName } from '../run/engine.ts';

export interface EngineFlags {
  engine?: EngineName;
  maxSteps?: number;
}

/** `NAME=VALUE`, in the order given. */
export type Assignments = [name: string, value: string][];

export interface RunFlags extends EngineFlags {
  uniform?: Assignments;
  buffer?: Assignments;
  texture?: Assignments;
  jobs?: number;
  check?: boolean;
  trace?: number[];
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Write a whole number above 0.');
  return Number(text);
}

/** `8`, `8,4` or `8x4x2`. */
export function parseTriple(text: string): number[] {
  if (!/^\d+([,x]\d+){0,2}$/.test(text)) throw new InvalidArgumentError('Write X, X,Y or X,Y,Z, in whole numbers.');
  return text.split(/[,x]/).map(Number);
}

export function parseAssignment(text: string, earlier: Assignments = []): Assignments {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Write NAME=VALUE.');
  return [...earlier, [name, value]];
}

export function addEngineFlags(command: Command): Command {
  return command
    .addOption(new Option('--engine <name>', 'what executes the shader').choices(['simd', 'interpreter']))
    .option('--max-steps <count>', 'how many iterations its loops may take', parseCount);
}

export function addRunFlags(command: Command): Command {
  return addEngineFlags(command)
    .option('--uniform <name=numbers>', 'set a uniform, such as light.color=1,0.5,0', parseAssignment)
    .option('--texture <name=file.png>', 'bind a texture or a storage image', parseAssignment)
    .option('--buffer <name=file>', 'bind a buffer to the bytes of a file', parseAssignment)
    .option('--check', 'report undefined values and accesses out of bounds')
    .option('--trace <x,y,z>', 'show the values of one invocation, by its global id or its FragCoord', parseTriple)
    .option('-j, --jobs <count>', 'how many threads to use; all cores by default', parseCount);
}

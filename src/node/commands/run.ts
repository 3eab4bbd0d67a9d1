import type { Command } from 'commander';
import { UsageError } from '../../ir/diagnostics.ts';
import { writeOutput } from '../files.ts';
import { addShaderFlags, type ShaderFlags } from '../flags.ts';
import type { Picture } from '../png.ts';
import { type Assignments, addRunFlags, parseAssignment, parseTriple, type RunFlags } from '../run-flags.ts';

interface ComputeFlags extends ShaderFlags, RunFlags {
  words?: string;
  workgroups?: number[];
  save?: Assignments;
}

async function runShader(input: string, flags: ComputeFlags): Promise<void> {
  const [{ openDevice, Progress, parseNumbers, readEntry, resourcesOf }, { dispatchLoaded }, { loadEntry }] =
    await Promise.all([import('../running.ts'), import('../../run/grid.ts'), import('../../run/prepare.ts')]);
  const { workgroups = [1], save = [] } = flags;
  const numbers = flags.words === undefined ? undefined : parseNumbers(flags.words, '--words');
  if (numbers?.some((word) => word !== word >>> 0 && word !== (word | 0))) {
    throw new UsageError('--words takes integers of 32 bits');
  }
  const words = numbers && Uint32Array.from(numbers);
  const given = new Map(Object.entries(await resourcesOf(flags, false)));
  const unknown = save.find(([name]) => !given.has(name) || Array.isArray(given.get(name)));
  if (unknown !== undefined) {
    throw new UsageError(`--save takes the name of a --buffer or a --texture, not '${unknown[0]}'`);
  }

  const progress = new Progress();
  const device = await openDevice(
    flags,
    workgroups.reduce((product, count) => product * count),
    (done) => progress.show(done),
  );
  const { entry, options } = await readEntry(input, 'compute', flags);
  const loaded = loadEntry(device, entry, options);
  if (words !== undefined) given.set(loaded.resources.firstBuffer, words);
  dispatchLoaded(loaded, Object.fromEntries(given), workgroups);

  for (const [name, file] of save) {
    const resource = given.get(name);
    if (resource instanceof DataView) writeOutput(file, new Uint8Array(resource.buffer));
    else (await import('../png.ts')).writePng(file, resource as Picture);
  }
  if (words !== undefined) console.log(words.join(' '));
}

export function addRun(program: Command): void {
  const command = program
    .command('run')
    .description('run a compute shader on the CPU')
    .argument('<input>', 'a shader; - is standard input')
    .option('--words <list>', 'the storage buffer at set 0, binding 0, which is printed afterwards')
    .option('--workgroups <x,y,z>', 'how many to run; 1 by default', parseTriple)
    .option('--save <name=file>', 'write a --buffer or a --texture to a file afterwards', parseAssignment);
  addShaderFlags(addRunFlags(command)).action(runShader);
}

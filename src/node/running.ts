/** What `nir run` and `nir render` both do to get from flags to a shader that can run. */
import { availableParallelism } from 'node:os';
import { stageOfFile } from '../formats/detect.ts';
import type { Stage } from '../ir/attributes.ts';
import { UsageError } from '../ir/diagnostics.ts';
import type { EntryPoint } from '../ir/module.ts';
import { validate } from '../ir/validate.ts';
import { Device, type Resources } from '../run/device.ts';
import { chooseEntry, type PrepareOptions } from '../run/prepare.ts';
import { readInput } from './files.ts';
import { type ShaderFlags, shaderOptions } from './flags.ts';
import { loadReader } from './parts.ts';
import { printDiagnostics } from './report.ts';
import type { RunFlags } from './run-flags.ts';

/** Work that takes less shows no progress. */
const PATIENCE_MS = 1000;

/** On a terminal it rewrites one line; elsewhere it adds a line for each tenth. */
export class Progress {
  private readonly started = performance.now();
  private shown = 0;

  show(done: number): void {
    const { isTTY } = process.stderr;
    const percent = isTTY ? Math.floor(100 * done) : 10 * Math.floor(10 * done);
    if (percent <= this.shown || performance.now() - this.started < PATIENCE_MS) return;
    this.shown = percent;
    process.stderr.write(isTTY ? `${percent}%\r` : `${percent}%\n`);
  }
}

/** @param tasks How many threads the work can keep busy. */
export async function openDevice(
  flags: ShaderFlags & RunFlags,
  tasks: number,
  onProgress: (done: number) => void,
): Promise<Device> {
  const { maxSteps, check, trace, target, jobs = availableParallelism() } = flags;
  const helpers = check || trace ? 0 : Math.min(jobs, tasks) - 1;
  return new Device({
    // Lowered for a GPU, a shader is there to be judged and not to be fast.
    engine: flags.engine ?? (target === undefined ? undefined : 'interpreter'),
    maxSteps,
    workers: helpers > 0 ? (await import('./run-workers.ts')).startWorkers(helpers) : [],
    onProgress,
    onWarning: check ? (warning) => printDiagnostics([warning]) : undefined,
    onPrint: check || trace ? (text) => console.error(text) : undefined,
    trace: trace && {
      invocation: trace,
      onStep: ({ file, line, name, value }) => console.error(`${file}:${line}: ${name} = ${value}`),
    },
  });
}

export async function readEntry(
  input: string,
  stage: Stage,
  flags: ShaderFlags & RunFlags,
): Promise<{ entry: EntryPoint; options: PrepareOptions }> {
  const source = readInput(input);
  // The pipeline has OpenGL's coordinates itself, so Shadertoy's need no flip.
  const shader = { ...shaderOptions(input, flags), stage: stageOfFile(input) ?? stage, coordinates: 'gl' as const };
  const module = (await loadReader(source, shader)).read(source, shader);
  printDiagnostics(module.warnings);
  if (flags.validate) validate(module);
  const { constants, fastMath } = shader;
  const options: PrepareOptions = {
    constants,
    fastMath,
    optimize: flags.O === undefined ? undefined : shader.optimize,
  };
  const { target } = flags;
  if (target !== undefined) {
    const { lowerForTarget } = await import('../targets/pipeline.ts');
    options.transform = (stageModule) => lowerForTarget(stageModule, target, { fastMath });
  }
  return { entry: chooseEntry(module, stage, flags.entry, options), options };
}

/** @param what Names the flag in a message. */
export function parseNumbers(text: string, what: string): number[] {
  const words = text.split(/[\s,]+/).filter(Boolean);
  const numbers = words.map((word) => (word === 'true' ? 1 : word === 'false' ? 0 : Number(word)));
  if (numbers.length > 0 && !numbers.some(Number.isNaN)) return numbers;
  throw new UsageError(`${what} takes numbers with commas between them, not '${text}'`);
}

/** @param flipsPictures Whether the last row of a picture is to lie at coordinate 0, as OpenGL's users expect. */
export async function resourcesOf(
  { uniform = [], buffer = [], texture = [] }: RunFlags,
  flipsPictures: boolean,
): Promise<Resources> {
  const png = texture.length > 0 ? await import('./png.ts') : null!;
  const pictureIn = (file: string): object => ({
    ...(flipsPictures ? png.upsideDown(png.readPng(file)) : png.readPng(file)),
    mipmaps: true,
  });
  return Object.fromEntries([
    ...buffer.map(([name, file]) => [name, new DataView(Uint8Array.from(readInput(file)).buffer)]),
    ...uniform.map(([name, numbers]) => [name, parseNumbers(numbers, `--uniform ${name}`)]),
    ...texture.map(([name, file]) => [name, pictureIn(file)]),
  ]);
}

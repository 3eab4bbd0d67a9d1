/** Turns a command line into jobs, and refuses what cannot be done before anything is written. */
import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { EXTENSION_BY_FORMAT, formatOfFile } from '../../formats/detect.ts';
import type { FormatName } from '../../formats/format.ts';
import { UsageError } from '../../ir/diagnostics.ts';
import type { Axis, CompileFlags } from './options.ts';

/** One combination of the macros of `--variant`. */
export type Variant = Record<string, string>;

export interface Job {
  /** One file, or the stages of a program. */
  inputs: string[];
  /** For each input, where its output goes. Of the files of one stage, only the first has one. */
  outputs: string[];
  variant: Variant;
  /** Found in a folder or by a glob, where it may be there only to be included. */
  isFound?: boolean;
}

const MAX_VARIANTS = 65_536;

/** Fills in what the flags leave unsaid about where the output goes, and in which format. */
export function settleOutput(given: CompileFlags): CompileFlags {
  const { output, c, targetEnv } = given;
  const outDir = given.outDir ?? (c && output === undefined ? '.' : undefined);
  const impliesSpirv = c || output === '-' || targetEnv !== undefined;
  const to = given.to ?? formatOfFile(output ?? '') ?? (impliesSpirv ? 'spirv' : undefined);
  const program = given.program || given.link;
  if (program && (outDir === undefined || to === undefined)) {
    throw new UsageError('--program and --link need --out-dir and --to');
  }
  if (outDir === undefined && given.variant !== undefined) throw new UsageError('--variant needs --out-dir');
  if (to === undefined) {
    throw new UsageError(
      outDir === undefined ? 'name the output with -o FILE, or its format with --to' : '--out-dir needs --to',
    );
  }
  return { ...given, outDir, to, program };
}

function variantsOf(axes: readonly Axis[]): Variant[] {
  const count = axes.reduce((product, [, values]) => product * values.length, 1);
  if (count > MAX_VARIANTS) throw new UsageError(`that is ${count} variants; the limit is ${MAX_VARIANTS}`);
  return axes.reduce<Variant[]>(
    (variants, [name, values]) =>
      variants.flatMap((variant) => values.map((value) => (value === '' ? variant : { ...variant, [name]: value }))),
    [{}],
  );
}

/** `a/b.frag` becomes `a/b.frag.spv`, or `a/b.frag.FOG-1.spv` for a variant. */
function outputName(name: string, to: FormatName, variant: Variant): string {
  const extension = `.${EXTENSION_BY_FORMAT[to]}`;
  const end = name.toLowerCase().endsWith(extension) ? name.length - extension.length : name.length;
  const tags = Object.entries(variant).map(([macro, value]) => `.${macro}-${encodeURIComponent(value)}`);
  return name.slice(0, end) + tags.join('') + (name.slice(end) || extension);
}

/** The same text for every path to one file, whether it exists yet or not. */
function canonical(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? resolve(path) : join(canonical(parent), basename(path));
  }
}

function refuseClashes(jobs: readonly Job[], folder: string): void {
  const inputs = new Set([...new Set(jobs.flatMap((job) => job.inputs))].map(canonical));
  const root = canonical(folder);
  const sources = new Map<string, string>();
  for (const job of jobs) {
    job.outputs.forEach((output, i) => {
      const path = join(root, resolve(output).slice(resolve(folder).length));
      if (inputs.has(path)) throw new UsageError(`${output} is an input, and would be written over`);
      if (sources.has(path)) {
        throw new UsageError(`${sources.get(path)} and ${job.inputs[i]} would both be written to ${output}`);
      }
      sources.set(path, job.inputs[i]);
    });
  }
}

async function planFolder(paths: readonly string[], folder: string, flags: CompileFlags): Promise<Job[]> {
  if (paths.includes('-')) throw new UsageError('standard input has no name to give its output: use -o');
  const { expandInputs } = await import('../inputs.ts');
  const isInFolder = (path: string): boolean => (resolve(path) + sep).startsWith(join(resolve(folder), sep));
  // What an earlier run wrote below a folder of inputs is no input.
  const inputs = paths.flatMap((given) =>
    expandInputs([given])
      .filter(({ path }) => isInFolder(given) || !isInFolder(path))
      .map((input) => ({ ...input, isFound: input.path !== given })),
  );
  if (inputs.length === 0) throw new UsageError(`there is no shader outside ${folder}`);
  const variants = variantsOf(flags.variant ?? []);
  const jobs = (flags.program ? [inputs] : inputs.map((input) => [input])).flatMap((group) =>
    variants.map((variant) => ({
      inputs: group.map(({ path }) => path),
      outputs: group.map(({ name }) => join(folder, outputName(name, flags.to!, variant))),
      variant,
      isFound: !flags.program && group[0].isFound,
    })),
  );
  refuseClashes(jobs, folder);
  return jobs;
}

export async function planJobs(paths: readonly string[], flags: CompileFlags): Promise<Job[]> {
  const { outDir, output = '-' } = flags;
  if (outDir !== undefined) return planFolder(paths, outDir, flags);
  if (paths.length > 1) throw new UsageError('several inputs need --out-dir');
  // In place is fine once, but would never end under --watch.
  if (flags.watch && output !== '-' && canonical(output) === canonical(paths[0])) {
    throw new UsageError(`${output} is an input, and would be written over`);
  }
  if (output === '-' && (flags.depfiles || (flags.depfile !== undefined && flags.depfileTarget === undefined))) {
    throw new UsageError('a depfile needs an output file to speak of');
  }
  return [{ inputs: [...paths], outputs: [output], variant: {} }];
}

/** Does one job, on any thread. It prints nothing, so that what a batch says does not depend on who did what. */
import { type CompileOptions, type CompileResult, compileWith, write } from '../../compile.ts';
import { CompileError, formatDiagnostic } from '../../ir/diagnostics.ts';
import { readInput, stampOf, writeOutput } from '../files.ts';
import { includeFrom } from '../includes.ts';
import { loadParts } from '../parts.ts';
import { describeFailure, Exit } from '../report.ts';
import { formatRule } from './depfile.ts';
import { type CompileFlags, compileOptions, withFreshSettings } from './options.ts';
import type { Job } from './plan.ts';

export interface Outcome {
  status: Exit;
  messages: string[];
  /** The files that were read. */
  dependencies: Set<string>;
  /** For `--watch`: the state of each file that was read or looked for, taken before it was. */
  stamps: Map<string, string>;
  /** Variants have a digest of each, by which identical ones are found. */
  written: { path: string; digest?: string }[];
}

/** The results, by the path that each goes to. */
async function compileJob(job: Job, isProgram: boolean, options: CompileOptions): Promise<Map<string, CompileResult>> {
  const units = job.inputs.map((filename) => ({ filename, source: readInput(filename) }));
  const parts = await loadParts(units[0].source, options);
  if (!isProgram) return new Map([[job.outputs[0], compileWith(parts, units[0].source, options)]]);
  const { prepareProgram } = await import('../../program.ts');
  const modules = prepareProgram(parts, units, options);
  return new Map(
    modules.map((module) => [
      job.outputs[job.inputs.indexOf(module.locate(0).file)],
      write(parts.writer, module, options),
    ]),
  );
}

async function digestOf(code: string | Uint32Array): Promise<string> {
  const { createHash } = await import('node:crypto');
  return createHash('sha256').update(code).digest('base64');
}

async function perform(job: Job, flags: CompileFlags, outcome: Outcome): Promise<void> {
  const look = (path: string): void => {
    if (flags.watch && !outcome.stamps.has(path)) outcome.stamps.set(path, stampOf(path));
  };
  const find = includeFrom(flags.I ?? [], look);
  outcome.dependencies.forEach(look);
  const results = await compileJob(job, flags.program === true, {
    ...(await compileOptions(job.inputs[0], flags.watch ? withFreshSettings(flags) : flags)),
    defines: { ...flags.D, ...job.variant },
    include(path, from) {
      const found = find(path, from);
      if (found !== null) outcome.dependencies.add(found.filename);
      return found;
    },
  });
  const warnings = flags.w ? [] : [...results.values()].flatMap((result) => result.warnings);
  if (flags.warningsAsErrors && warnings.length > 0) {
    throw new CompileError(warnings.map((warning) => ({ ...warning, severity: 'error' })));
  }
  outcome.messages.push(...warnings.map(formatDiagnostic));
  for (const [path, { code, map }] of results) {
    // The output comes last: a build tool that finds it new finds the rest new too.
    if (map !== undefined && path !== '-') writeOutput(`${path}.map`, map);
    if (flags.depfiles && flags.depfile === undefined) {
      writeOutput(`${path}.d`, formatRule(flags.depfileTarget ?? path, outcome.dependencies));
    }
    writeOutput(path, code);
    outcome.written.push({ path, digest: flags.variant && (await digestOf(code)) });
  }
}

export async function runJob(job: Job, flags: CompileFlags): Promise<Outcome> {
  const dependencies = new Set([...job.inputs, ...Object.values(flags.settingsFiles ?? {})]);
  dependencies.delete('-');
  const outcome: Outcome = { status: Exit.Done, messages: [], dependencies, stamps: new Map(), written: [] };
  try {
    await perform(job, flags, outcome);
  } catch (error) {
    const { status, message } = describeFailure(error);
    outcome.status = status;
    outcome.messages.push(message);
  }
  return outcome;
}

import type { Command } from 'commander';
import { CompileError, UsageError } from '../../ir/diagnostics.ts';
import type { Stats } from '../../reflect/stats.ts';
import { readInput, writeOutput } from '../files.ts';
import { addShaderFlags, type ShaderFlags, shaderOptions } from '../flags.ts';
import { loadParts } from '../parts.ts';
import { report } from '../report.ts';

interface StatsFlags extends ShaderFlags {
  json?: boolean;
  against?: string;
}

/** Each entry point is compiled by itself, as a driver would. */
async function statsOfFile(path: string, flags: StatsFlags): Promise<[string, Stats][]> {
  const [{ read, transform }, { statsOf }] = await Promise.all([
    import('../../compile.ts'),
    import('../../reflect/stats.ts'),
  ]);
  const source = readInput(path);
  const options = { ...shaderOptions(path, flags), to: 'nir' as const };
  const parts = await loadParts(source, options);
  const first = read(parts.reader, source, options);
  const entries = flags.entry === undefined && first.entryPoints.length > 1 ? first.entryPoints : [null];
  return entries.map((entry) => {
    const module = entry === null ? first : read(parts.reader, source, options);
    transform(parts, module, entry === null ? options : { ...options, entry: entry.name, stage: entry.stage });
    return [entry === null ? path : `${path}#${entry.name}`, statsOf(module.entry)];
  });
}

async function printStats(paths: string[], flags: StatsFlags): Promise<void> {
  if (flags.json && flags.against !== undefined) throw new UsageError('choose one of --json and --against');
  const [{ expandInputs }, reports, { STATS_VERSION }] = await Promise.all([
    import('../inputs.ts'),
    import('../stats-report.ts'),
    import('../../reflect/stats.ts'),
  ]);
  const old = flags.against === undefined ? null : reports.readReport(flags.against);
  const shaders: [string, Stats][] = [];
  for (const { path } of expandInputs(paths)) {
    try {
      shaders.push(...(await statsOfFile(path, flags)));
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      process.exitCode = report(error);
    }
  }
  const now = { version: STATS_VERSION, target: flags.target ?? null, shaders: Object.fromEntries(shaders) };
  if (flags.json) writeOutput('-', `${JSON.stringify(now, null, 2)}\n`);
  else writeOutput('-', old === null ? reports.formatStats(now) : reports.formatComparison(old, now));
}

export function addStats(program: Command): void {
  const command = program
    .command('stats')
    .description('count the instructions, loops and registers of shaders')
    .argument('<inputs...>', 'shaders, or folders of them')
    .option('--json', 'write the figures as JSON')
    .option('--against <file>', 'list what was helped and hurt since an earlier --json');
  addShaderFlags(command).action(printStats);
}

import { Command } from 'commander';
import { UsageError } from '../../ir/diagnostics.ts';
import type { CompileFlags } from '../compile/options.ts';
import { respellPeerFlags } from '../compile/peer-flags.ts';
import type { Exit } from '../report.ts';
import { addCompileFlags } from './compile.ts';

async function compileRequest(words: string[]): Promise<Exit> {
  const print = (text: string): void => console.error(text.trimEnd());
  const command = new Command('nir worker').exitOverride().configureOutput({ writeOut: print, writeErr: print });
  addCompileFlags(command).parse(respellPeerFlags(words), { from: 'user' });
  const flags = command.opts<CompileFlags>();
  const { output = '-', outDir, c, depfile, watch } = flags;
  const writesFiles = outDir !== undefined || output !== '-' || (c && flags.output === undefined);
  if (!writesFiles || watch || [...command.args, depfile].includes('-')) {
    throw new UsageError('a work request must read and write files, and cannot watch them');
  }
  return (await import('../compile/run.ts')).compileInputs(command.args, flags);
}

async function work(shared: string[], flags: { persistent_worker?: boolean }): Promise<void> {
  const { expandFlagFiles, serveRequests } = await import('../bazel-worker.ts');
  const compile = (words: string[]): Promise<Exit> => compileRequest(expandFlagFiles([...shared, ...words]));
  if (flags.persistent_worker || shared.length === 0) await serveRequests(compile);
  else process.exitCode = await compile([]);
}

export function addWorker(program: Command): void {
  program
    .command('worker')
    .description("keep a warm compiler for a build, in Bazel's JSON persistent-worker protocol")
    .argument('[arguments...]', 'arguments of nir compile that all requests share; @file stands for its lines')
    .option('--persistent_worker', 'serve requests even if there are arguments, instead of compiling once')
    .allowUnknownOption()
    .action(work);
}

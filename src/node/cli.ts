/** The `nir` command. Each command is a file in commands/, and loads the compiler only when it runs. */
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addCheck } from './commands/check.ts';
import { addCompile } from './commands/compile.ts';
import { addPlayground } from './commands/playground.ts';
import { addReflect } from './commands/reflect.ts';
import { addRender } from './commands/render.ts';
import { addRun } from './commands/run.ts';
import { addStats } from './commands/stats.ts';
import { addTest } from './commands/test.ts';
import { addWorker } from './commands/worker.ts';
import { respellPeerFlags } from './compile/peer-flags.ts';
import { report } from './report.ts';

const COMMANDS = new Map([
  ['compile', addCompile],
  ['check', addCheck],
  ['reflect', addReflect],
  ['stats', addStats],
  ['run', addRun],
  ['render', addRender],
  ['test', addTest],
  ['playground', addPlayground],
  ['worker', addWorker],
]);

function runCommand(words: string[]): void {
  // Once nothing is left to do, this spares the time of taking the heap apart.
  process.once('beforeExit', () => process.exit());
  const program = new Command('nir').description(manifest.description).version(manifest.version).exitOverride();
  const named = COMMANDS.get(words[0]);
  for (const add of named === undefined ? COMMANDS.values() : [named]) add(program);
  program.parseAsync(words[0] === 'compile' ? respellPeerFlags(words) : words, { from: 'user' }).catch((error) => {
    process.exitCode = report(error);
  });
}

// Asking worker_threads which thread this is would load Node's streams into every run.
if (process.env.NIR_THREAD === undefined) runCommand(process.argv.slice(2));
else import('./threads.ts').then(({ playRole }) => playRole());

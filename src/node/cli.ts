#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
/** The `nir` command. Each command is a file in commands/, and loads the compiler only when it runs. */
import { addCheck } from './commands/check.ts';
import { addCompile } from './commands/compile.ts';
import { addReflect } from './commands/reflect.ts';
import { addRender } from './commands/render.ts';
import { addRun } from './commands/run.ts';
import { addStats } from './commands/stats.ts';
import { addTest } from './commands/test.ts';
import { report } from './report.ts';

const program = new Command('nir').description(manifest.description).version(manifest.version).exitOverride();

addCompile(program);
addCheck(program);
addReflect(program);
addStats(program);
addRun(program);
addRender(program);
addTest(program);

program.parseAsync().catch((error) => {
  process.exitCode = report(error);
});

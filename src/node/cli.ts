#!/usr/bin/env node
/** The `nir` command. Each command is a file in commands/, and loads the compiler only when it runs. */
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addCompile } from './commands/compile.ts';
import { addReflect } from './commands/reflect.ts';
import { report } from './report.ts';

const program = new Command('nir').description(manifest.description).version(manifest.version).exitOverride();

addCompile(program);
addReflect(program);

program.parseAsync().catch((error) => {
  process.exitCode = report(error);
});

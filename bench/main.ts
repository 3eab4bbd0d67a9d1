/** Runs the benchmarks named on the command line, or all of them. Each prints its own figures. */
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

const named = process.argv.slice(2);
const all = readdirSync(`${import.meta.dirname}/suites`).map((file) => file.replace(/\.ts$/, ''));

if (named.length === 1) {
  console.log(`\n${named[0]}`);
  await (await import(`./suites/${named[0]}.ts`)).default();
} else {
  // A process each, so that what V8 learnt from one suite does not colour the next.
  for (const name of named.length > 0 ? named : all) {
    const { status } = spawnSync(process.execPath, [...process.execArgv, import.meta.filename, name], {
      stdio: 'inherit',
    });
    if (status !== 0) process.exitCode = 1;
  }
}

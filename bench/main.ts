/** Runs the benchmarks named on the command line, or all of them. Each prints its own figures. */
import { readdirSync } from 'node:fs';

const chosen = process.argv.slice(2);
const all = readdirSync(`${import.meta.dirname}/suites`).map((file) => file.replace(/\.ts$/, ''));

for (const name of chosen.length > 0 ? chosen : all) {
  console.log(`\n${name}`);
  await (await import(`./suites/${name}.ts`)).default();
}

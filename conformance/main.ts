/**
 * Runs the suites named on the command line, or all of them. known-failures/SUITE.txt lists the checks that fail,
 * a name and a reason a line, separated by a tab. A listed check that passes is an error, so the lists only shrink.
 */
import { readdirSync } from 'node:fs';
import { listed, type Suite } from './suite.ts';

const here = import.meta.dirname;
const chosen = process.argv.slice(2);
const names = chosen.length > 0 ? chosen : readdirSync(`${here}/suites`).map((file) => file.replace(/\.ts$/, ''));
const total = { passed: 0, failed: 0, known: 0 };

for (const suite of names) {
  const known = new Set(listed(`known-failures/${suite}`).map(([name]) => name));
  const started = performance.now();
  const before = total.passed;
  const fail = (name: string, why: string): void => {
    total.failed++;
    console.log(`FAIL ${suite}: ${name}\t${why}`);
  };
  const run: Suite = (await import(`./suites/${suite}.ts`)).default;
  await run((name, failure) => {
    const isKnown = known.delete(name);
    if (failure && isKnown) total.known++;
    else if (failure) fail(name, failure);
    else if (isKnown) fail(name, 'passes: take it off the list of known failures');
    else total.passed++;
  });
  for (const name of known) fail(name, 'is a known failure, but was not checked');
  console.log(
    `${suite}: ${total.passed - before} checks passed in ${((performance.now() - started) / 1000).toFixed(0)} s`,
  );
}

console.log(`${total.known} known failures`);
console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;

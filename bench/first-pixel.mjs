/** Prints the CPU milliseconds from a fragment shader's source to its first pixel: the first time in a process, and at best. */
import { readFileSync } from 'node:fs';
import { draw } from 'nir-ts/run';

const [filename] = process.argv.slice(2);
const source = readFileSync(filename, 'utf8');
const milliseconds = Array.from({ length: 30 }, (_, i) => {
  // V8 would find the code of an equal shader again.
  const fragment = source.replace(/colour = (.*);/, `colour = $1 + ${'time + '.repeat(i)}0.5;`);
  const before = process.cpuUsage();
  draw({ fragment }, { filename, width: 2, height: 2, resources: { resolution: [512, 512], time: 1 } });
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
});
console.log(milliseconds[0], Math.min(...milliseconds));

/** Turns a GLSL file into WGSL through one interface. Prints the milliseconds to the first result, and at best after it. */
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [name, filename, repeats] = process.argv.slice(2);

/** Each loads what it needs, and returns the job. */
const INTERFACES = {
  async library() {
    const { compile } = await import('nir-ts');
    return () => compile(readFileSync(filename), { filename, to: 'wgsl' });
  },
  async plugin() {
    const [{ rollup }, { default: nir }] = await Promise.all([import('rollup'), import('nir-ts/plugin')]);
    return async () => (await rollup({ input: `${filename}?wgsl`, plugins: [nir.rollup()] })).generate({});
  },
  async worker() {
    const command = [`${import.meta.dirname}/../dist/nir.cjs`, 'worker'];
    const { stdin, stdout } = spawn(process.execPath, command, { stdio: ['pipe', 'pipe', 'inherit'] });
    const responses = createInterface(stdout)[Symbol.asyncIterator]();
    return async () => {
      stdin.write(`${JSON.stringify({ arguments: [filename, '-o', `${filename}.wgsl`] })}\n`);
      const { exitCode, output } = JSON.parse((await responses.next()).value);
      if (exitCode) throw new Error(output);
    };
  },
};

let started = performance.now();
const job = await INTERFACES[name]();
const times = [];
for (let i = 0; i <= Number(repeats); i++, started = performance.now()) {
  await job();
  times.push(performance.now() - started);
}
console.log(times[0], Math.min(...times));
process.exit();

/** The interpreter gives the words of the self-checking cases, and runs every entry point of the SPIR-V corpus. */
import { readdirSync, readFileSync } from 'node:fs';
import { dispatch, runSeeded } from 'nir-ts/run';
import { readSpirv } from 'nir-ts/spirv';
import { corpus, failureOf, SHARED, type Suite } from '../suite.ts';

const suite: Suite = (report) => {
  for (const name of readdirSync(`${SHARED}/cases`).filter((file) => /\.(comp|wgsl)$/.test(file))) {
    const source = readFileSync(`${SHARED}/cases/${name}`, 'utf8');
    const [input, expected] = ['input', 'expect'].map((key) => source.match(`// ${key}: (.*)`)?.[1].trim());
    if (input === undefined) continue;
    for (const optimize of [true, false]) {
      const failure = failureOf(() => {
        const data = Uint32Array.from(input.split(' '), Number);
        dispatch(source, { filename: name, engine: 'interpreter', optimize, resources: { '0.0': data } });
        return data.join(' ') === expected ? null : `gives ${data.join(' ')}`;
      });
      report(`${name}${optimize ? '' : ' -O0'}`, failure);
    }
  }
  for (const { path, file } of corpus('spirv')) {
    const failure = failureOf(() => {
      const module = readSpirv(readFileSync(file));
      for (const { name } of module.entryPoints) runSeeded(module, { entry: name });
      return null;
    });
    report(path, failure);
  }
};

export default suite;

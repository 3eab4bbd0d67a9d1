/** The interpreter gives the words of the self-checking cases, and runs every entry point of the SPIR-V corpus. */

import { readFileSync } from 'node:fs';
import { runSeeded } from 'nir-ts/run';
import { readSpirv } from 'nir-ts/spirv';
import { dispatchFault, sharedCases } from '../results.ts';
import { corpus, failureOf, type Suite } from '../suite.ts';

const suite: Suite = (report) => {
  for (const shader of sharedCases()) {
    for (const optimize of [true, false]) {
      report(`${shader.name}${optimize ? '' : ' -O0'}`, dispatchFault(shader, { engine: 'interpreter', optimize }));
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

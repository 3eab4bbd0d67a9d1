/** Writing GLSL beside reading it, and minified output beside the sources preprocessed and stripped. */
import { readFileSync } from 'node:fs';
import { readGlsl, writeGlsl } from 'nir-ts/glsl';
import { optimize } from 'nir-ts/passes';
import { minifiedSizes } from '../../conformance/minified.ts';
import { corpus, isEngine } from '../../conformance/suite.ts';
import { printRatio } from '../measure.ts';

const ROUNDS = 6;

export default function (): void {
  const files = corpus('glsl').filter(isEngine);
  const sources = files.map(({ file }) => ({ filename: file, text: readFileSync(file, 'utf8') }));
  for (const [label, isOptimised, minify] of [
    ['optimised', true, false],
    ['minified', true, true],
    ['unoptimised', false, false],
  ] as const) {
    // A module is written only once, so each round reads it anew and times the two steps apart.
    const [reading, writing] = [0, 1].map(() => sources.map(() => Infinity));
    for (let round = 0; round < ROUNDS; round++) {
      sources.forEach(({ filename, text }, i) => {
        const started = performance.now();
        const module = readGlsl(text, { filename });
        reading[i] = Math.min(reading[i], (performance.now() - started) * 1000);
        if (isOptimised) optimize(module);
        const resumed = performance.now();
        writeGlsl(module, { minify });
        writing[i] = Math.min(writing[i], (performance.now() - resumed) * 1000);
      });
    }
    printRatio(`writing ${label} GLSL against reading its source`, writing, reading);
  }
  for (const [group, { minified, stripped }] of minifiedSizes()) {
    console.log(
      `  minified, ${group}: ${(100 - (100 * minified) / stripped).toFixed(1)}% smaller (${minified} bytes against ${stripped})`,
    );
  }
}

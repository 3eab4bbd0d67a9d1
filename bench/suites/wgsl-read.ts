/** WGSL to SPIR-V beside naga, which does not optimise, and reading alone beside Tint's parser and validator. */
import { readFileSync } from 'node:fs';
import { compile } from 'nir-ts';
import { readWgsl } from 'nir-ts/wgsl';
import { corpus } from '../../conformance/suite.ts';
import { printRatio, timeEach, timePeer } from '../measure.ts';

export default function wgslRead(): void {
  const files = corpus('wgsl').map(({ file }) => file);
  const sources = files.map((file) => readFileSync(file, 'utf8'));
  const toSpirv = (optimize: boolean): number[] =>
    timeEach(sources, (source) => compile(source, { from: 'wgsl', optimize }));
  const naga = timePeer('naga-wasm', files);
  printRatio('WGSL to SPIR-V with -O0, against naga-wasm', toSpirv(false), naga);
  printRatio('WGSL to SPIR-V optimised, against naga-wasm', toSpirv(true), naga);
  printRatio(
    'reading WGSL, against Tint',
    timeEach(sources, (source) => readWgsl(source)),
    timePeer('tint', files),
  );
}

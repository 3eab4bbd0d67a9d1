/** From WGSL, warm: to SPIR-V beside naga, which does not optimise, and reading beside Tint's parser and validator. */
import { readFileSync } from 'node:fs';
import { compile } from 'nir-ts';
import { readWgsl } from 'nir-ts/wgsl';
import { corpus } from '../../conformance/suite.ts';
import { forBothSets, piglitWgsl } from '../inputs.ts';
import { timeEach, timePeer } from '../measure.ts';
import { PeerTable } from '../table.ts';

export default function wgslRead(): void {
  const table = new PeerTable();
  forBothSets(
    () => corpus('wgsl').map(({ file }) => file),
    piglitWgsl,
    (shaders, files) => {
      const sources = files.map((file) => readFileSync(file, 'utf8'));
      const toSpirv = (optimize: boolean): number[] =>
        timeEach(sources, (source) => compile(source, { from: 'wgsl', optimize }));
      const naga = timePeer('naga-wasm', files);
      table.compare('WGSL to SPIR-V, -O0', shaders, 'naga', toSpirv(false), naga);
      table.compare('WGSL to optimised SPIR-V', shaders, 'naga, not optimised', toSpirv(true), naga);
      const reading = timeEach(sources, (source) => readWgsl(source));
      table.compare('Reading WGSL', shaders, 'Tint', reading, timePeer('tint', files));
    },
  );
}

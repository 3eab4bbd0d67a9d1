/** From SPIR-V, warm, beside spirv-opt and Mesa's NIR as lavapipe runs it. */
import { readFileSync } from 'node:fs';
import { compile } from 'nir-ts';
import { readSpirv } from 'nir-ts/spirv';
import { lowerForTarget } from 'nir-ts/targets';
import { engineFiles, forBothSets, piglitSpirv } from '../inputs.ts';
import { timeEach, timePeer } from '../measure.ts';
import { PeerTable } from '../table.ts';

export default function spirv(): void {
  const table = new PeerTable();
  forBothSets(
    () => engineFiles('spirv'),
    piglitSpirv,
    (shaders, files) => {
      const inputs = files.map((file) => readFileSync(file));
      const optimised = timeEach(inputs, (bytes) => compile(bytes));
      table.compare('SPIR-V to optimised SPIR-V', shaders, 'spirv-opt -O', optimised, timePeer('spirv-opt', files));
      const mesa = timePeer('mesa-spirv', files);
      table.compare('SPIR-V to optimised SPIR-V', shaders, "Mesa's NIR", optimised, mesa);
      const lowered = timeEach(inputs, (bytes) => lowerForTarget(readSpirv(bytes), 'gallivm'));
      table.compare('SPIR-V, optimised, lowered for gallivm', shaders, "Mesa's NIR", lowered, mesa);
    },
  );
}

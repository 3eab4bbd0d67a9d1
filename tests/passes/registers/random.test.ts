import fc from 'fast-check';
import { expect, test } from 'vitest';
import { validate } from '../../../src/ir/index.ts';
import { checkTrivial, runPasses, splitPassList } from '../../../src/passes/index.ts';
import { differenceBetween } from '../../../src/run/index.ts';
import { shuffler } from '../../support/shuffler.ts';

test.each(
  [
    ['from_ssa'],
    ['from_ssa{"phiWebsOnly":false}', 'trivialize_registers'],
    ['locals_to_regs', 'from_ssa', 'vec_to_regs', 'legacy_trivialize'],
    ['vec_to_regs', 'locals_to_regs', 'from_ssa', 'legacy_trivialize{"abs":false}'],
    ['locals_to_regs', 'from_ssa', 'vec_to_regs', 'legacy_trivialize', 'regs_to_ssa{"arrays":true}'],
  ].map((passes) => passes.join(', ')),
)('results stay the same after %s', (list) => {
  const passes = splitPassList(list);
  const keepsResults = (seed) => {
    const module = shuffler(seed);
    runPasses(module, passes, () => validate(module));
    if (module.entry.fn.form !== 'registers') expect(checkTrivial(module.entry.fn)).toEqual([]);
    expect(differenceBetween(shuffler(seed), module, { exact: true, seeds: [1] })).toBeNull();
  };
  fc.assert(fc.property(fc.noShrink(fc.nat()), keepsResults), { seed: 1, numRuns: 20 });
});

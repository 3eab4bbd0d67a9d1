/**
 * What random programs found in the writers and the targets, shrunk. A case in finds.cases is its title, the options
 * to compile with as JSON, and NIR text. The output must give the results of the input.
 */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { differenceBetween } from '../../src/run/index.ts';
import { parse } from '../support/text.ts';
import { MEDIUM_PRECISION } from './precision.ts';
import { translate } from './trial.ts';

for (const part of readFileSync(`${import.meta.dirname}/finds.cases`, 'utf8')
  .split(/^=== /m)
  .slice(1)) {
  const [, title, options, text] = part.match(/(.*)\n(.*)\n([\s\S]*)/);
  test(title, () => {
    const original = parse(text);
    const changed = translate(
      `nir 1\n${text}`,
      { from: 'nir', stage: original.entry.stage },
      [JSON.parse(options)],
      () => {},
    );
    expect(differenceBetween(original, changed, { exact: true, after: { probe: MEDIUM_PRECISION } })).toBeNull();
  });
}

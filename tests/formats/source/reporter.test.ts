import { expect, test } from 'vitest';
import { MAX_ERRORS, Reporter } from '../../../src/formats/source/reporter.ts';
import { SourceSet } from '../../../src/formats/source/source-set.ts';
import { didYouMean } from '../../../src/formats/source/suggest.ts';

function reporterFor(text) {
  const sources = new SourceSet();
  sources.add('a.txt', text);
  return new Reporter(sources);
}

test('errors are thrown together, in the order of their lines, one a place', () => {
  const reporter = reporterFor('one\ntwo');
  expect(reporter.recover(() => reporter.fail(5, 'second'))).toBe(false);
  reporter.error(5, 'an echo');
  reporter.error(1, 'first');
  expect(() => reporter.throwIfFailed()).toThrow(
    'a.txt:1:1: error: first\n  one\n  ^\na.txt:2:1: error: second\n  two\n  ^',
  );
});

test('too many errors stop the run, through any recovery', () => {
  const reporter = reporterFor('x'.repeat(100));
  expect(() => {
    for (let span = 1; span < 100; span++) reporter.recover(() => reporter.fail(span, 'bad'));
  }).toThrow('error: bad');
  expect(reporter.errors).toHaveLength(MAX_ERRORS);
});

test.each([
  ['nromalize', "; did you mean 'normalize'?"],
  ['COLOR', "; did you mean 'color'?"],
  ['colour', "; did you mean 'color'?"],
  ['y', ''],
  ['albedo', ''],
])('the suggestion for %s', (name, suggestion) => {
  expect(didYouMean(name, ['x', 'color', 'normalize'])).toBe(suggestion);
});

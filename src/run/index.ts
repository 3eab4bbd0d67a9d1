export { type CompareOptions, compareOutcomes, type DifferenceOptions, differenceBetween } from './seeded/compare.ts';
export { type Outcome, runSeeded, type SeededOptions } from './seeded/run.ts';

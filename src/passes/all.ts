/** Every pass, and nothing else. `--passes` knows each by its name in snake case: `lowerReturns` is `lower_returns`. */
export { lowerComposites } from './lower/composites.ts';
export { splitIoBlocks } from './lower/split-io-blocks.ts';

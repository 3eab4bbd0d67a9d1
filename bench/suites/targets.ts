/** Reading, optimising and lowering the engines' SPIR-V modules for each target, beside Mesa doing so for lavapipe. */
import { readFileSync } from 'node:fs';
import { CompileError } from 'nir-ts';
import { readSpirv } from 'nir-ts/spirv';
import { lowerForTarget, PROFILES } from 'nir-ts/targets';
import { corpus, isEngine } from '../../conformance/suite.ts';
import { printRatio, sum, timeEach, timePeer } from '../measure.ts';

/** Every profile is timed on this share of the modules, to keep the run short. */
const SAMPLE_STRIDE = 4;
const ROUNDS = 2;

/** Whether the target takes the module. */
function lower(words: Uint32Array, target: string): boolean {
  try {
    lowerForTarget(readSpirv(words), target);
    return true;
  } catch (error) {
    if (error instanceof CompileError) return false;
    throw error;
  }
}

function bestTime(words: Uint32Array, target: string): number {
  let best = Infinity;
  for (let round = 0; round < ROUNDS; round++) {
    const started = performance.now();
    lower(words, target);
    best = Math.min(best, performance.now() - started);
  }
  return best;
}

export default function targets(): void {
  const files = corpus('spirv')
    .filter(isEngine)
    .map(({ file }) => file);
  const modules = files.map((file) => new Uint32Array(new Uint8Array(readFileSync(file)).buffer));
  const ours = timeEach(modules, (words) => lower(words, 'gallivm'));
  printRatio('gallivm against mesa-spirv', ours, timePeer('mesa-spirv', files));

  const sample = modules.filter((_, i) => i % SAMPLE_STRIDE === 0);
  for (const target of PROFILES.keys()) {
    const taken = sample.filter((words) => lower(words, target));
    const [own, base] = [target, 'gallivm'].map((name) => sum(taken.map((words) => bestTime(words, name))));
    console.log(`  ${target}: ${(own / base).toFixed(2)}× the time of gallivm (${taken.length} files)`);
  }
}

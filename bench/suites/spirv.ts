/** SPIR-V to optimised SPIR-V on the engine modules: the library warm, and the command line cold. */
import { readFileSync } from 'node:fs';
import { compile } from 'nir-ts';
import { corpus, isEngine, scratchFolder, tool } from '../../conformance/suite.ts';
import { printRatio, timeEach, timePeer } from '../measure.ts';

/** The best of several runs, in milliseconds. */
function timeCommand(name: string, args: string[]): number {
  const times = Array.from({ length: 7 }, () => {
    const started = performance.now();
    if (!tool(name, args).ok) throw new Error(`${name} failed`);
    return performance.now() - started;
  });
  return Math.min(...times);
}

export default function spirv(): void {
  const files = corpus('spirv')
    .filter(isEngine)
    .map(({ file }) => file);
  const inputs = files.map((file) => readFileSync(file));
  const ours = timeEach(inputs, (bytes) => compile(bytes));
  printRatio('against spirv-opt -O', ours, timePeer('spirv-opt', files));
  printRatio("against Mesa's NIR", ours, timePeer('mesa-spirv', files));

  const output = `${scratchFolder()}/out.spv`;
  const bySize = files.toSorted((a, b) => readFileSync(a).length - readFileSync(b).length);
  console.log(`  cold, an empty node: ${timeCommand('node', ['-e', '']).toFixed(0)} ms`);
  for (const [label, file] of [
    ['median', bySize[bySize.length >> 1]],
    ['largest', bySize.at(-1)!],
  ]) {
    const nir = timeCommand('node', [`${import.meta.dirname}/../../dist/nir.cjs`, 'compile', file, '-o', output]);
    const peer = timeCommand('spirv-opt', ['-O', file, '-o', output]);
    console.log(`  cold, the ${label} module: nir ${nir.toFixed(0)} ms, spirv-opt ${peer.toFixed(0)} ms`);
  }
}

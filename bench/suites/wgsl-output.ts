/** Writing WGSL beside reading it, the size of minified WGSL, and the size of the bundle that turns GLSL into WGSL. */
import { readFileSync } from 'node:fs';
import { compile } from 'nir-ts';
import { optimize } from 'nir-ts/passes';
import { readWgsl, writeWgsl } from 'nir-ts/wgsl';
import { browserBundle, kilobytes } from '../../conformance/bundle.ts';
import { corpus, isEngine } from '../../conformance/suite.ts';
import { sum } from '../measure.ts';

const ROUNDS = 12;

/** Writing changes a module, so each round reads a fresh one, and times the two steps apart. */
function timeWriting(label: string, sources: string[], optimizes: boolean): void {
  const best = sources.map(() => ({ read: Infinity, write: Infinity }));
  for (let round = 0; round < ROUNDS; round++) {
    sources.forEach((source, i) => {
      const started = performance.now();
      const module = readWgsl(source);
      best[i].read = Math.min(best[i].read, performance.now() - started);
      if (optimizes) optimize(module);
      const ready = performance.now();
      writeWgsl(module);
      best[i].write = Math.min(best[i].write, performance.now() - ready);
    });
  }
  const [read, write] = [sum(best.map((times) => times.read)), sum(best.map((times) => times.write))];
  console.log(
    `  ${label}: ${(read / write).toFixed(2)}× as fast as reading (${write.toFixed(1)} ms against ${read.toFixed(1)} ms, ${sources.length} files)`,
  );
}

/** Without comments, and with spaces only between words. */
function stripped(source: string): string {
  return source
    .replace(/\/\/.*|\/\*[\s\S]*?\*\//g, ' ')
    .replace(/\s+/g, ' ')
    .replace(/\B | \B/g, '');
}

function measureMinifying(sources: string[]): void {
  const before = sum(sources.map((source) => stripped(source).length));
  const after = sum(sources.map((source) => compile(source, { from: 'wgsl', to: 'wgsl', minify: true }).code.length));
  console.log(
    `  minified: ${(100 - (100 * after) / before).toFixed(1)}% smaller than stripped (${after} bytes against ${before})`,
  );
}

function measureBundle(): void {
  const { minified, gzipped } = browserBundle();
  const [plain, packed] = [minified, gzipped].map((bytes) => kilobytes(bytes).toFixed(1));
  console.log(`  readGlsl, optimize and writeWgsl: ${packed} KB gzipped (${plain} KB minified)`);
}

export default function run(): void {
  const sources = corpus('wgsl')
    .filter(isEngine)
    .map(({ file }) => readFileSync(file, 'utf8'));
  timeWriting('writing optimised modules', sources, true);
  timeWriting('writing modules as read', sources, false);
  measureMinifying(sources);
  measureBundle();
}

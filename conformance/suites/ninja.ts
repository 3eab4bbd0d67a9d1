/** examples/ninja under Ninja itself: it builds, then has nothing to do, then follows an include. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { failureOf, type Report, scratchFolder, spirvFault } from '../suite.ts';

const ROOT = `${import.meta.dirname}/../..`;

export default function suite(report: Report): void {
  const cwd = scratchFolder();
  cpSync(`${ROOT}/examples/ninja`, cwd, { recursive: true });
  mkdirSync(`${cwd}/bin`);
  symlinkSync(`${ROOT}/dist/nir.cjs`, `${cwd}/bin/nir`);
  const env = { ...process.env, PATH: `${cwd}/bin:${process.env.PATH}` };
  const builds = (...expected: string[]): string | null =>
    failureOf(() => {
      const log = execFileSync('ninja', { cwd, env, encoding: 'utf8' });
      assert.equal(
        [...log.matchAll(/NIR out\/(.*)/g)]
          .map(([, name]) => name)
          .sort()
          .join(),
        expected.join(),
      );
      return null;
    });

  report('builds', builds('lit-fog.frag.wgsl', 'lit.frag.spv', 'lit.vert.spv'));
  report(
    'is valid',
    spirvFault(new Uint32Array(Uint8Array.from(readFileSync(`${cwd}/out/lit.frag.spv`)).buffer), 'vulkan1.0'),
  );
  report('has nothing to do', builds());
  utimesSync(`${cwd}/shaders/lighting.glsl`, new Date(), new Date());
  report('follows an include', builds('lit-fog.frag.wgsl', 'lit.frag.spv'));
}

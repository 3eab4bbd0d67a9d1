import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { COMMAND, scratchFolder } from '../support/cli.ts';

const cwd = scratchFolder();

function install(folder) {
  cpSync(COMMAND, `${folder}/nir.cjs`);
  cpSync(`${dirname(COMMAND)}/cli`, `${folder}/cli`, {
    recursive: true,
    filter: (path) => !path.includes('.cache', dirname(COMMAND).length),
  });
}

test("a package that cannot be written to keeps its code cache in the user's folder", () => {
  const folder = scratchFolder();
  install(folder);
  chmodSync(folder, 0o777);
  chmodSync(`${folder}/cli`, 0o555);
  // Root may write anywhere.
  const uid = process.getuid() === 0 ? 65534 : undefined;
  const { status } = spawnSync(process.execPath, ['nir.cjs', '--version'], { cwd: folder, uid, env: { HOME: folder } });
  chmodSync(`${folder}/cli`, 0o755);
  expect(status).toBe(0);
  expect(readdirSync(`${folder}/.cache/nir-ts`)).toEqual([expect.stringMatching(/help\.cache$/)]);
});

test('the code cache is made once, again for another size of shader or if it is cut short, and changes no output', () => {
  install(cwd);
  const cache = () => `${cwd}/cli/${readdirSync(`${cwd}/cli`).find((name) => name.endsWith('.cache'))}`;
  const compileWithPadding = (spaces) => {
    writeFileSync(`${cwd}/a.frag`, `void main() { gl_FragColor = vec4(0.5); }${' '.repeat(spaces)}`);
    const { stdout } = spawnSync(process.execPath, ['nir.cjs', 'compile', 'a.frag', '--to', 'wgsl'], { cwd });
    expect(String(stdout)).toContain('0.5');
    return statSync(cache()).mtimeMs;
  };
  const made = compileWithPadding(0);
  expect(compileWithPadding(10)).toBe(made);
  expect(compileWithPadding(1000)).toBeGreaterThan(made);
  for (const length of [1000, 0]) {
    truncateSync(cache(), length);
    compileWithPadding(0);
    expect(statSync(cache()).size).toBeGreaterThan(1000);
  }
});

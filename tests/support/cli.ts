import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

export const COMMAND = `${import.meta.dirname}/../../dist/nir.cjs`;

/** Runs the command that build.ts has just built. */
export const nir = (cwd, ...args) => spawnSync(process.execPath, [COMMAND, ...args], { cwd, encoding: 'utf8' });

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'nir-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compile } from '../../src/index.ts';
import { nir, scratchFolder } from '../support/cli.ts';
import { assemble, fragmentShader } from '../support/spirv.ts';

const folder = scratchFolder();
const shader = assemble(fragmentShader({ body: 'FAdd %float %y %one %two; Store %out %y' }));
writeFileSync(`${folder}/good one.SPV`, shader);

test('compiles a file to the same bytes as the library', () => {
  expect(nir(folder, 'compile', 'good one.SPV', '-o', 'new/out.spv').status).toBe(0);
  expect(readFileSync(`${folder}/new/out.spv`)).toEqual(Buffer.from(compile(shader).code.buffer));
});

test('--passes runs only those, and --print-after shows the IR between them', () => {
  const { stdout, stderr } = nir(
    folder,
    'compile',
    'good one.SPV',
    '--to',
    'nir',
    '--passes',
    'dce,constant_folding',
    '--print-after',
    'dce',
  );
  expect(stderr).toMatch(/after dce[\s\S]*fadd 1.0, 2.0/);
  expect(stdout).toContain('store_deref @out, 3.0');
});

test('bad input gets its word and status 1, and the output is left as it was', () => {
  writeFileSync(`${folder}/bad.spv`, shader.subarray(0, 6));
  writeFileSync(`${folder}/kept.spv`, 'before');
  const { status, stderr } = nir(folder, 'compile', 'bad.spv', '-o', 'kept.spv');
  expect([status, stderr]).toEqual([1, 'bad.spv: word 5: error: OpCapability: it runs past the end of the module\n']);
  expect(readFileSync(`${folder}/kept.spv`, 'utf8')).toBe('before');
});

test.each([
  [['missing.spv', '-o', 'x.spv'], 1, 'missing.spv: error: cannot read it: no such file or directory'],
  [['good one.SPV'], 2, '--to'],
  [['good one.SPV', '-o', 'x.spv', '--passes', 'nonsense'], 2, "there is no pass 'nonsense'"],
  [['good one.SPV', '-o', 'x.spv', '--nonsense'], 2, 'unknown option'],
])('%j', (args, status, message) => {
  const result = nir(folder, 'compile', ...args);
  expect([result.status, result.stderr]).toEqual([status, expect.stringContaining(message)]);
  expect(existsSync(`${folder}/x.spv`)).toBe(false);
});

test.each([
  ['--print-after', 'nonsense', "there is no pass 'nonsense'"],
  ['--bindings', '{"map": 3}', "the place of 'map' must be like"],
  ['--passes', 'lower_alu{"lacks": "fdiv"}', "'lacks' takes a list"],
])('%s %s is wrong usage', (flag, value, message) => {
  writeFileSync(`${folder}/usage.spv`, shader);
  const { status, stderr } = nir(folder, 'compile', 'usage.spv', '--to', 'nir', flag, value);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('docs/cli.md has every command and flag', () => {
  const page = readFileSync(`${import.meta.dirname}/../../docs/cli.md`, 'utf8');
  const commands = nir(folder, '--help').stdout.match(/(?<=^ {2})\w+(?= \[options\])/gm);
  const flags = commands.flatMap((command) =>
    nir(folder, command, '--help').stdout.match(/(?<=^ {2}(-\w, )?)--?\w[\w-]*/gm),
  );
  const missing = [...commands.map((command) => `nir ${command}`), ...flags].filter((word) => !page.includes(word));
  expect([flags.length > 50, missing]).toEqual([true, []]);
});

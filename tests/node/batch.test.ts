import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test, vi } from 'vitest';
import { compile } from '../../src/index.ts';
import { COMMAND, nir, scratchFolder } from '../support/cli.ts';

const root = scratchFolder();
const shader = (value, head = '') =>
  `#version 450\n${head}\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(${value}); }\n`;
const spirvOf = (source) => Buffer.from(compile(source, { filename: 'a.frag' }).code.buffer);
const filesIn = (cwd) => globSync('**', { cwd, dot: true }).sort();
const eventually = (check) => vi.waitFor(check, { timeout: 40_000, interval: 10 });

function project(files) {
  const folder = `${root}/${readdirSync(root).length}`;
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(`${folder}/${name}`), { recursive: true });
    writeFileSync(`${folder}/${name}`, text);
  }
  return folder;
}

function start(cwd, ...args) {
  const child = spawn(process.execPath, [COMMAND, ...args], { cwd });
  const running = { child, stderr: '', closed: once(child, 'close') };
  child.stderr.on('data', (text) => {
    running.stderr += text;
  });
  return running;
}

test('names outputs after inputs, passes over headers, and goes on after a bad file', () => {
  const folder = project({
    'src/a/bad.frag': shader('oops'),
    'src/a/b.frag': shader('HALF', '#include "../half.glsl"'),
    'src/half.glsl': '#define HALF 0.5',
    'src/done.spv': spirvOf(shader(2)),
    'src/notes.txt': 'no shader',
    'other/c.frag': shader(1),
    'more/d.frag': shader(1),
  });
  const args = ['compile', 'src', 'other/c.frag', 'more/*.frag', '--out-dir', 'src/out', '--to', 'spirv'];
  nir(folder, ...args);
  const { status, stderr } = nir(folder, ...args);
  expect(filesIn(`${folder}/src/out`)).toEqual(['a/b.frag.spv', 'c.frag.spv', 'd.frag.spv', 'done.spv']);
  expect(stderr).toMatch(/^src\/a\/bad.frag:4:\d+: error: .*\nfailed: src\/a\/bad.frag\n4 compiled, 1 failed in/s);
  expect(status).toBe(1);
});

test.each([
  ['a/x.frag b/x.frag --out-dir out --to spirv', 'a/x.frag and b/x.frag would both be written to out/x.frag.spv'],
  ['a y.wgsl --out-dir . --to wgsl', 'y.wgsl is an input'],
  ['y.wgsl -o y.wgsl --watch', 'y.wgsl is an input'],
  ['a b', '--to'],
  ['a/x.frag b/x.frag -o out.spv', 'several inputs need --out-dir'],
  ['a/*.vert --out-dir out --to spirv', 'there is no shader in a/*.vert'],
])('refuses %s before it writes', (args, message) => {
  const folder = project({ 'a/x.frag': shader(1), 'b/x.frag': shader(2), 'y.wgsl': '' });
  const { status, stderr } = nir(folder, 'compile', ...args.split(' '));
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(filesIn(folder)).toEqual(['a/x.frag', 'b/x.frag', 'y.wgsl']);
});

test('compiles a matrix of defines, and says which variants are identical', () => {
  const folder = project({ 'a.frag': shader('N') });
  const { stderr } = nir(folder, ...'compile a.frag --out-dir out --to wgsl --variant N=1,2 --variant FOG'.split(' '));
  expect(filesIn(`${folder}/out`)).toHaveLength(4);
  expect(readFileSync(`${folder}/out/a.frag.N-2.FOG-1.wgsl`, 'utf8')).toContain('(2');
  expect(stderr).toContain('identical: out/a.frag.N-1.wgsl out/a.frag.N-1.FOG-1.wgsl\n');
  expect(stderr).toContain('identical: out/a.frag.N-2.wgsl out/a.frag.N-2.FOG-1.wgsl\n');
});

/** Enough text to be given several threads. */
const LARGE = Array.from({ length: 300 }, (_, i) => shader(i, `//${' '.repeat(12_000)}`));
const large = () => project(Object.fromEntries(LARGE.map((source, i) => [`src/${i}.frag`, source])));

test('several threads write what the library does', () => {
  const folder = large();
  expect(nir(folder, ...'compile src --out-dir out --to spirv -j 6'.split(' ')).status).toBe(0);
  LARGE.forEach((source, i) => {
    expect(readFileSync(`${folder}/out/${i}.frag.spv`).equals(spirvOf(source))).toBe(true);
  });
});

test('an interrupted batch says so, and leaves only whole outputs', async () => {
  const folder = large();
  const values = Array.from({ length: 100 }, (_, i) => i).join();
  const running = start(folder, ...`compile src --out-dir out --to spirv -j 2 --variant N=${values}`.split(' '));
  await eventually(() => expect(existsSync(`${folder}/out`)).toBe(true));
  running.child.kill('SIGINT');
  expect(await running.closed).toEqual([null, 'SIGINT']);
  const outputs = filesIn(`${folder}/out`);
  expect(running.stderr).toContain(`interrupted after ${outputs.length} of 30000`);
  for (const name of outputs) {
    expect(readFileSync(`${folder}/out/${name}`).equals(spirvOf(LARGE[Number.parseInt(name, 10)]))).toBe(true);
  }
});

test('a write that runs out of room, or has no folder, leaves the old output and says why', () => {
  const folder = project({ 'a.frag': shader(1), 'out/a.spv': 'before' });
  const shell = (line) => spawnSync('sh', ['-c', line, process.execPath, COMMAND], { cwd: folder, encoding: 'utf8' });
  expect(shell('ulimit -f 0; "$0" "$1" compile a.frag -o out/a.spv')).toMatchObject({
    status: 1,
    stderr: 'out/a.spv: error: cannot write it: file too large\n',
  });
  expect(nir(folder, 'compile', 'a.frag', '--out-dir', 'out/a.spv', '--to', 'wgsl')).toMatchObject({
    status: 1,
    stderr: 'out/a.spv/a.frag.wgsl: error: cannot write it: not a directory\n',
  });
  expect(filesIn(`${folder}/out`)).toEqual(['a.spv']);
  expect(readFileSync(`${folder}/out/a.spv`, 'utf8')).toBe('before');
});

test("takes glslc's and spirv-opt's flags, and writes a depfile", () => {
  const folder = project({ 'a.txt': shader('X', '#include <x $1.h>'), 'inc/x $1.h': '#define X 1', 'b.json': '{}' });
  const flags = '-O -c -g -fshader-stage=fragment a.txt --target-env=vulkan1.1 -Iinc --bindings b.json -MD -MF a.d';
  expect(nir(folder, 'compile', ...flags.split(' '))).toMatchObject({ status: 0, stderr: '' });
  expect(readFileSync(`${folder}/a.d`, 'utf8')).toBe('a.txt.spv: a.txt b.json inc/x\\ $$1.h\n');
  const input = spirvOf(shader(1));
  const piped = spawnSync(process.execPath, [COMMAND, 'compile', '-Os', '--strip-debug', '-', '-o', '-'], { input });
  expect(piped.stdout).toEqual(Buffer.from(compile(input, { strip: true }).code.buffer));
});

test('--watch follows includes, also one that is missing, and finds new files', async () => {
  const folder = project({ 'src/a.frag': shader('X', '#include "x.h"'), 'src/b.frag': shader(1) });
  const running = start(folder, ...'compile src --out-dir out --to wgsl --watch'.split(' '));
  const output = (name) => readFileSync(`${folder}/out/${name}.frag.wgsl`, 'utf8');
  try {
    await eventually(() => expect(running.stderr).toContain('1 compiled, 1 failed'));
    for (const value of ['0.25', '0.125']) {
      writeFileSync(`${folder}/src/x.h`, `#define X ${value}`);
      await eventually(() => expect(output('a')).toContain(value));
    }
    writeFileSync(`${folder}/src/c.frag`, shader(0.75));
    await eventually(() => expect(output('c')).toContain('0.75'));
    expect(running.stderr).not.toMatch(/[23] compiled/);
  } finally {
    running.child.kill();
  }
});

test('--watch follows the file of bindings', async () => {
  const source = 'uniform sampler2D map; void main() { gl_FragColor = texture2D(map, vec2(0.5)); }';
  const folder = project({ 'a.frag': source, 'places.json': '{"map": {"binding": 3}}' });
  const running = start(folder, ...'compile a.frag -o a.wgsl --bindings places.json --watch'.split(' '));
  try {
    await eventually(() => expect(readFileSync(`${folder}/a.wgsl`, 'utf8')).toContain('@binding(3)'));
    writeFileSync(`${folder}/places.json`, '{"map": ');
    await eventually(() => expect(running.stderr).toContain('places.json: error: cannot parse it'));
    writeFileSync(`${folder}/places.json`, '{"map": {"binding": 17}}');
    await eventually(() => expect(readFileSync(`${folder}/a.wgsl`, 'utf8')).toContain('@binding(17)'));
  } finally {
    running.child.kill();
  }
});

test('nir worker answers each request, however its JSON is laid out', () => {
  const folder = project({ 'box/a}".frag': shader(1), 'bad.frag': shader('oops'), flags: 'bad.frag\n-o\nb.spv\n' });
  const input = [
    JSON.stringify({ arguments: ['a}".frag', '-o', 'a.spv'], requestId: 1, sandboxDir: 'box' }, null, 2),
    JSON.stringify({ requestId: 1, cancel: true }),
    JSON.stringify({ arguments: ['@flags'], requestId: 2 }),
    JSON.stringify({ arguments: ['--nonsense'] }),
    JSON.stringify({ arguments: ['bad.frag', '--to', 'wgsl'] }),
  ].join('');
  const args = [COMMAND, 'worker', '-O', '--persistent_worker'];
  const { stdout, status } = spawnSync(process.execPath, args, { cwd: folder, input, encoding: 'utf8' });
  expect(stdout.split('\n', 4).map((line) => JSON.parse(line))).toEqual([
    { requestId: 1, exitCode: 0, output: '' },
    { requestId: 2, exitCode: 1, output: expect.stringContaining('bad.frag:4:') },
    { requestId: 0, exitCode: 2, output: expect.stringContaining('unknown option') },
    { requestId: 0, exitCode: 2, output: expect.stringContaining('must read and write files') },
  ]);
  expect([status, readFileSync(`${folder}/box/a.spv`)]).toEqual([0, spirvOf(shader(1))]);
  expect(nir(folder, 'worker', '@flags').status).toBe(1);
});

/** The package as a user gets it: from its tarball and from a git URL, each installed into an empty folder. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { failureOf, type Report, save, scratchFolder } from '../suite.ts';

const ROOT = resolve(import.meta.dirname, '../..');
const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];

/** Something that each subpath exports. */
const EXPORTS = {
  glsl: 'readGlsl',
  wgsl: 'writeWgsl',
  spirv: 'readSpirv',
  tgsi: 'readTgsi',
  nir: 'readNir',
  ir: 'Builder',
  passes: 'optimize',
  targets: 'lowerForTarget',
  reflect: 'reflect',
  run: 'dispatch',
  plugin: 'default',
};

const SHADER = '#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(0.125 + 0.25); }\n';

const IMPORTS = Object.entries(EXPORTS).map(([path, name]) => `import { ${name} as ${path} } from 'nir-ts/${path}';`);
const SCRIPT = `import { compile } from 'nir-ts';
${IMPORTS.join('\n')}
const module = glsl(${JSON.stringify(SHADER)}, { stage: 'fragment' });
passes(module);
console.log(compile(${JSON.stringify(SHADER)}, { filename: 'a.frag', to: 'wgsl' }).code, wgsl(module).code);
`;

const TYPED = `${IMPORTS.filter((line) => !line.includes('plugin')).join('\n')}
import { compile } from 'nir-ts';
import water from './water.frag?wgsl';
import { code } from './water.frag?define=FOG&spirv';
const words: Uint32Array[] = [compile('').code, code];
const texts: string[] = [compile('', { to: 'wgsl' }).code, water.code, water.reflection.entryPoints[0].name];
// @ts-expect-error
const wrong: number = water.reflection.resources[0].name;
// @ts-expect-error
passes('no module');
`;

function run(cwd: string, program: string, ...args: string[]): string {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: 'utf8' });
  assert.equal(status, 0, `${program} ${args[0]}: ${(stdout + stderr).replaceAll('\n', ' ')}`);
  return stdout;
}

/** A repository of the working tree, so that what is not committed yet is checked too. */
function gitUrl(): string {
  const folder = scratchFolder();
  const files = run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((name) => name !== '' && existsSync(`${ROOT}/${name}`))) {
    cpSync(`${ROOT}/${file}`, `${folder}/${file}`);
  }
  run(folder, 'git', 'init');
  run(folder, 'git', 'add', '.');
  run(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '-qm', 'Working tree');
  return `git+file://${folder}`;
}

function tarball(): string {
  const folder = scratchFolder();
  const name = run(ROOT, 'npm', 'pack', '--silent', '--pack-destination', folder).trim().split('\n').at(-1);
  assert.doesNotMatch(run(folder, 'tar', 'tf', name!), /\.cache/, "the tarball holds this machine's code caches");
  return `${folder}/${name}`;
}

function checkCommand(cwd: string): void {
  save(`${cwd}/shaders/a.frag`, SHADER);
  run(cwd, 'npx', '--no', 'nir', 'compile', 'shaders', '--out-dir', 'out', '--to', 'wgsl');
  assert.match(readFileSync(`${cwd}/out/a.frag.wgsl`, 'utf8'), /0\.375/);
}

function checkImports(cwd: string): void {
  assert.equal(run(cwd, 'node', save(`${cwd}/use.mjs`, SCRIPT)).match(/0\.375/g)?.length, 2);
}

function checkTypes(cwd: string): void {
  save(`${cwd}/typed.mts`, TYPED);
  const flags = ['--strict', '--noEmit', '--types', 'nir-ts/client', '--target', 'es2022', 'typed.mts'];
  for (const module of ['nodenext', 'preserve']) {
    run(cwd, `${ROOT}/node_modules/.bin/tsc`, '--module', module, ...flags);
  }
}

/** Bundling for a browser fails at any import of Node's. A keyword of each language shows whose code came along. */
function checkSubpaths(cwd: string): void {
  const marks = {
    glsl: 'gl_FragCoord',
    wgsl: 'derivative_uniformity',
    spirv: 'ImageSampleImplicitLod',
    tgsi: 'UCMP',
  };
  for (const path of Object.keys(EXPORTS).filter((name) => name !== 'plugin' && name !== 'run')) {
    const stdin = { contents: `export * from 'nir-ts/${path}';`, resolveDir: cwd };
    const [{ text }] = buildSync({ stdin, bundle: true, minify: true, format: 'esm', write: false }).outputFiles;
    const brought = Object.entries(marks).flatMap(([format, mark]) => (text.includes(mark) ? format : []));
    assert.equal(brought.join(), path in marks ? path : '', `nir-ts/${path} brings the code of '${brought}'`);
  }
  const contents = "export * from 'nir-ts'; export * as run from 'nir-ts/run';";
  buildSync({ stdin: { contents, resolveDir: cwd }, bundle: true, write: false });
}

export default function suite(report: Report): void {
  const sources = {
    tarball: (cwd: string) => run(cwd, 'npm', ...INSTALL, '--ignore-scripts', tarball()),
    git: (cwd: string) => run(cwd, 'npm', ...INSTALL, gitUrl()),
  };
  for (const [source, install] of Object.entries(sources)) {
    const cwd = scratchFolder();
    save(`${cwd}/package.json`, '{}');
    const steps = { install, command: checkCommand, imports: checkImports, types: checkTypes, subpaths: checkSubpaths };
    for (const [name, step] of Object.entries(steps)) {
      report(
        `${source}: ${name}`,
        failureOf(() => void step(cwd)),
      );
    }
  }
}

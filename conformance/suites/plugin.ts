/** The example app: built by each bundler, and served by Vite while its shaders are edited. Chromium draws it. */
import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import { decode } from 'fast-png';
import nir from 'nir-ts/plugin';
import type { Page } from 'playwright-core';
import { rollup } from 'rollup';
import * as vite from 'vite';
import webpack from 'webpack';
import { launchChromium } from '../browser/chromium.ts';
import { type Report, rejectionOf, scratchFolder } from '../suite.ts';

const EXAMPLE = `${import.meta.dirname}/../../examples/water`;
const QUIET = { configFile: false, logLevel: 'silent' } as const;
const LOOPBACK = { host: '127.0.0.1', port: 0 };

/** Each makes a production build in ROOT/dist, with ROOT/dist/main.js as its script. */
const BUNDLERS: Record<string, (root: string) => Promise<unknown>> = {
  vite: (root) =>
    vite.build({
      ...QUIET,
      root,
      plugins: [nir.vite()],
      build: { rolldownOptions: { output: { entryFileNames: 'main.js' } } },
    }),
  async rollup(root) {
    const bundle = await rollup({ input: `${root}/main.js`, plugins: [nir.rollup()] });
    await bundle.write({ dir: `${root}/dist` });
  },
  esbuild: (root) =>
    esbuild.build({
      entryPoints: [`${root}/main.js`],
      outdir: `${root}/dist`,
      bundle: true,
      minify: true,
      logLevel: 'silent',
      plugins: [nir.esbuild()],
    }),
  async webpack(root) {
    const compiler = webpack({
      mode: 'production',
      context: root,
      entry: './main.js',
      output: { path: `${root}/dist` },
      plugins: [nir.webpack()],
    });
    const stats = await promisify(compiler.run.bind(compiler))();
    if (stats!.hasErrors()) throw new Error(stats!.toString('errors-only'));
  },
};

function copyOfExample(): string {
  const root = scratchFolder();
  for (const name of ['index.html', 'main.js', 'webgl.js', 'webgpu.js', 'water.vert', 'water.frag', 'waves.glsl']) {
    cpSync(`${EXAMPLE}/${name}`, `${root}/${name}`);
  }
  return root;
}

function edit(path: string, before: string, after: string): void {
  writeFileSync(path, readFileSync(path, 'utf8').replace(before, after));
}

const pageOf = ({ resolvedUrls }: vite.PreviewServer | vite.ViteDevServer): string =>
  `http://localhost:${new URL(resolvedUrls!.local[0]).port}/?time=1`;

const breakInclude = (root: string): void => edit(`${root}/waves.glsl`, '= 3.0', '= oops');
const INCLUDE_ERROR = /waves\.glsl:5:\d+: error: .*oops/;

const differ = (a: number[], b: number[]): boolean => a.some((value, i) => Math.abs(value - b[i]) > 2);

/** The picture on both canvases, which must be the same, and not flat. */
async function pictureOf(page: Page): Promise<number[]> {
  const pictures: number[][] = [];
  for (const id of ['webgl', 'webgpu']) {
    pictures.push([...decode(await page.locator(`#${id}[data-drawn]`).screenshot()).data]);
  }
  assert(new Set(pictures[0]).size > 100, 'the picture is flat');
  assert(!differ(pictures[0], pictures[1]), 'WebGL and WebGPU draw different pictures');
  return pictures[0];
}

async function checkBuild(page: Page, bundle: (root: string) => Promise<unknown>): Promise<void> {
  const root = copyOfExample();
  await bundle(root);
  assert.doesNotMatch(readFileSync(`${root}/dist/main.js`, 'utf8'), /frequency|slopeAt/, 'the shader is not minified');
  cpSync(`${root}/index.html`, `${root}/dist/index.html`, { force: false });
  const server = await vite.preview({ ...QUIET, root, preview: LOOPBACK });
  try {
    await page.goto(pageOf(server));
    await pictureOf(page);
  } finally {
    await server.close();
  }
  breakInclude(root);
  await assert.rejects(bundle(root), INCLUDE_ERROR);
}

async function checkDevServer(page: Page): Promise<void> {
  const root = copyOfExample();
  breakInclude(root);
  const server = await vite.createServer({ ...QUIET, root, plugins: [nir.vite()], server: LOOPBACK });
  const overlay = page.locator('vite-error-overlay');
  const reloadAfter = async (before: string, after: string): Promise<number[]> => {
    await Promise.all([page.waitForEvent('load'), edit(`${root}/waves.glsl`, before, after)]);
    return pictureOf(page);
  };
  try {
    await server.listen();
    await page.goto(pageOf(server));
    assert.match(await overlay.locator('.message-body').innerText(), INCLUDE_ERROR);
    assert.match(await overlay.locator('.file').innerText(), /waves\.glsl:5:/);
    const mended = await reloadAfter('= oops', '= 3.0');
    assert(differ(mended, await reloadAfter('= 3.0', '= 7.0')), 'an edit to an include changed nothing');
    edit(`${root}/water.frag`, 'void main', '#error <img src=x>\nvoid main');
    assert.match(await overlay.locator('.message-body').innerText(), /water\.frag:9:.*<img src=x>/);
  } finally {
    await server.close();
  }
}

export default async function suite(report: Report): Promise<void> {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    for (const [name, bundle] of Object.entries(BUNDLERS)) report(name, await rejectionOf(checkBuild(page, bundle)));
    report('vite, while editing', await rejectionOf(checkDevServer(page)));
  } finally {
    await browser.close();
  }
}

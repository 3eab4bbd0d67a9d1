/**
 * From a cold page in Chromium: loading a translator and turning a three.js PBR shader into WGSL, with nir and with the
 * glslang and twgsl of Babylon.js. Files come over loopback, so the time of a real download is not in the figures.
 */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import type { Browser } from 'playwright-core';
import { launchChromium } from '../../conformance/browser/chromium.ts';
import { SHARED, save, scratchFolder, tool } from '../../conformance/suite.ts';
import { sum } from '../measure.ts';

const SHADER = `${SHARED}/corpus/glsl/three/standard-gltf.frag`;
const ASSETS = new URL('assets/', import.meta.resolve('@babylonjs/core'));
const ROUNDS = 7;

const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.wasm': 'application/wasm',
};

interface Translator {
  files: Record<string, Uint8Array>;
  /** The body of an async function that loads the files, and returns a function from GLSL to WGSL. */
  load: string;
}

interface Timing {
  load: number;
  total: number;
  code: string;
}

function nir(): Translator {
  const contents = `import { readGlsl } from 'nir-ts/glsl';
    import { optimize } from 'nir-ts/passes';
    import { writeWgsl } from 'nir-ts/wgsl';
    globalThis.translate = (source) => {
      const module = readGlsl(source, { stage: 'fragment' });
      optimize(module);
      return writeWgsl(module).code;
    };`;
  const stdin = { contents, resolveDir: import.meta.dirname };
  const [bundle] = buildSync({ stdin, bundle: true, minify: true, write: false, logLevel: 'error' }).outputFiles;
  return { files: { 'nir.js': bundle.contents }, load: `await script('nir.js'); return translate;` };
}

/** Babylon.js loads the two one after the other. Both at once is faster, so that is what is timed. */
function babylon(): Translator {
  const names = ['glslang', 'twgsl'].flatMap((name) => [`${name}/${name}.js`, `${name}/${name}.wasm`]);
  return {
    files: Object.fromEntries(names.map((name) => [name, readFileSync(new URL(name, ASSETS))])),
    load: `const start = (name) => script(name + '/' + name + '.js').then(() => self[name](name + '/' + name + '.wasm'));
      const [front, back] = await Promise.all(['glslang', 'twgsl'].map(start));
      return (source) => back.convertSpirV2WGSL(front.compileGLSL(source, 'fragment'));`,
  };
}

/**
 * That glslang takes only Vulkan's GLSL, with samplers apart from textures, which Babylon.js makes by rewriting text.
 * So does this, before any clock starts, and both translators get the result.
 */
function forVulkan(source: string): string {
  let [binding, location] = [0, 0];
  const place = (): string => `layout(binding = ${binding++}) uniform`;
  const splitSampler = (_: string, kind: string, name: string): string =>
    `${place()} texture${kind} ${name}Texture; ${place()} sampler ${name}Sampler;
    #define ${name} sampler${kind}(${name}Texture, ${name}Sampler)`;
  return source
    .replace('#version 300 es', '#version 450')
    .replace(/^#define texture(2D|Cube) texture$/gm, '')
    .replace(/\btexture(2D|Cube)\(/g, 'texture(')
    .replace(/^\s*uniform (?!sampler)(\w+ \w+(\[.*\])?;)/gm, (_, member) => `${place()} Block${binding} { ${member} };`)
    .replace(/^\s*uniform sampler(\w+) (\w+);/gm, splitSampler)
    .replace(/^\s*varying /gm, () => `layout(location = ${location++}) in `);
}

/** A new context has a new renderer process, and empty caches of files and of compiled code. */
async function timeColdPage(browser: Browser, address: string, { load }: Translator, source: string): Promise<Timing> {
  const page = await browser.newPage();
  await page.goto(address);
  const timing: Timing = await page.evaluate(`(async (source) => {
    const script = (src) => new Promise((onload, onerror) =>
      document.head.append(Object.assign(document.createElement('script'), { src, onload, onerror })));
    const started = performance.now();
    const toWgsl = await (async () => { ${load} })();
    const load = performance.now() - started;
    const code = toWgsl(source);
    return { load, total: performance.now() - started, code };
  })(${JSON.stringify(source)})`);
  await page.close();
  return timing;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Prints one translator's figures, and returns its total. */
function summarise(label: string, { files }: Translator, timings: Timing[]): number {
  const { code } = timings[0];
  const { ok, stdout } = tool('wgsl-check', [save(`${scratchFolder()}/shader.wgsl`, code)]);
  if (!ok || !code.includes('@fragment')) throw new Error(`${label} gave no valid fragment shader: ${stdout}`);
  const [load, total] = (['load', 'total'] as const).map((part) => median(timings.map((timing) => timing[part])));
  const kilobytes = sum(Object.values(files).map((file) => gzipSync(file).length)) / 1024;
  console.log(
    `  ${label}: ${total.toFixed(0)} ms, of which ${load.toFixed(0)} ms to load ${kilobytes.toFixed(0)} KB gzipped`,
  );
  return total;
}

export default async function run(): Promise<void> {
  const source = forVulkan(readFileSync(SHADER, 'utf8'));
  const translators = [nir(), babylon()];
  const files = new Map(translators.flatMap((translator) => Object.entries(translator.files)));
  const server = createServer(({ url }, response) => {
    response.setHeader('content-type', MEDIA_TYPES[extname(url!)] ?? 'text/plain').end(files.get(url!.slice(1)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `http://localhost:${(server.address() as AddressInfo).port}/index.html`;
  const browser = await launchChromium();
  try {
    const timings = translators.map((): Timing[] => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [i, translator] of translators.entries())
        timings[i].push(await timeColdPage(browser, address, translator, source));
    }
    const [ours, theirs] = ['nir', 'glslang and twgsl'].map((label, i) => summarise(label, translators[i], timings[i]));
    console.log(`  cold page to WGSL: ${(theirs / ours).toFixed(2)}× (medians of ${ROUNDS})`);
  } finally {
    await browser.close();
    server.close();
  }
}

/** Turns GLSL into WGSL on a new page in Chromium. Files come over loopback, so no real download is in the times. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { buildSync } from 'esbuild';
import { launchChromium } from '../conformance/browser/chromium.ts';

const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.wasm': 'application/wasm',
};

export interface Translator {
  files: Record<string, Uint8Array>;
  /** The body of an async function that loads the files, and returns a function from GLSL to WGSL. */
  load: string;
}

export interface PageTiming {
  load: number;
  /** Loading and the first translation. */
  cold: number;
  /** The best of the further translations. */
  warm: number;
  code: string;
}

export type TimePage = (translator: Translator, source: string, repeats: number) => Promise<PageTiming>;

export function nirTranslator(): Translator {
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

const pageScript = (load: string, source: string, repeats: number): string => `(async (source) => {
  const script = (src) => new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement('script'), { src, onload, onerror })));
  let started = performance.now();
  const lap = () => -started + (started = performance.now());
  const toWgsl = await (async () => { ${load} })();
  const load = lap();
  const code = toWgsl(source);
  const cold = load + lap();
  const warm = Math.min(...Array.from({ length: ${repeats} }, () => (toWgsl(source), lap())));
  return { load, cold, warm, code };
})(${JSON.stringify(source)})`;

export async function withBrowser(use: (timePage: TimePage) => Promise<void>): Promise<void> {
  let files = new Map<string, Uint8Array>();
  const server = createServer(({ url }, response) => {
    // An isolated page gets a finer clock.
    response.setHeader('cross-origin-opener-policy', 'same-origin');
    response.setHeader('cross-origin-embedder-policy', 'require-corp');
    response.setHeader('content-type', MEDIA_TYPES[extname(url!)] ?? 'text/plain').end(files.get(url!.slice(1)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const browser = await launchChromium();
  try {
    await use(async (translator, source, repeats) => {
      files = new Map(Object.entries(translator.files));
      // A new page has a new renderer process, and empty caches of files and of compiled code.
      const page = await browser.newPage();
      await page.goto(`http://localhost:${(server.address() as AddressInfo).port}/index.html`);
      const timing: PageTiming = await page.evaluate(pageScript(translator.load, source, repeats));
      await page.close();
      return timing;
    });
  } finally {
    await browser.close();
    server.close();
  }
}

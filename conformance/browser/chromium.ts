/** Runs scripts in headless Chromium, with WebGL 2 and WebGPU on SwiftShader, on a page that is served from here. */
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { build } from 'esbuild';
import { type Browser, chromium } from 'playwright-core';

const FLAGS = [
  '--enable-unsafe-webgpu',
  '--use-webgpu-adapter=swiftshader',
  '--enable-unsafe-swiftshader',
  '--use-angle=swiftshader',
  '--use-vulkan=swiftshader',
  '--enable-features=Vulkan',
  // No name but the page's own resolves, for the browser's own requests either.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
];

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium', args: FLAGS });
}

/** Calls a function that the page's script exports. Arguments and the result travel as JSON would. */
export type Call = <Result>(name: string, ...args: unknown[]) => Promise<Result>;

export interface PageOptions {
  /** A module, which is bundled. */
  script: string;
  /** Classic scripts, which are served as they are and run first. */
  libraries?: string[];
}

async function bundle(script: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [script],
    bundle: true,
    write: false,
    globalName: 'page',
    logLevel: 'error',
  });
  return outputFiles[0].text;
}

/** Throws if the page asks any other host for anything. */
export async function withPage(
  { script, libraries = [] }: PageOptions,
  use: (call: Call) => Promise<void>,
): Promise<void> {
  const scripts = [...libraries.map((path) => readFileSync(path, 'utf8')), await bundle(script)];
  const html = `<!doctype html><meta charset="utf-8"><body>${scripts.map((_, i) => `<script src="/${i}"></script>`).join('')}`;
  const server = createServer(({ url }, response) => {
    const text = url === '/' ? html : scripts[Number(url!.slice(1))];
    response.writeHead(text === undefined ? 404 : 200, {
      'content-type': url === '/' ? 'text/html' : 'text/javascript',
    });
    response.end(text);
  });
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  const origin = `http://localhost:${(server.address() as AddressInfo).port}`;
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    const foreign: string[] = [];
    await page.route(
      (url) => url.origin !== origin,
      (route) => {
        foreign.push(route.request().url());
        return route.abort();
      },
    );
    if (process.env.VERBOSE) page.on('console', (message) => console.log(message.text()));
    await page.goto(origin);
    await use((name, ...args) =>
      page.evaluate(([name, args]) => Reflect.get(globalThis, 'page')[name](...args), [name, args] as const),
    );
    if (foreign.length > 0) throw new Error(`the page asked other hosts for ${foreign.join(', ')}`);
  } finally {
    await browser.close();
    server.close();
  }
}

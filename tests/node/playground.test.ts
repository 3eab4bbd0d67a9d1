import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { decodeLink, encodeLink } from '../../playground/link.ts';
import { DEFAULTS } from '../../playground/settings.ts';

const COMMAND = [manifest.bin.nir, 'playground', '--port'];

let server: ChildProcess;
let address: URL;

beforeAll(async () => {
  server = spawn(process.execPath, [...COMMAND, '0']);
  address = new URL(String((await once(server.stdout!, 'data'))[0]));
}, 60_000);

afterAll(() => void server.kill());

async function ask(path: string, options = {}) {
  const [response] = await once(request(address, { path, ...options }).end(), 'response');
  return { status: response.statusCode, type: response.headers['content-type'], body: await text(response) };
}

test('the page and the files that it names are served on loopback', async () => {
  expect(address.hostname).toBe('127.0.0.1');
  const page = await ask('/?from=somewhere');
  expect(page.type).toBe('text/html; charset=utf-8');
  const names = Array.from(page.body.matchAll(/(?:src|href)="(.*?)"/g), ([, name]) => name);
  expect(names).toContain('main.js');
  for (const name of [...names, 'worker.js']) expect((await ask(`/${name}`)).status).toBe(200);
});

test.each(['/../nir.cjs', '/%2e%2e/index.js', '/..\\index.js', '/../../package.json', '/__proto__', '/%'])(
  'nothing is at %s',
  async (path) => expect((await ask(path)).status).toBe(404),
);

test.each([
  ['localhost:8000', 200],
  ['site.example', 403],
  ['localhost.site.example', 403],
  ['127.0.0.1.site.example:80', 403],
])('the Host header %s gets %i', async (host, status) => {
  expect((await ask('/', { headers: { host } })).status).toBe(status);
});

test('it only reads', async () => expect((await ask('/main.js', { method: 'PUT' })).status).toBe(405));

test('a port that is in use, or is none, is wrong usage', () => {
  const run = (port: string) => spawnSync(process.execPath, [...COMMAND, port], { encoding: 'utf8' });
  expect(run(address.port)).toMatchObject({ status: 2, stderr: expect.stringContaining('is in use') });
  expect(run('70000')).toMatchObject({ status: 2, stderr: expect.stringContaining('0 to 65535') });
});

test('a link gives back its settings', async () => {
  const settings = { ...DEFAULTS, source: '// café 🌊\r\n'.repeat(500), output: 'nir', target: 'v3d', minify: true };
  const fragment = await encodeLink(settings);
  expect(fragment).toMatch(/^[\w-]+$/);
  expect(await decodeLink(fragment)).toEqual(settings);
});

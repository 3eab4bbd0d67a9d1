/** Serves the files of one flat folder, to this machine alone. */
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { UsageError } from '../ir/diagnostics.ts';

const LOOPBACK = '127.0.0.1';

/** Any other name is a foreign site that has made its name resolve to this machine. A forwarded port may differ. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

const MEDIA_TYPES = new Map([
  ['.html', 'text/html'],
  ['.css', 'text/css'],
  ['.js', 'text/javascript'],
  ['.svg', 'image/svg+xml'],
]);

function respond(
  files: Map<string, Buffer>,
  { method, url, headers }: IncomingMessage,
  response: ServerResponse,
): void {
  const send = (status: number, body: string | Buffer, type = 'text/plain'): void => {
    response.writeHead(status, {
      'content-type': `${type}; charset=utf-8`,
      'cache-control': 'no-cache',
      'x-content-type-options': 'nosniff',
      allow: 'GET, HEAD',
    });
    response.end(body);
  };
  const path = url!.replace(/\?.*/, '').replace(/^\/$/, '/index.html');
  const file = files.get(path);
  if (!OWN_HOST.test(headers.host ?? '')) send(403, 'This server answers only to localhost.\n');
  else if (method !== 'GET' && method !== 'HEAD') send(405, 'This server only reads.\n');
  else if (file === undefined) send(404, 'There is no such file.\n');
  else send(200, file, MEDIA_TYPES.get(extname(path)));
}

/** Resolves to the address. The files are read once, here, so no request ever names a path on the disk. */
export async function serveFolder(folder: string, port: number): Promise<string> {
  const files = new Map(readdirSync(folder).map((name) => [`/${name}`, readFileSync(join(folder, name))]));
  const server = createServer((request, response) => respond(files, request, response));
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const reason = code === 'EADDRINUSE' ? 'is in use' : `cannot be used (${code})`;
    throw new UsageError(`port ${port} ${reason}: choose another with --port`);
  }
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
}

import { dirname, join } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';

const DEFAULT_PORT = 4710;

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

export function addPlayground(program: Command): void {
  program
    .command('playground')
    .description('serve the playground to this machine')
    .option('--port <number>', 'the port; 0 takes any free one', parsePort, DEFAULT_PORT)
    .action(async ({ port }: { port: number }) => {
      const { serveFolder } = await import('../static-server.ts');
      console.log(await serveFolder(join(dirname(import.meta.filename), 'playground'), port));
    });
}

/** Bazel's persistent-worker protocol in JSON: requests on standard input, and a response to each on standard output. */
import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { UsageError } from '../ir/diagnostics.ts';
import { readInput } from './files.ts';
import { type Exit, report } from './report.ts';

interface WorkRequest {
  arguments?: string[];
  requestId?: number;
  cancel?: boolean;
  sandboxDir?: string;
}

type Compile = (words: string[]) => Promise<Exit>;

/** `@file` and `--flagfile=file` stand for the lines of the file. */
export function expandFlagFiles(words: readonly string[]): string[] {
  return words.flatMap((word) => {
    const file = /^(?:@|--?flagfile=)(.+)$/s.exec(word)?.[1];
    if (file === undefined) return word;
    const lines = new TextDecoder().decode(readInput(file)).split(/\r?\n/);
    return lines.filter((line) => line !== '');
  });
}

function parseRequest(text: string): WorkRequest {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`a work request is not JSON: ${(error as Error).message}`);
  }
}

/** Requests follow each other with any white space or none, so only their braces tell where one ends. */
async function* readRequests(input: AsyncIterable<string>): AsyncGenerator<WorkRequest> {
  let text = '';
  let depth = 0;
  let isQuoted = false;
  let isEscaped = false;
  for await (const chunk of input) {
    for (const character of chunk) {
      if (depth === 0 && character.trim() === '') continue;
      if (depth === 0 && character !== '{') {
        throw new UsageError('a work request is not JSON: set requires-worker-protocol to json');
      }
      text += character;
      if (isEscaped) isEscaped = false;
      else if (character === '"') isQuoted = !isQuoted;
      else if (isQuoted) isEscaped = character === '\\';
      else if (character === '{') depth++;
      else if (character === '}' && --depth === 0) {
        yield parseRequest(text);
        text = '';
      }
    }
  }
  if (text !== '') throw new UsageError('the last work request is cut short');
}

export async function serveRequests(compile: Compile): Promise<void> {
  const [home, ownConsole] = [process.cwd(), console];
  // Requests are answered one by one, so a cancellation always comes after its answer, and gets none.
  for await (const { arguments: words = [], requestId = 0, cancel, sandboxDir } of readRequests(
    process.stdin.setEncoding('utf8'),
  )) {
    if (cancel) continue;
    let output = '';
    const collector = new Writable({
      write(chunk, _encoding, done): void {
        output += chunk;
        done();
      },
    });
    globalThis.console = new Console(collector);
    let exitCode: Exit;
    try {
      if (sandboxDir) process.chdir(sandboxDir);
      exitCode = await compile(words);
    } catch (error) {
      exitCode = report(error);
    }
    process.chdir(home);
    globalThis.console = ownConsole;
    process.stdout.write(`${JSON.stringify({ exitCode, output, requestId })}\n`);
  }
}

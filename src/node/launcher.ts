#!/usr/bin/env node
/**
 * Starts the command's bundle from V8's code cache, since parsing it would take longer than compiling a shader.
 * A cache holds the functions that its run called, so each kind of run keeps its own. It is made the first time, and
 * made again when a much larger shader has called more of them.
 */
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';

/** The bundle's file, which scripts/build.ts names by its content. */
declare const BUNDLE: string;

const COMMAND = /^(compile|check|reflect|stats|run|render|test|worker)$/;
const TRAITS = {
  glsl: /\b(glsl|vert|frag|comp|geom|tesc|tese)$/,
  wgsl: /\bwgsl$/,
  spirv: /\b(spv|spirv)$/,
  tgsi: /\btgsi$/,
  batch: /^--out-dir/,
  target: /^--target(=|$)/,
};

function kindOfRun([command = '', ...rest]: string[]): string {
  const named = rest.map((word) => Object.entries(TRAITS).find(([, pattern]) => pattern.test(word))?.[0] ?? []);
  const traits = new Set(named.flat());
  return [COMMAND.test(command) ? command : 'help', ...traits].join('-');
}

/** A cache ends with the size of the largest file that its run was given. */
const SIZE_BYTES = 6;

function sizeOf(word: string): number {
  try {
    return statSync(word, { throwIfNoEntry: false })?.size ?? 0;
  } catch {
    return 0;
  }
}

function readCache(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

/** Where the package cannot be written to, the command runs without a cache. */
function writeCache(path: string, script: Script, inputSize: number): void {
  const size = Buffer.alloc(SIZE_BYTES);
  size.writeUIntLE(inputSize, 0, SIZE_BYTES);
  const temporary = `${path}.${process.pid}`;
  try {
    writeFileSync(temporary, '', { flag: 'wx' });
  } catch {
    return;
  }
  try {
    writeFileSync(temporary, Buffer.concat([script.createCachedData(), size]), { flush: true });
    renameSync(temporary, path);
  } catch {
    rmSync(temporary, { force: true });
  }
}

const words = process.argv.slice(2);
const filename = `${__dirname}/${BUNDLE}`;
const cachePath = `${filename}.${process.version}-${process.arch}.${kindOfRun(words)}.cache`;
const cache = readCache(cachePath);
const cachedData = cache?.subarray(0, -SIZE_BYTES);
// The bundle is ASCII, which as Latin-1 is neither decoded nor copied to the heap.
const script = new Script(readFileSync(filename).toString('latin1'), { filename, cachedData });
const inputSize = words.filter((word) => /\.\w+$/.test(word)).reduce((most, word) => Math.max(most, sizeOf(word)), 0);
const isStale =
  cache === undefined ||
  script.cachedDataRejected ||
  inputSize > 2 * cache.readUIntLE(cache.length - SIZE_BYTES, SIZE_BYTES);
if (isStale && process.env.NIR_THREAD === undefined) {
  // A run that failed has met too little of the compiler.
  process.on('exit', (status) => status === 0 && writeCache(cachePath, script, inputSize));
}
// To the bundle, `import.meta` is the launcher's.
script.runInThisContext()(require, { filename: __filename, dirname: __dirname, url: pathToFileURL(__filename).href });

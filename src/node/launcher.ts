#!/usr/bin/env node
/**
 * Starts the command's bundle from V8's code cache, since parsing it would take longer than compiling a shader.
 * A cache holds the functions that its run called, so each kind of run keeps its own. It is made the first time, and
 * added to by the first shader of each order of size, which calls other functions.
 */
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';

/** The bundle's file, which scripts/build.ts names by its content. */
declare const BUNDLE: string;

const COMMANDS = ['compile', 'check', 'reflect', 'stats', 'run', 'render', 'test', 'worker'];

/** What a flag, a format's name or an extension says about a run. Regular expressions would take longer to compile. */
const TRAITS = new Map([
  ...['glsl', 'vert', 'frag', 'comp', 'geom', 'tesc', 'tese'].map((word) => [word, 'glsl'] as const),
  ['wgsl', 'wgsl'],
  ['spv', 'spirv'],
  ['spirv', 'spirv'],
  ['tgsi', 'tgsi'],
  ['--out-dir', 'batch'],
  ['--target', 'target'],
]);

function kindOfRun([command = '', ...rest]: string[]): string {
  const parts = rest.flatMap((word) => word.split('='));
  const traits = new Set(parts.flatMap((part) => TRAITS.get(part.slice(part.lastIndexOf('.') + 1)) ?? []));
  return [COMMANDS.includes(command) ? command : 'help', ...traits].join('-');
}

/** A cache ends with a word that has a bit for each order of size that it has seen. */
const TRAILER_BYTES = 4;

function sizeOf(word: string): number {
  try {
    return statSync(word, { throwIfNoEntry: false })?.size ?? 0;
  } catch {
    return 0;
  }
}

function sizeBit(words: string[]): number {
  const file = words.find((word) => word.includes('.') && sizeOf(word) > 0);
  return 1 << Math.clz32(file === undefined ? 1 : sizeOf(file));
}

function readCache(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

/** Beside the bundle; or, if the package has none and cannot be written to, as when root installed it, the user's own. */
function placeOfCache(path: string): string {
  if (existsSync(path)) return path;
  try {
    accessSync(dirname(path), constants.W_OK);
    return path;
  } catch {
    const { XDG_CACHE_HOME, LOCALAPPDATA, HOME } = process.env;
    const folder = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && `${HOME}/.cache`);
    return folder ? `${folder}/nir-ts/${basename(path)}` : path;
  }
}

/** Where nothing can be written, the command runs without a cache. */
function writeCache(path: string, script: Script, sizes: number): void {
  const trailer = Buffer.alloc(TRAILER_BYTES);
  trailer.writeInt32LE(sizes);
  const temporary = `${path}.${process.pid}`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(temporary, '', { flag: 'wx' });
  } catch {
    return;
  }
  try {
    writeFileSync(temporary, Buffer.concat([script.createCachedData(), trailer]), { flush: true });
    renameSync(temporary, path);
  } catch {
    rmSync(temporary, { force: true });
  }
}

const words = process.argv.slice(2);
const filename = `${__dirname}/${BUNDLE}`;
const cachePath = placeOfCache(`${filename}.${process.version}-${process.arch}.${kindOfRun(words)}.cache`);
const cache = readCache(cachePath);
const cachedData = cache?.subarray(0, -TRAILER_BYTES);
// The bundle is ASCII, which as Latin-1 is neither decoded nor copied to the heap.
const script = new Script(readFileSync(filename).toString('latin1'), { filename, cachedData });
const seen = cache === undefined || script.cachedDataRejected ? 0 : cache.readInt32LE(cache.length - TRAILER_BYTES);
const sizes = seen | sizeBit(words);
if (sizes !== seen && process.env.NIR_THREAD === undefined) {
  // A run that failed has met too little of the compiler.
  process.on('exit', (status) => status === 0 && writeCache(cachePath, script, sizes));
}
// To the bundle, `import.meta` is the launcher's.
script.runInThisContext()(require, { filename: __filename, dirname: __dirname, url: pathToFileURL(__filename).href });

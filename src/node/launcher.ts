#!/usr/bin/env node
/**
 * Starts the command's bundle from V8's code cache, since parsing it would take longer than compiling a shader.
 * A cache holds the functions that its run called, so each kind of run keeps its own, and makes it the first time.
 */
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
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

function kindOfRun([command = '', ...words]: string[]): string {
  const named = words.map((word) => Object.entries(TRAITS).find(([, pattern]) => pattern.test(word))?.[0] ?? []);
  const traits = new Set(named.flat());
  return [COMMAND.test(command) ? command : 'help', ...traits].join('-');
}

function readCache(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

/** Where the package cannot be written to, the command runs without a cache. */
function writeCache(path: string, script: Script): void {
  const temporary = `${path}.${process.pid}`;
  try {
    writeFileSync(temporary, '', { flag: 'wx' });
  } catch {
    return;
  }
  try {
    writeFileSync(temporary, script.createCachedData(), { flush: true });
    renameSync(temporary, path);
  } catch {
    rmSync(temporary, { force: true });
  }
}

const filename = `${__dirname}/${BUNDLE}`;
const cachePath = `${filename}.${process.version}-${process.arch}.${kindOfRun(process.argv.slice(2))}.cache`;
const cachedData = readCache(cachePath);
// The bundle is ASCII, which as Latin-1 is neither decoded nor copied to the heap.
const script = new Script(readFileSync(filename).toString('latin1'), { filename, cachedData });
if ((cachedData === undefined || script.cachedDataRejected) && process.env.NIR_THREAD === undefined) {
  // A run that failed has met too little of the compiler.
  process.on('exit', (status) => status === 0 && writeCache(cachePath, script));
}
// To the bundle, `import.meta` is the launcher's.
script.runInThisContext()(require, { filename: __filename, dirname: __dirname, url: pathToFileURL(__filename).href });

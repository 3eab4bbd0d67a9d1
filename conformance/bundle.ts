/** What a web engine downloads to turn GLSL into WGSL: three exports of the package, as a user's bundler packs them. */
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';

const ENTRY = `export { readGlsl } from 'nir-ts/glsl';
  export { optimize } from 'nir-ts/passes';
  export { writeWgsl } from 'nir-ts/wgsl';`;

export const kilobytes = ({ length }: Uint8Array): number => length / 1024;

export function browserBundle(): { minified: Uint8Array; gzipped: Uint8Array } {
  const stdin = { contents: ENTRY, resolveDir: import.meta.dirname };
  const options = { stdin, bundle: true, minify: true, format: 'esm', write: false, logLevel: 'error' } as const;
  const [{ contents }] = buildSync(options).outputFiles;
  return { minified: contents, gzipped: gzipSync(contents, { level: 9 }) };
}

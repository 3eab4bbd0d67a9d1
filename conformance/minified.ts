/** The size of minified engine shaders, beside the same sources preprocessed by glslang and stripped. */
import { readFileSync } from 'node:fs';
import { compile } from 'nir-ts';
import { corpus, isEngine, tool } from './suite.ts';

/** Keeps only the spaces that part two tokens, and the line ends of directives. */
function stripped(preprocessed: string): string {
  const lines = preprocessed.split('\n').map((line) => line.trim());
  const kept = lines.filter((line) => !/^#\s*(line|pragma)/.test(line));
  return kept
    .map((line) => (line.startsWith('#') ? `${line}\n` : `${line} `))
    .join('')
    .replace(/ +/g, (_, at: number, text: string) => {
      const pair = text[at - 1] + (text.slice(at, at + 200).trimStart()[0] ?? '');
      return /^(\w\w|\+\+|--)$/.test(pair) ? ' ' : '';
    });
}

/** By engine, and then for `all`. */
export function minifiedSizes(): Map<string, { minified: number; stripped: number }> {
  const sizes = new Map(['three', 'babylon', 'shader-db', 'all'].map((group) => [group, { minified: 0, stripped: 0 }]));
  for (const { file, source } of corpus('glsl').filter(isEngine)) {
    const { stdout } = tool('glslang', ['-E', file]);
    if (!stdout.includes('main')) throw new Error(`glslang cannot preprocess ${file}`);
    const { code } = compile(readFileSync(file), { filename: file, to: 'glsl', minify: true });
    for (const group of [source, 'all']) {
      sizes.get(group)!.minified += code.length;
      sizes.get(group)!.stripped += stripped(stdout).length;
    }
  }
  return sizes;
}

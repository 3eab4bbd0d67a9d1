/** Writes docs/passes.md from the passes themselves: each one's name, and the first sentence that describes it. */
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { snakeCase } from '../src/passes/manager.ts';
import { findPasses } from './generate-lists.ts';

const ROOT = resolve(import.meta.dirname, '..');

function firstSentence(comment = ''): string {
  const text = comment
    .replace(/^\s*\*/gm, '')
    .trim()
    .split(/\n\s*\n/)[0]
    .replace(/\s+/g, ' ');
  return text
    .split(/(?<=[^.]\.) (?=[A-Z`])/)[0]
    .replace(/:$/, '.')
    .replaceAll('|', '\\|');
}

/** A pass's own comment, or else that of its file. */
function describe(source: string, name: string): string {
  const own = source.match(new RegExp(String.raw`/\*\*((?:(?!\*/)[\s\S])*)\*/\nexport (?:function|const) ${name}\b`));
  return firstSentence(own?.[1] ?? source.match(/^\/\*\*([\s\S]*?)\*\//)?.[1]);
}

function rowsOf([file, names]: [string, string[]]): string[] {
  const source = readFileSync(`${ROOT}/src/passes/${file}`, 'utf8');
  return names.map((name) => `| [\`${snakeCase(name)}\`](../src/passes/${file}) | ${describe(source, name)} |`);
}

export function listPasses(): string {
  return `# Passes

\`--passes\` takes these names, each with its options as JSON: \`lower_tex{"rect":true}\`. \`nir-ts/passes\` exports them in
camel case. Each name links to its file, which shows the IR before and after, and its options. \`npm run docs\` writes this page.

| Pass | Does |
|---|---|
${findPasses().flatMap(rowsOf).sort().join('\n')}
`;
}

if (process.argv[1] === import.meta.filename) writeFileSync(`${ROOT}/docs/passes.md`, listPasses());

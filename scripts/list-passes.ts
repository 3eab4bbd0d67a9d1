/** Writes docs/passes.md from the passes themselves: each one's name, and the first sentence that describes it. */
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { snakeCase } from '../src/passes/manager.ts';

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

function rowsOf(file: string, only?: string[]): string[] {
  const source = readFileSync(file, 'utf8');
  const declared = [...source.matchAll(/^export (?:function|const) (\w+)/gm)].map((match) => match[1]);
  const rows = (only ?? declared).map(
    (name) => `| [\`${snakeCase(name)}\`](../${relative(ROOT, file)}) | ${describe(source, name)} |`,
  );
  for (const [, names, from] of only ? [] : source.matchAll(/^export (?:\{([^}]*)\}|\*) from '(.*)'/gm)) {
    rows.push(...rowsOf(resolve(dirname(file), from), names?.match(/\w+/g) ?? undefined));
  }
  return rows;
}

export function listPasses(): string {
  return `# Passes

\`--passes\` takes these names, each with its options as JSON: \`lower_tex{"rect":true}\`. \`nir-ts/passes\` exports them in
camel case. Each name links to its file, which shows the IR before and after, and its options. \`npm run docs\` writes this page.

| Pass | Does |
|---|---|
${rowsOf(`${ROOT}/src/passes/all.ts`).sort().join('\n')}
`;
}

if (process.argv[1] === import.meta.filename) writeFileSync(`${ROOT}/docs/passes.md`, listPasses());

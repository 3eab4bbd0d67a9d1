/** The JSON of `nir stats`, and its two tables. */
import { errorAt } from '../ir/diagnostics.ts';
import { METRICS, STATS_VERSION, type Stats } from '../reflect/stats.ts';
import { readInput } from './files.ts';

export interface StatsReport {
  version: number;
  target: string | null;
  /** By file, and by entry point after a `#` if the file has several. */
  shaders: Record<string, Stats>;
}

export function readReport(file: string): StatsReport {
  const text = new TextDecoder().decode(readInput(file));
  try {
    const report: StatsReport = JSON.parse(text);
    if (report.version !== STATS_VERSION) throw new Error(`its version is not ${STATS_VERSION}`);
    if (Object.values(report.shaders).every((stats) => METRICS.every((metric) => metric in stats))) return report;
    throw new Error('some figures are missing');
  } catch (error) {
    throw errorAt(
      { file, line: 0, column: 0 },
      `this is not what nir stats --json writes: ${(error as Error).message}`,
    );
  }
}

/** Names go to the left, and figures to the right. */
function table(rows: (string | number)[][]): string {
  const widths = rows[0].map((_, i) => rows.reduce((widest, row) => Math.max(widest, String(row[i]).length), 0));
  const cell = (text: string, i: number): string => (i === 0 ? text.padEnd(widths[i]) : text.padStart(widths[i]));
  return rows.map((row) => `${row.map(String).map(cell).join('  ')}\n`).join('');
}

const totalOf = (all: Stats[], metric: keyof Stats): number => all.reduce((total, stats) => total + stats[metric], 0);

export function formatStats({ shaders }: StatsReport): string {
  const all = Object.values(shaders);
  const rows = Object.entries(shaders).map(([name, stats]) => [name, ...METRICS.map((metric) => stats[metric])]);
  if (all.length > 1) rows.push(['total', ...METRICS.map((metric) => totalOf(all, metric))]);
  return table([['shader', ...METRICS], ...rows]);
}

function percent(before: number, after: number): string {
  return before === after
    ? '0%'
    : before === 0
      ? 'new'
      : `${after > before ? '+' : ''}${((100 * (after - before)) / before).toFixed(1)}%`;
}

export function formatComparison({ shaders: old }: StatsReport, { shaders }: StatsReport): string {
  const names = Object.keys(shaders).filter((name) => Object.hasOwn(old, name));
  const lines: string[] = [];
  const totals = METRICS.map((metric) => {
    const [helped, hurt] = [-1, 1].map((sign) =>
      names.filter((name) => Math.sign(shaders[name][metric] - old[name][metric]) === sign),
    );
    for (const name of ['instructions', 'loops', 'registers'].includes(metric) ? [...helped, ...hurt] : []) {
      const [before, after] = [old[name][metric], shaders[name][metric]];
      lines.push(
        `${after < before ? 'helped' : 'hurt'} ${name}: ${metric} ${before} -> ${after} (${percent(before, after)})\n`,
      );
    }
    const [before, after] = [old, shaders].map((side) =>
      totalOf(
        names.map((name) => side[name]),
        metric,
      ),
    );
    return [metric, before, after, percent(before, after), helped.length, hurt.length];
  });
  for (const name of Object.keys(old)) if (!Object.hasOwn(shaders, name)) lines.push(`lost ${name}\n`);
  for (const name of Object.keys(shaders)) if (!Object.hasOwn(old, name)) lines.push(`gained ${name}\n`);
  return (
    lines.join('') + table([[`${names.length} in both`, 'before', 'after', 'change', 'helped', 'hurt'], ...totals])
  );
}

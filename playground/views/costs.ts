/** What the shader costs on each target, as `nir stats` counts. Rows fill in as their compiles end. */
import type { Stats } from '../../src/reflect/stats.ts';
import { PROFILES } from '../../src/targets/named.ts';
import type { Compiler } from '../compiler.ts';
import { byId, element, messageOf } from '../dom.ts';
import type { Settings } from '../settings.ts';
import type { View } from './view.ts';

const CLASSES = [
  ['alu', 'ALU', 'var(--accent)'],
  ['transcendental', 'Transc.', 'var(--pink)'],
  ['moves', 'Moves', 'var(--blue)'],
  ['textures', 'Tex.', 'var(--amber)'],
  ['memory', 'Mem.', 'var(--green)'],
  ['control', 'Control', 'var(--teal)'],
  ['other', 'Other', 'var(--faint)'],
] as const;

const COLUMNS = [['instructions', 'Total'], ...CLASSES, ['loops', 'Loops'], ['registers', 'Regs']] as const;

const ROWS: [name: string, note: string, changes: Partial<Settings>][] = [
  ['as read', 'Not optimised', { target: '', optimize: false }],
  ['optimised', 'For no target', { target: '', optimize: true }],
  ...Array.from(PROFILES.values(), ({ name, hardware }): [string, string, Partial<Settings>] => [
    name,
    hardware,
    { target: name },
  ]),
];

function cellsFor(stats: Stats): HTMLElement[] {
  const parts = CLASSES.map(([metric, , color]) => {
    const part = element('span');
    part.style.color = color;
    part.style.width = `calc(${100 * stats[metric]}% / var(--most))`;
    return part;
  });
  const figures = COLUMNS.map(([metric]) =>
    element('td', stats[metric] === 0 ? 'zero' : metric, String(stats[metric])),
  );
  return [element('td', 'bar', element('div', '', ...parts)), ...figures];
}

export function costsView(compiler: Compiler): View {
  const titles = COLUMNS.map(([metric, label, color = '']) => {
    const title = Object.assign(element('th', '', label), { title: metric });
    title.style.color = color;
    return title;
  });
  const rows = ROWS.map(([name, note]) => {
    const small = Object.assign(element('small', '', note), { title: note });
    return element('tr', '', element('th', '', name, small));
  });
  const head = element('thead', '', element('tr', '', element('th', '', 'Target'), element('th'), ...titles));
  const table = byId('costs-panel').appendChild(element('table', '', head, element('tbody', '', ...rows)));
  return {
    async show(settings, _, isStale) {
      let most = 1;
      for (const row of rows) row.className = 'stale';
      for (const [i, [, , changes]] of ROWS.entries()) {
        if (isStale()) return;
        let cells: HTMLElement[];
        try {
          const stats = await compiler.run('costOf', { ...settings, ...changes });
          most = Math.max(most, stats.instructions);
          cells = cellsFor(stats);
        } catch (error) {
          cells = [Object.assign(element('td', 'refusal', messageOf(error)), { colSpan: COLUMNS.length + 1 })];
        }
        rows[i].replaceChildren(rows[i].cells[0], ...cells);
        rows[i].className = '';
        table.style.setProperty('--most', String(most));
      }
    },
  };
}

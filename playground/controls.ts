/** The fields of the page. Each has the id of the setting that it shows. */
import { PROFILES } from '../src/targets/named.ts';
import { byId, fillSelect } from './dom.ts';
import { ENGINES, EXTENSIONS, OUTPUTS, type Settings, TABS } from './settings.ts';

const TEXTS = ['name', 'extension', 'output', 'target', 'entry'] as const;
const SWITCHES = ['optimize', 'fastMath', 'minify'] as const;

export function connectControls(change: (changes: Partial<Settings>) => void): void {
  fillSelect(
    'extension',
    EXTENSIONS.map((extension) => [extension, `.${extension}`]),
  );
  fillSelect(
    'output',
    Array.from(OUTPUTS, ([value, { label }]) => [value, label]),
  );
  const targets = Array.from(PROFILES.values(), ({ name, hardware }) => [name, `${name} (${hardware})`] as const);
  fillSelect('target', [['', 'None'], ...targets]);
  for (const key of [...TEXTS, ...SWITCHES]) {
    const field = byId<HTMLInputElement>(key);
    field.oninput = () => change({ [key]: field.type === 'checkbox' ? field.checked : field.value });
  }
  for (const tab of TABS) byId(`${tab}-tab`).onclick = () => change({ tab });
  for (const engine of ENGINES) byId(`${engine}-engine`).onclick = () => change({ engine });

  const { style } = document.documentElement;
  byId('theme').onclick = () => {
    const isDark = style.colorScheme
      ? style.colorScheme === 'dark'
      : matchMedia('(prefers-color-scheme: dark)').matches;
    style.colorScheme = isDark ? 'light' : 'dark';
  };
}

export function showControls(settings: Settings): void {
  for (const key of TEXTS) byId<HTMLInputElement>(key).value = settings[key];
  for (const key of SWITCHES) byId<HTMLInputElement>(key).checked = settings[key];
  for (const engine of ENGINES) byId(`${engine}-engine`).ariaPressed = String(engine === settings.engine);
  for (const tab of TABS) {
    byId(`${tab}-tab`).ariaSelected = String(tab === settings.tab);
    byId(`${tab}-panel`).hidden = tab !== settings.tab;
  }
}

export function showEntries(entries: string[], chosen: string): void {
  fillSelect('entry', [
    ['', entries.length > 1 ? 'Automatic' : (entries[0] ?? '')],
    ...entries.map((name) => [name, name] as const),
  ]);
  const select = byId<HTMLSelectElement>('entry');
  select.value = entries.includes(chosen) ? chosen : '';
  select.disabled = entries.length < 2;
}

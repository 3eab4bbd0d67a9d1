import type { Compiler } from '../compiler.ts';
import { byId, element } from '../dom.ts';
import type { Point } from '../editor/code-view.ts';
import { ListingView } from '../editor/listing-view.ts';
import type { View } from './view.ts';

export function passesView(compiler: Compiler, point: Point, refresh: () => void): View {
  const list = byId('pass-list');
  const whole = byId<HTMLInputElement>('whole');
  const listing = new ListingView(byId('pass-listing'), 'The IR after the pass', point, { isDiff: true });
  let wanted = 1;
  let shown = -1;
  const choose = (step: number): void => {
    wanted = Math.max(step, 0);
    refresh();
  };
  whole.onchange = refresh;
  list.onkeydown = (event) => {
    if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
    event.preventDefault();
    choose(Math.min(wanted + (event.key === 'ArrowDown' ? 1 : -1), list.childElementCount - 1));
  };
  return {
    async show(settings, _, isStale) {
      const { steps, chosen, lines } = await compiler.run('passesOf', settings, wanted, whole.checked);
      if (isStale()) return;
      const rows = steps.map(({ name, instructions }, step) => {
        const change = instructions - (steps[step - 1]?.instructions ?? 0);
        const trend = step === 0 || change === 0 ? '' : change < 0 ? 'fewer' : 'more';
        const figure = step === 0 ? String(change) : change.toLocaleString('en', { signDisplay: 'exceptZero' });
        const row = element('div', '', element('span', 'name', name), element('span', `change ${trend}`, figure));
        return Object.assign(row, {
          role: 'option',
          ariaSelected: String(step === chosen),
          onclick: () => choose(step),
        });
      });
      list.replaceChildren(...rows);
      rows[chosen].scrollIntoView({ block: 'nearest' });
      const { name, instructions } = steps[chosen];
      byId('pass-summary').textContent =
        `Step ${chosen + 1} of ${steps.length}: ${name} leaves ${instructions} instructions`;
      listing.show(lines, { rewinds: chosen !== shown });
      wanted = shown = chosen;
    },
    mark: (lines, reveals) => listing.mark(lines, reveals),
  };
}

/** GLSL to WGSL through each interface, cold and warm, on real shaders of four sizes. */
import { execFileSync } from 'node:child_process';
import { save, scratchFolder } from '../../conformance/suite.ts';
import { SIZES } from '../inputs.ts';
import { nirTranslator, type PageTiming, withBrowser } from '../page.ts';
import { isChosen, ms, Table } from '../table.ts';

/** By size: how often a job is repeated for the warm figure. */
const REPEATS = [300, 200, 40, 8];
const COLD_ROUNDS = 3;

type Timing = Pick<PageTiming, 'cold' | 'warm'>;
type Interface = (source: string, repeats: number) => Promise<Timing> | Timing;

function inNode(name: string): Interface {
  const file = `${scratchFolder()}/shader.frag`;
  return (source, repeats) => {
    const args = [`${import.meta.dirname}/../interface.mjs`, name, save(file, source), `${repeats}`];
    const [cold, warm] = execFileSync(process.execPath, args, { env: {}, encoding: 'utf8' }).split(' ').map(Number);
    return { cold, warm };
  };
}

export default async function interfaces(): Promise<void> {
  const sources = Object.values(SIZES).map((sample) => sample.in('glsl') as string);
  const table = new Table({ Interface: 32 }, Object.keys(SIZES));
  const measure = async (label: string, run: Interface): Promise<void> => {
    if (!isChosen(label)) return;
    const best = sources.map(() => ({ cold: Infinity, warm: Infinity }));
    for (let round = 0; round < COLD_ROUNDS; round++) {
      for (const [i, source] of sources.entries()) {
        const { cold, warm } = await run(source, round === 0 ? REPEATS[i] : 1);
        best[i] = { cold: Math.min(best[i].cold, cold), warm: Math.min(best[i].warm, warm) };
      }
    }
    for (const state of ['cold', 'warm'] as const) {
      table.row(`${label}, ${state}`, ...best.map((timing) => ms(timing[state])));
    }
  };
  await measure('Library', inNode('library'));
  await measure('Command line (nir worker)', inNode('worker'));
  await measure('Plugin, with Rollup', inNode('plugin'));
  const translator = nirTranslator();
  await withBrowser((timePage) => measure('Browser', (source, repeats) => timePage(translator, source, repeats)));
}

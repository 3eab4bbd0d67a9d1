/** Each step of a compile, warm, on real shaders of four sizes. */
import { SIZES } from '../inputs.ts';
import { STEPS, timeStep } from '../steps.ts';
import { isChosen, ms, Table, times } from '../table.ts';

const ROUNDS = 6;

export default function grid(): void {
  const table = new Table({ Step: 32 }, [...Object.keys(SIZES), 'Growth']);
  for (const [label, step] of STEPS.filter(([label]) => isChosen(label))) {
    const cells = timeStep(step, Object.values(SIZES), [100, 40, 10, 1], ROUNDS);
    table.row(label, ...cells.map(ms), times(cells[3] / cells[2]));
  }
}

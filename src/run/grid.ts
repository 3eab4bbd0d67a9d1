/** Runs a loaded compute shader over a grid of workgroups. */
import { UsageError } from '../ir/diagnostics.ts';
import { type LoadedShader, type Resources, setResources } from './device.ts';

/** One, two or three counts. */
export type Workgroups = number | readonly number[];

const MAX_WORKGROUPS = 2 ** 31 - 1;

export function dispatchLoaded(loaded: LoadedShader, resources: Resources, workgroups: Workgroups): void {
  const [x = 1, y = 1, z = 1] = [workgroups].flat();
  if (![x, y, z].every((count) => Number.isInteger(count) && count >= 0) || x * y * z > MAX_WORKGROUPS) {
    throw new UsageError(`the counts of workgroups are whole numbers, whose product is at most ${MAX_WORKGROUPS}`);
  }
  setResources([loaded.resources], resources);
  loaded.run({ grid: [x, y, z] });
  loaded.resources.download();
}

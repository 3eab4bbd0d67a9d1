/** Runs compute shaders. */
import { UsageError } from '../ir/diagnostics.ts';
import { Device, type DeviceOptions, type LoadedShader, type Resources, setResources } from './device.ts';
import { readShader, type ShaderSource, type SourceOptions } from './load.ts';
import { chooseEntry, loadEntry, type PrepareOptions } from './prepare.ts';

export type RunOptions = SourceOptions & PrepareOptions & DeviceOptions;

/** One, two or three counts. */
export type Workgroups = number | readonly number[];

const MAX_WORKGROUPS = 2 ** 31 - 1;

/** A compute shader that is compiled once and run many times. */
export class Kernel {
  private readonly loaded: LoadedShader;

  constructor(source: ShaderSource, options: RunOptions = {}) {
    const entry = chooseEntry(readShader(source, 'compute', options), 'compute', options.entry, options);
    this.loaded = loadEntry(new Device(options), entry, options);
  }

  /** What the shader writes lands in the typed arrays of `resources`. What is not given stays as it was. */
  dispatch(resources: Resources = {}, workgroups: Workgroups = 1): void {
    const [x = 1, y = 1, z = 1] = [workgroups].flat();
    if (![x, y, z].every((count) => Number.isInteger(count) && count >= 0) || x * y * z > MAX_WORKGROUPS) {
      throw new UsageError(`the counts of workgroups are whole numbers, whose product is at most ${MAX_WORKGROUPS}`);
    }
    setResources([this.loaded.resources], resources);
    this.loaded.run({ grid: [x, y, z] });
    this.loaded.resources.download();
  }
}

export interface DispatchOptions extends RunOptions {
  resources?: Resources;
  /** 1 by default. */
  workgroups?: Workgroups;
}

/** Runs a compute shader once. What it writes lands in the typed arrays of `resources`. */
export function dispatch(source: ShaderSource, options: DispatchOptions = {}): void {
  new Kernel(source, options).dispatch(options.resources, options.workgroups);
}

/** Runs compute shaders. */
import { Device, type DeviceOptions, type LoadedShader, type Resources } from './device.ts';
import { dispatchLoaded, type Workgroups } from './grid.ts';
import { readShader, type ShaderSource, type SourceOptions } from './load.ts';
import { chooseEntry, loadEntry, type PrepareOptions } from './prepare.ts';

export type RunOptions = SourceOptions & PrepareOptions & DeviceOptions;

/** A compute shader that is compiled once and run many times. */
export class Kernel {
  private readonly loaded: LoadedShader;

  constructor(source: ShaderSource, options: RunOptions = {}) {
    const entry = chooseEntry(readShader(source, 'compute', options), 'compute', options.entry, options);
    this.loaded = loadEntry(new Device(options), entry, options);
  }

  /** What the shader writes lands in the typed arrays of `resources`. What is not given stays as it was. */
  dispatch(resources: Resources = {}, workgroups: Workgroups = 1): void {
    dispatchLoaded(this.loaded, resources, workgroups);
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

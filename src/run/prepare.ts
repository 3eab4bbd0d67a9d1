/** Brings a module into the state that engines take. */
import type { Stage } from '../ir/attributes.ts';
import type { EntryPoint, Module } from '../ir/module.ts';
import { lowerDefinedBehaviour } from '../passes/lower/defined-behaviour.ts';
import { splitIoBlocks } from '../passes/lower/split-io-blocks.ts';
import { type Device, LoadedShader } from './device.ts';
import { ResourceTable } from './resource-table.ts';

export interface PrepareOptions {
  /** True by default. */
  optimize?: boolean;
  fastMath?: boolean;
  /** Fixes specialisation constants and overrides, by id or name. */
  constants?: Record<string, number | bigint | boolean>;
}

/** Fixes all that the source leaves to whoever runs it. */
export function settle(module: Module, _options: PrepareOptions): void {
  lowerDefinedBehaviour(module);
}

/** Leaves only the entry point of a stage, with an interface that the pipeline can take apart. */
export function chooseEntry(
  module: Module,
  stage: Stage,
  name: string | undefined,
  options: PrepareOptions,
): EntryPoint {
  const candidates = module.entryPoints.filter((entry) => entry.stage === stage && (name ?? entry.name) === entry.name);
  if (candidates.length === 0)
    throw module.error(`there is no ${stage} entry point${name === undefined ? '' : ` '${name}'`}`);
  module.entryPoints = candidates;
  const { entry } = module;
  settle(module, options);
  splitIoBlocks(module);
  return entry;
}

/** Uses the module up. */
export function loadEntry(device: Device, entry: EntryPoint, _options: PrepareOptions): LoadedShader {
  const { module } = entry.fn;
  const resources = new ResourceTable(device.heap, entry);
  return new LoadedShader(device, module, resources);
}

export type { Blend } from '../passes/lower/blend/state.ts';
export { type CallOptions, functionOf, type ShaderFunction } from './call.ts';
export type { DeviceOptions, Resources } from './device.ts';
export { type DispatchOptions, dispatch, Kernel, type RunOptions } from './dispatch.ts';
export { type DrawCall, type DrawOptions, draw, Renderer, type RendererOptions, type Stages } from './draw.ts';
export { type EngineName, StepBudgetError } from './engine.ts';
export type { Workgroups } from './grid.ts';
export type { SamplerOptions, TextureData } from './host-textures.ts';
export type { HostValue } from './host-values.ts';
export type { Trace, TraceStep } from './interpreter/trace.ts';
export type { ShaderSource } from './load.ts';
export type { Pixels } from './pipeline/framebuffer.ts';
export type { Coordinates, Topology } from './pipeline/state.ts';
export type { Attribute } from './pipeline/vertices.ts';
export {
  type CompareOptions,
  compareOutcomes,
  type DifferenceOptions,
  differenceBetween,
  unexplainedDifference,
} from './seeded/compare.ts';
export { differenceBetweenEngines } from './seeded/engines.ts';
export { type Outcome, runSeeded, type SeededOptions } from './seeded/run.ts';
export { runShaderTest, type TestResult } from './shader-test/run.ts';
export type { JobWorker } from './threads.ts';
export { createJobHandler } from './worker.ts';

/** The engine that compiles a shader to WebAssembly SIMD. docs/simd-engine.md says how it works. */
import type { Loop } from '../../ir/control-flow.ts';
import type { Module } from '../../ir/module.ts';
import {
  type Context,
  type Engine,
  type QuadBatch,
  type Shader,
  stepBudgetError,
  type VertexBatch,
} from '../engine.ts';
import { coordinatesIn, type Triple } from '../interpreter/invocations.ts';
import type { BufferRange, Texture } from '../resources.ts';
import { FragmentStage, runQuads } from './fragment-stage.ts';
import { Machine } from './machine.ts';
import { prepare } from './prepare.ts';
import { CAPACITY, ComputeStage, Parameter, type Stage, VertexStage, type Workgroups } from './stages.ts';
import { translate } from './translate.ts';
import { Translator } from './translator.ts';
import { Vectors } from './vectors.ts';
import { ID_BYTES, layOutWorkgroups } from './workgroups.ts';

const LARGEST_BUDGET = 2 ** 32 - 1;

export const simd: Engine = {
  compile(module: Module) {
    const { stage } = module.entry;
    if (stage !== 'vertex' && stage !== 'fragment' && stage !== 'compute') {
      throw module.error(`the pipeline has no ${stage} stage`);
    }
    prepare(module);
    return { bind: (context) => new CompiledShader(module, context) };
  },
};

class CompiledShader implements Shader {
  private readonly machine: Machine;
  private readonly loops: readonly Loop[];
  private readonly cleared: readonly BufferRange[];
  private readonly groups: Workgroups | null;
  private readonly budget: number;

  constructor(
    private readonly module: Module,
    private readonly context: Context,
  ) {
    const v = new Vectors();
    const kind = module.entry.stage;
    this.groups = kind === 'compute' ? layOutWorkgroups(module, context.heap) : null;
    let stage: Stage;
    if (this.groups !== null) stage = new ComputeStage(v, this.groups);
    else stage = kind === 'vertex' ? new VertexStage(v, CAPACITY) : new FragmentStage(v, context.paints);
    const translator = new Translator(module, context, v, stage);
    this.loops = translate(translator);
    this.budget = Math.min(context.maxSteps, LARGEST_BUDGET);
    this.cleared = translator.cleared;
    this.machine = new Machine(context.heap, v, stage.capacity);
  }

  dispatch(grid: Triple, first: number, count: number): void {
    const { machine } = this;
    const { together, vectors, ids } = this.groups!;
    const words = machine.begin();
    for (const [axis, size] of grid.entries()) machine.set(Parameter.GridX + axis, size);
    machine.setUp();
    for (let done = 0; done < count; done += together) {
      const groups = Math.min(together, count - done);
      for (let i = 0; i < groups; i++) {
        const id = coordinatesIn(grid, first + done + i);
        for (let axis = 0; axis < 3; axis++) words[((ids + ID_BYTES * i) >> 2) + axis] = id[axis];
      }
      for (const { address, size } of this.cleared) words.fill(0, address / 4, (address + size) / 4);
      this.check(machine.run(groups * vectors, this.budget));
    }
  }

  shadeVertices({ count, inputs, outputs }: VertexBatch): void {
    const { machine } = this;
    machine.begin();
    machine.set(Parameter.Inputs, inputs);
    machine.set(Parameter.Outputs, outputs);
    machine.set(Parameter.Count, count);
    machine.setUp();
    this.check(machine.run(Math.ceil(count / 4), this.budget));
  }

  shadeQuads(batch: QuadBatch): void {
    this.machine.begin();
    this.check(runQuads(this.machine, batch, this.budget));
  }

  paintQuads(batch: QuadBatch, { levels }: Texture): void {
    const { machine } = this;
    machine.begin();
    machine.set(Parameter.Target, levels[0].address);
    machine.set(Parameter.TargetRowBytes, 4 * levels[0].width);
    this.check(runQuads(machine, batch, this.budget));
  }

  private check(endlessLoop: number): void {
    if (endlessLoop >= 0) throw stepBudgetError(this.module, this.context.maxSteps, this.loops[endlessLoop]);
  }
}

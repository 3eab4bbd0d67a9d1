/** Takes one texture instruction through the steps that it needs. A caller lists its steps, and bundles no others. */
import type { Attributes } from '../../../ir/attributes.ts';
import type { Builder } from '../../../ir/builder.ts';
import { after } from '../../../ir/cursor.ts';
import type { Instr, Use, Value } from '../../../ir/instr.ts';
import type { EntryPoint } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { I32, vectorOf } from '../../../ir/types.ts';
import type { TextureOptions } from './options.ts';
import { extentCount, imageOf, leading, sizedLike, takeSource } from './queries.ts';

export interface Step {
  isNeeded(instr: Instr, options: TextureOptions, entry: EntryPoint): boolean | undefined;
  /** After this the need is met. */
  apply(lowering: Lowering): void;
}

export interface Plan {
  /** By name, in the order in which they are taken. */
  readonly steps: Readonly<Record<string, Step>>;
  readonly options: TextureOptions;
  readonly entry: EntryPoint;
}

/** The name of the first step that an instruction still needs. Storage images need none. */
export function pendingStep(instr: Instr, { steps, options, entry }: Plan): string | undefined {
  if (instr.op.kind !== 'texture' || imageOf(instr).usage === 'storage') return undefined;
  for (const name in steps) if (steps[name].isNeeded(instr, options, entry)) return name;
  return undefined;
}

export function lowerByPlan(b: Builder, instr: Instr, plan: Plan): boolean {
  if (pendingStep(instr, plan) === undefined) return false;
  new Lowering(b, instr, plan).run();
  return true;
}

export class Lowering {
  private readonly users: Use[];
  /** What to make of the result, in order, once the instruction itself is settled. */
  readonly fixes: ((result: Value) => Value)[] = [];
  /** Stands for the instruction, which then goes. */
  replacement: Value | null = null;

  constructor(
    readonly b: Builder,
    readonly instr: Instr,
    readonly plan: Plan,
  ) {
    this.users = instr.uses();
  }

  /** Returns the lowered result, and leaves the builder after it. */
  run(): Value {
    const { b, instr } = this;
    b.replacing(instr);
    while (this.replacement === null) {
      const step = pendingStep(instr, this.plan);
      if (step === undefined) break;
      this.plan.steps[step].apply(this);
    }
    b.at(after(instr));
    const result = this.fixes.reduce((value, fix) => fix(value), this.replacement ?? instr);
    for (const use of this.users) use.set(result);
    if (this.replacement !== null) instr.remove();
    return result;
  }

  set(attrs: Attributes): void {
    this.instr.attrs = { ...this.instr.attrs, ...attrs };
  }

  becomeTxl(level: Value): void {
    const { b, instr } = this;
    const least = takeSource(instr, 'min_lod');
    instr.op = Op.txl;
    instr.setLabelled('lod', least === null ? level : b.fmax(level, sizedLike(b, level, least)));
  }

  /** The size of the first level without its layers, as floats. */
  size(): Value {
    const { b, instr } = this;
    const { dim, arrayed } = instr.attrs;
    const type = vectorOf(I32, extentCount(instr) + (arrayed ? 1 : 0));
    const size = this.lowered(b.texture(Op.txs, type, { texture: instr.src(0) }, { dim }));
    return b.convert(Op.i2f, leading(b, size, extentCount(instr)));
  }

  /** The result of an instruction that was just built, and may need lowering itself. */
  lowered(built: Instr): Value {
    return new Lowering(this.b, built, this.plan).run();
  }
}

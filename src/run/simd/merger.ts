/** The depth test, blending and the writing of attachments, as generated code. It serves both engines. */
import { isIntegerFormat } from '../../ir/texel-format.ts';
import { type BlendArithmetic, type Colors, Equation } from '../../passes/lower/blend/equation.ts';
import { type QuadBatch, ROW_BYTES } from '../engine.ts';
import type { Address, Heap } from '../heap.ts';
import { ALL_CHANNELS, type Attachment, type Color, type DepthTest, type FragmentOutputs } from '../pipeline/state.ts';
import type { Texture } from '../resources.ts';
import { COMPARISONS } from '../sampling/algebra.ts';
import { Slot } from '../slots.ts';
import { signExtend, toFloat } from './conversions.ts';
import { FragmentStage, runQuads } from './fragment-stage.ts';
import type { Node } from './graph.ts';
import { Machine } from './machine.ts';
import { CAPACITY, Parameter } from './stages.ts';
import { loadTexel, storeTexel } from './textures/texels.ts';
import type { Words } from './translator.ts';
import { LANES, Vectors } from './vectors.ts';

type BatchStep = (batch: QuadBatch) => void;

interface Compiled {
  readonly step: BatchStep;
  /** Four floats for each attachment. */
  readonly blendConstants: Address;
}

function arithmeticOf(v: Vectors): BlendArithmetic<Node> {
  return {
    float: (value) => v.float(value),
    fadd: (a, b) => v.add(a, b),
    fsub: (a, b) => v.sub(a, b),
    fmul: (a, b) => v.mul(a, b),
    fmin: (a, b) => v.min(a, b),
    fmax: (a, b) => v.max(a, b),
    fsat: (x) => v.clamp(x, 0, 1),
    fclamp: (x, low, high) => v.clamp(x, low, high),
  };
}

/** Builds the code for one state. */
class MergeBuilder {
  readonly v = new Vectors();
  readonly stage = new FragmentStage(this.v);
  /** The pixels that have passed the tests so far. */
  alive = this.stage.coverage;
  /** Where the other pixels are read and written, since they may lie outside the picture. */
  private readonly sink: Node;

  constructor(
    heap: Heap,
    private readonly blendConstants: Address,
  ) {
    this.sink = this.v.int(heap.allocate(16));
    // Quads of different primitives may lie on each other.
    this.v.isSerial = true;
  }

  testSampleMask(): void {
    const { v } = this;
    this.alive = v.and(this.alive, v.ieq(v.and(this.output(4 * Slot.SampleMask), 1), 1));
  }

  testDepth({ texture, compare, write }: DepthTest, isFromShader: boolean): void {
    const { v } = this;
    const given = isFromShader ? this.output(4 * Slot.FragDepth) : this.stage.input(4 * Slot.FragCoord + 2, 'linear');
    const depth = v.clamp(given, 0, 1);
    const addresses = this.addressesIn(texture);
    const stored = v.gather(addresses, 'mutable');
    this.alive = v.and(this.alive, COMPARISONS[compare](v, depth, stored));
    if (write) v.scatter(addresses, v.select(this.alive, depth, stored));
  }

  write({ texture, blend, writeMask = ALL_CHANNELS }: Attachment, color: Color, location: number): void {
    const { v } = this;
    const addresses = this.addressesIn(texture);
    const stored = loadTexel(v, texture, addresses, 'mutable');
    const [own, second] = [color.slot, Slot.SecondColor].map((slot) => this.channelsOf(color, slot, texture));
    const constant = LANES.map((i) => v.loadSplat(v.int(this.blendConstants), 'fixed', 16 * location + 4 * i));
    const colors: Colors<Node> = (name, channel) => ({ src: own, src1: second, dst: stored, constant })[name][channel];
    const isBlended = blend !== undefined && !isIntegerFormat(texture.format);
    const texel = LANES.map((channel) => {
      if (((writeMask >> channel) & 1) === 0) return stored[channel];
      return isBlended
        ? new Equation(arithmeticOf(v), blend, texture.format.kind, colors).channel(channel)
        : own[channel];
    });
    storeTexel(v, texture, addresses, texel);
  }

  private addressesIn({ levels: [{ address, width }], texelBytes }: Texture): Node {
    const { v } = this;
    return v.select(this.alive, this.stage.pixelAddresses(v.int(address), v.int(width), texelBytes), this.sink);
  }

  private output(row: number): Node {
    return this.v.loadVector(this.stage.inRows(Parameter.Outputs), 'fixed', row * ROW_BYTES);
  }

  /** As numbers of the texture's kind. The channels that the shader lacks are 0, 0, 0, 1. */
  private channelsOf({ base, bits, components }: Color, slot: number, { format }: Texture): Words {
    const { v } = this;
    const wantsFloats = !isIntegerFormat(format);
    return LANES.map((channel) => {
      if (channel >= components) return wantsFloats ? v.float(Number(channel === 3)) : v.int(Number(channel === 3));
      const word = this.output(4 * slot + channel);
      if (base === 'float') return wantsFloats ? toFloat(v, word, bits) : v.toInt(toFloat(v, word, bits));
      const whole = base === 'int' ? signExtend(v, word, bits) : word;
      return wantsFloats ? v[base === 'int' ? 'fromInt' : 'fromUint'](whole) : whole;
    });
  }
}

export class Merger {
  /** By the state that they were made for, as JSON. */
  private readonly compiled = new Map<string, Compiled>();

  constructor(private readonly heap: Heap) {}

  /** The step that uncovers the pixels which fail a depth test before they are shaded. */
  testing(depth: DepthTest): BatchStep {
    return this.compile([depth], 0, (builder) => {
      builder.testDepth(depth, false);
      builder.stage.writeCoverage(builder.alive);
    }).step;
  }

  /** The step that takes the outputs of shaded quads to the attachments. It holds until the next is asked for. */
  writing(attachments: readonly Attachment[], outputs: FragmentOutputs, depth: DepthTest | undefined): BatchStep {
    // A blend constant may change with each draw, so the code loads it.
    const fixed = attachments.map(({ blend, ...rest }) => [rest, blend && { ...blend, constant: undefined }]);
    const { step, blendConstants } = this.compile([fixed, outputs, depth], attachments.length, (builder) => {
      if (outputs.writesSampleMask) builder.testSampleMask();
      if (depth !== undefined) builder.testDepth(depth, outputs.writesDepth);
      for (const [location, attachment] of attachments.entries()) {
        const color = outputs.colors[location];
        if (color !== undefined) builder.write(attachment, color, location);
      }
    });
    const constants = attachments.flatMap(({ blend }) => LANES.map((channel) => blend?.constant?.[channel] ?? 0));
    this.heap.views.floats.set(constants, blendConstants / 4);
    return step;
  }

  private compile(state: unknown, attachmentCount: number, build: (builder: MergeBuilder) => void): Compiled {
    const key = JSON.stringify(state);
    if (!this.compiled.has(key)) {
      const blendConstants = this.heap.allocate(16 * attachmentCount);
      const builder = new MergeBuilder(this.heap, blendConstants);
      build(builder);
      const machine = new Machine(this.heap, builder.v, CAPACITY);
      const step = (batch: QuadBatch): void => {
        machine.begin();
        runQuads(machine, batch, 0);
      };
      this.compiled.set(key, { step, blendConstants });
    }
    return this.compiled.get(key)!;
  }
}

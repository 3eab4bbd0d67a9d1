/**
 * Carries out blending, colour masks and logic operations at the end of a fragment shader whose outputs are lowered.
 * The attachment is read, by a `load_output` that fetches from the framebuffer, only if the state needs it. Run once.
 *
 *     store_output %color [location=0]     →     %old = load_output [framebufferFetch location=0]
 *                                                %new = fadd %color, %old
 *                                                store_output %new [location=0]
 */
import type { Attributes } from '../../../ir/attributes.ts';
import { Builder } from '../../../ir/builder.ts';
import { startOf } from '../../../ir/cursor.ts';
import { UsageError } from '../../../ir/diagnostics.ts';
import type { Instr, Value } from '../../../ir/instr.ts';
import type { Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { fullMask, swizzleOfMask } from '../../../ir/swizzle.ts';
import { isIntegerFormat } from '../../../ir/texel-format.ts';
import { type BaseType, numericType, VOID } from '../../../ir/types.ts';
import { forEachInstr } from '../../../ir/walk.ts';
import { promoteLocals } from '../../opt/vars-to-ssa.ts';
import { recomputeIoBases } from '../io/bases.ts';
import { isOutputAccess, offsetOf } from '../io/intrinsics.ts';
import { exitsOf } from '../io/temporaries.ts';
import { type Colors, Equation } from './equation.ts';
import { logicChannel } from './logic.ts';
import { type BlendState, type BlendTarget, formatOf, logicOpOf } from './state.ts';

/** A colour output, whose stores go to a temporary until the shader ends. */
interface Output {
  readonly temporary: Variable;
  /** The size and the attributes that the shader stored it with. */
  readonly bits: number;
  readonly attrs: Attributes;
}

function baseOf(target: BlendTarget): BaseType {
  const { kind } = formatOf(target);
  return kind === 'uint' ? kind : kind === 'sint' ? 'int' : 'float';
}

function resized(b: Builder, value: Value, base: BaseType, bits: number): Value {
  return value.type.bits === bits
    ? value
    : b.convert(base === 'float' ? Op.f2f : base === 'int' ? Op.i2i : Op.u2u, value, bits);
}

class BlendLowering {
  private readonly b: Builder;
  /** By location; the second source of dual-source blending is at -1. */
  readonly outputs = new Map<number, Output>();

  constructor(
    private readonly module: Module,
    private readonly state: BlendState,
  ) {
    this.b = new Builder(module.entry.fn);
  }

  divert(access: Instr): void {
    const { b } = this;
    const { builtin, location: first = 0, dualSource, framebufferFetch, component = 0 } = access.attrs;
    if (builtin !== undefined || framebufferFetch) return;
    const offset = offsetOf(access).def;
    if (!offset.isConstant) {
      throw this.module.error('lower_blend cannot follow an output that is indexed at run time', access);
    }
    const location = first + offset.uintAt();
    const target = this.state.targets[location];
    if (!target) return;
    const isStore = access.op === Op.store_output;
    const { bits, components } = isStore ? access.src(0).type : access.type;
    const base = baseOf(target);
    const { temporary } = this.outputAt(dualSource ? -1 : location, base, bits, {
      mediump: access.attrs.mediump,
      location,
      slots: 1,
    });
    const place = swizzleOfMask(fullMask(components) << component);
    b.replacing(access);
    if (!isStore) access.replaceWith(resized(b, b.swizzle(b.load(temporary), place), base, bits));
    else {
      b.store(
        temporary,
        b.insert(b.undef(temporary.type), place, resized(b, access.src(0), base, 32)),
        access.imm << component,
      );
      access.remove();
    }
  }

  blend(): void {
    const { b, outputs } = this;
    for (const exit of exitsOf(this.module.entry)) {
      b.at(exit).flags = 0;
      for (const [location, output] of outputs) if (location >= 0) this.store(this.state.targets[location]!, output);
    }
    promoteLocals(
      b.fn,
      [...outputs.values()].map(({ temporary }) => temporary),
    );
  }

  private outputAt(key: number, base: BaseType, bits: number, attrs: Attributes): Output {
    if (!this.outputs.has(key)) {
      const { b } = this;
      const temporary = b.fn.addLocal('', numericType(base, 32, 4));
      // An output without alpha is opaque.
      b.at(startOf(b.fn.start)).store(temporary, b.literal(temporary.type, 0, 0, 0, 1));
      this.outputs.set(key, { temporary, bits, attrs });
    }
    return this.outputs.get(key)!;
  }

  private colorsOf({ temporary, attrs }: Output, target: BlendTarget): Colors<Value> {
    const { b } = this;
    const channels = formatOf(target).bits.length;
    const second = this.outputs.get(-1)?.temporary;
    const { base } = temporary.type;
    let fetched: Value | undefined;
    return (color, channel) => {
      if (color === 'constant') return b.float(target.blend?.constant?.[channel] ?? 0);
      if (color === 'src') return b.channel(b.load(temporary), channel);
      if (color === 'src1') return second === undefined ? b.float(0) : b.channel(b.load(second), channel);
      if (channel >= channels) return b.literal(numericType(base, 32), channel === 3 ? 1 : 0);
      fetched ??= b.intrinsic(Op.load_output, numericType(base, 32, channels), [b.int(0)], {
        ...attrs,
        framebufferFetch: true,
      });
      return b.channel(fetched, channel);
    };
  }

  private store(target: BlendTarget, output: Output): void {
    const { b } = this;
    const format = formatOf(target);
    const all = fullMask(format.bits.length);
    const mask = (target.writeMask ?? all) & all;
    if (mask === 0) return;
    const colors = this.colorsOf(output, target);
    const logicOp = logicOpOf(this.state);
    const channels = format.bits.map((width, i) => {
      if ((mask & (1 << i)) === 0) return colors('dst', i);
      if (logicOp !== undefined && format.kind !== 'float' && !format.isSrgb) {
        return logicChannel(
          b,
          logicOp,
          format.kind,
          width,
          () => colors('src', i),
          () => colors('dst', i),
        );
      }
      if (logicOp !== undefined || target.blend === undefined || isIntegerFormat(format)) return colors('src', i);
      return new Equation<Value>(b, target.blend, format.kind, colors).channel(i);
    });
    const color = resized(b, b.vec(channels), output.temporary.type.base, output.bits);
    b.intrinsic(Op.store_output, VOID, [color, b.int(0)], output.attrs).imm = all;
  }
}

export function lowerBlend(module: Module, state: BlendState): boolean {
  const { entry } = module;
  if (!Array.isArray(state.targets)) throw new UsageError("blend state needs a list of 'targets'");
  if (entry.stage !== 'fragment') return false;
  if (entry.interface.some(({ mode, deref }) => mode === 'shader_out' && deref.firstUse !== null)) {
    throw module.error('lower_blend needs the outputs lowered first');
  }
  const lowering = new BlendLowering(module, state);
  forEachInstr(entry.fn.body, (instr) => isOutputAccess(instr) && lowering.divert(instr));
  if (lowering.outputs.size === 0) return false;
  lowering.blend();
  if (lowering.outputs.has(-1)) {
    const isSecond = ({ mode, qualifiers }: Variable): boolean => mode === 'shader_out' && qualifiers.index === 1;
    entry.interface = entry.interface.filter((variable) => !isSecond(variable));
    module.variables = module.variables.filter((variable) => !isSecond(variable));
  }
  entry.fn.invalidate('controlFlow');
  recomputeIoBases(module);
  return true;
}

/**
 * Makes a shader that assumes OpenGL's coordinates draw the same under WebGPU's or Vulkan's. Depth goes from [-w, w]
 * to [0, w], and all that depends on the direction of y follows a new uniform buffer:
 *
 *     struct GlCoordinates { ySign: f32, height: f32 }
 *
 * With a `ySign` of 1 the picture stands upright, as on a canvas, and window coordinates count up from `height`.
 * With -1 its bottom row comes first, as in a texture that OpenGL drew. That mirrors each triangle, so the built-in
 * facing is inverted, and the pipeline must cull the other side.
 */
import { functionsOf, isUsedIn } from '../../analysis/resource-use.ts';
import { Builder } from '../../ir/builder.ts';
import { exitsOf } from '../../ir/cursor.ts';
import { Flag, type Instr, type Value } from '../../ir/instr.ts';
import type { EntryPoint, Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { broadcast } from '../../ir/swizzle.ts';
import { F32, member, withoutArrays } from '../../ir/types.ts';
import { splitIoBlocks } from '../lower/split-io-blocks.ts';
import { rewriteInstrs } from '../pass.ts';
import { AddedBinding, addUniformBuffer } from './bindings.ts';

export interface GlCoordinateOptions {
  /** In Vulkan, y points down in clip space. */
  clipYDown?: boolean;
  /** Where the uniform buffer goes, if not to binding 999 of group 0. */
  binding?: { set?: number; binding?: number };
}

class Coordinates {
  private buffer: Variable | null = null;

  constructor(private readonly options: GlCoordinateOptions) {}

  private load(b: Builder, index: number): Value {
    if (this.buffer === null) {
      const members = [member('ySign', F32), member('height', F32)];
      const names = { variable: 'glCoordinates', type: 'GlCoordinates' };
      this.buffer = addUniformBuffer(b.module, names, members, AddedBinding.Coordinates);
      Object.assign(this.buffer.qualifiers, { standsFor: 'coordinates', ...this.options.binding });
    }
    return b.load(b.member(this.buffer, index));
  }

  private ySign(b: Builder): Value {
    return this.load(b, 0);
  }

  /** How OpenGL's window y changes along the framebuffer's. */
  private windowSign(b: Builder, bits: number): Value {
    const sign = b.fneg(this.ySign(b));
    return bits === 32 ? sign : b.convert(Op.f2f, sign, bits);
  }

  private isUpright(b: Builder): Value {
    return b.flt(0, this.ySign(b));
  }

  adjustPosition(b: Builder, position: Variable): void {
    b.flags = position.qualifiers.invariant ? Flag.Exact : Flag.None;
    const [x, y, z, w] = b.channels(b.load(position));
    const sign = this.options.clipYDown ? b.fneg(this.ySign(b)) : this.ySign(b);
    b.store(position, b.vec([x, b.fmul(y, sign), b.fmul(b.fadd(z, w), 0.5), w]));
  }

  private readBuiltin(b: Builder, variable: Variable): Value | null {
    const { builtin } = variable.qualifiers;
    if (builtin === 'FrontFacing') return b.ieq(b.load(variable), this.isUpright(b));
    if (builtin !== 'FragCoord' && builtin !== 'SamplePosition' && builtin !== 'PointCoord') return null;
    const value = b.load(variable);
    const y = b.channel(value, 1);
    const mirrored = b.fsub(builtin === 'FragCoord' ? this.load(b, 1) : 1, y);
    // Only the point coordinate counts from the top in OpenGL.
    const [upright, inverted] = builtin === 'PointCoord' ? [y, mirrored] : [mirrored, y];
    return b.insert(value, broadcast(1), b.bcsel(this.isUpright(b), upright, inverted));
  }

  rewrite(b: Builder, instr: Instr): Value | boolean | null {
    const { op, type } = instr;
    if (op === Op.ddy || op === Op.ddy_fine || op === Op.ddy_coarse) {
      return b.fmul(b.intrinsic(op, type, [instr.src(0)]), this.windowSign(b, type.bits));
    }
    if (op === Op.interp_at_offset) {
      const [x, y] = b.channels(instr.src(1));
      instr.use(1).set(b.vec([x, b.fmul(y, this.windowSign(b, y.type.bits))]));
      return true;
    }
    if (op !== Op.load_deref) return null;
    const place = instr.src(0);
    const whole = place.variable === null ? null : this.readBuiltin(b, place.variable);
    return whole === null || place.op === Op.deref_var ? whole : b.vector_extract(whole, place.src(1));
  }
}

function positionOf(entry: EntryPoint): Variable | undefined {
  const position = entry.interface.find(({ qualifiers }) => qualifiers.builtin === 'Position');
  return position && isUsedIn(position, functionsOf(entry)) ? position : undefined;
}

export function lowerGlCoordinates(module: Module, options: GlCoordinateOptions = {}): boolean {
  const later = module.entryPoints.find(({ stage }) => stage === 'geometry' || stage.startsWith('tess'));
  if (later) {
    throw module.error(`OpenGL's coordinates can be kept in vertex and fragment shaders, not in ${later.stage}`);
  }
  const coordinates = new Coordinates(options);
  let progress = false;
  for (const entry of module.entryPoints.filter(({ stage }) => stage === 'vertex')) {
    if (entry.interface.some(({ type }) => withoutArrays(type).kind === 'struct')) progress = splitIoBlocks(module);
    const position = positionOf(entry);
    if (position === undefined) continue;
    for (const fn of functionsOf(entry)) {
      const exits = exitsOf(fn.body).filter(({ next }) => fn === entry.fn || next?.op === Op.jump_halt);
      for (const exit of exits) coordinates.adjustPosition(new Builder(fn).at(exit), position);
      fn.invalidate('controlFlow');
    }
    progress = true;
  }
  const hasFragments = module.entryPoints.some(({ stage }) => stage === 'fragment');
  return (hasFragments && rewriteInstrs(module, (b, instr) => coordinates.rewrite(b, instr))) || progress;
}

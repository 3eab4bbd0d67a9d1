/**
 * Splits vector ALU operations, phis and constants into scalar ones.
 *
 *     %s: f32x2 = fadd %a, %b.zw     →     %x: f32 = fadd %a.x, %b.z
 *                                          %y: f32 = fadd %a.y, %b.w
 *                                          %s: f32x2 = vec %x, %y
 *
 * The walk goes backwards, so the users of a value are split before it. Channels that nothing reads are then never
 * built, and a `vec` is made only for users that need the whole vector.
 */
import { Builder } from '../../ir/builder.ts';
import type { Block } from '../../ir/control-flow.ts';
import { Flag, type Instr, type Use, type Value } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import { type Opcode, TIED, Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { appendChannel, broadcast, componentOf, type Swizzle } from '../../ir/swizzle.ts';
import { scalarOf, vectorOf } from '../../ir/types.ts';
import { eachFunction, opcodesWhere, rewriteDeeply, rewriteKind } from '../pass.ts';
import { expandComposite } from './composites.ts';
import { splitPhi } from './split-phi.ts';

export interface ScalarOptions {
  /** Names of the operations to split; all by default. */
  only?: readonly string[];
  /** The most channels that an instruction may keep; 1 by default. */
  widthOf?: (instr: Instr) => number;
}

const DERIVATIVES = [Op.ddx, Op.ddy, Op.ddx_fine, Op.ddy_fine, Op.ddx_coarse, Op.ddy_coarse];

export const isDerivative = (op: Opcode): boolean => op.has(Trait.Convergent) && DERIVATIVES.includes(op);

/** Operations that reduce vectors to a scalar, and become chains. */
export const REDUCTIONS = [
  Op.fdot,
  Op.fdph,
  Op.bany,
  Op.ball,
  Op.ball_fequal,
  Op.ball_iequal,
  Op.bany_fnequal,
  Op.bany_inequal,
];

const REDUCING = opcodesWhere((op) => REDUCTIONS.includes(op));

/** Whether it computes each channel by itself. Moves are not counted, since they compute nothing. */
export function isChannelwise({ op }: Instr): boolean {
  return op.kind === 'alu' ? op.has(Trait.PerComponent) && op !== Op.mov : isDerivative(op);
}

/** Makes a one-channel source read a component of `value`. A move that is left with nothing to do goes. */
function redirect(use: Use, value: Value, component: number): void {
  const { user } = use;
  if (value.isConstant && value.type.components > 1) {
    redirect(use, user.block!.list.fn.module.constant(scalarOf(value.type), [value.constant[component]]), 0);
  } else if (user.op === Op.mov && value.type.components === 1 && !user.has(Flag.NonUniform)) user.replaceWith(value);
  else use.set(value, broadcast(component));
}

const readsOneChannel = (use: Use): boolean => use.width === 1 && use.user.op.kind === 'alu';

/** Lets the one-channel users of a `vec` or a `mov` read its sources. */
function bypass(move: Instr): boolean {
  let progress = false;
  for (let use = move.firstUse, next: Use | null; use !== null; use = next) {
    next = use.next;
    if (!readsOneChannel(use)) continue;
    const channel = componentOf(use.swizzle, 0);
    const source = move.op === Op.vec ? shortened(move.use(channel)) : move.use(0);
    redirect(use, source.def, componentOf(source.swizzle, move.op === Op.vec ? 0 : channel));
    progress = true;
  }
  if (move.firstUse !== null) return progress;
  move.remove();
  return true;
}

/**
 * Makes a source of a `vec`, and those of the `vec`s that it comes through, read where the channel is computed. Else
 * the users of a long chain of them would be handed up it one link at a time.
 */
function shortened(source: Use): Use {
  const isLink = ({ def }: Use): boolean => def.op === Op.vec && !def.floats;
  const before = ({ def, swizzle }: Use): Use => def.use(componentOf(swizzle, 0));
  let origin = source;
  while (isLink(origin)) origin = before(origin);
  for (let link = source, next = link; link !== origin; link = next) {
    next = before(link);
    link.set(origin.def, origin.swizzle);
  }
  return source;
}

function slice(swizzle: Swizzle, start: number, width: number): Swizzle {
  let part = 0;
  for (let i = 0; i < width; i++) part = appendChannel(part, componentOf(swizzle, start + i));
  return part;
}

/** The same operation on `width` channels from `start`. */
function buildPiece(b: Builder, instr: Instr, start: number, width: number): Value {
  const { op } = instr;
  const type = vectorOf(instr.type, width);
  if (op.kind !== 'alu') return b.emit(op, type, b.swizzle(instr.src(0), slice(0, start, width)));
  const piece = b.create(op, type);
  for (let i = 0; i < instr.arity; i++) {
    const { def, swizzle } = instr.use(i);
    const read = op.input(i).width === TIED ? slice(swizzle, start, width) : swizzle;
    if (def.isConstant) piece.addSource(b.swizzle(def, read));
    else piece.addSource(def, read);
  }
  return piece;
}

function split(b: Builder, instr: Instr, width: number): void {
  const { type, readMask } = instr;
  const pieces: Value[] = [];
  for (let start = 0; start < type.components; start += width) {
    const count = Math.min(width, type.components - start);
    const isRead = ((readMask >> start) & ((1 << count) - 1)) !== 0;
    pieces.push(isRead ? buildPiece(b, instr, start, count) : b.undef(vectorOf(type, count)));
  }
  for (let use = instr.firstUse, next: Use | null; use !== null; use = next) {
    next = use.next;
    const channel = componentOf(use.swizzle, 0);
    if (readsOneChannel(use)) redirect(use, pieces[Math.floor(channel / width)], channel % width);
  }
  if (instr.firstUse === null) instr.remove();
  else instr.replaceWith(b.vec(pieces));
}

function splitFunction(fn: Func, widthOf: (instr: Instr) => number): boolean {
  const b = new Builder(fn);
  let progress = false;
  for (let block: Block | null = fn.body.last; block !== null; block = block.preceding) {
    for (let instr = block.last, prev: Instr | null; instr !== null; instr = prev) {
      prev = instr.prev;
      if (instr.op === Op.vec || (instr.op === Op.mov && !instr.has(Flag.NonUniform))) {
        if (bypass(instr)) progress = true;
      } else if (instr.type.components > 1 && isChannelwise(instr)) {
        const width = widthOf(instr);
        if (instr.type.components <= width) continue;
        split(b.replacing(instr), instr, width);
        progress = true;
      }
    }
  }
  return progress;
}

/** Splits vector ALU operations into narrower ones. */
export function lowerAluToScalar(module: Module, { only, widthOf = () => 1 }: ScalarOptions = {}): boolean {
  const limit = only === undefined ? widthOf : (instr: Instr) => (only.includes(instr.op.name) ? widthOf(instr) : 16);
  const isTooWide = (instr: Instr): boolean => {
    const { def, width } = instr.use(0);
    // A comparison that is split up is not put together again to be reduced.
    return width > limit(instr) || (def.type.bits === 1 && isChannelwise(def) && width > limit(def));
  };
  const chained = rewriteDeeply(
    module,
    (b, instr) => REDUCTIONS.includes(instr.op) && isTooWide(instr) && expandComposite(b, instr),
    REDUCING,
  );
  return eachFunction(module, (fn) => splitFunction(fn, limit)) || chained;
}

/** Splits vector phis into narrower ones. */
export function lowerPhisToScalar(module: Module, { widthOf = () => 1 }: ScalarOptions = {}): boolean {
  return rewriteKind(module, 'phi', (b, phi) => {
    const { type } = phi;
    if (type.columns > 1 || type.components <= widthOf(phi)) return false;
    return b.vec(splitPhi(b, phi, scalarOf(type), type.components, (vector, i) => b.channel(vector, i)));
  });
}

function splitConstant(b: Builder, use: Use): void {
  const read = b.read(use);
  const whole = use.width === 1 ? read : b.create(Op.vec, read.type);
  if (whole !== read) for (const scalar of b.channels(read)) whole.addSource(scalar);
  use.set(whole, use.width);
}

/**
 * Splits vector constants into scalar ones. Constants float, so a source that needs a whole vector gets a `vec` of
 * scalars. Folding undoes that: run it last.
 */
export function lowerConstantsToScalar(module: Module): boolean {
  return eachFunction(module, (fn) => {
    const b = new Builder(fn);
    let progress = false;
    for (let block: Block | null = fn.start; block !== null; block = block.following) {
      for (let instr = block.firstAfterPhis; instr !== null; instr = instr.next) {
        for (let i = 0; i < instr.arity; i++) {
          const { type, isConstant } = instr.src(i);
          if (!isConstant || type.components === 1 || type.columns > 1) continue;
          splitConstant(b.replacing(instr), instr.use(i));
          progress = true;
        }
      }
    }
    return progress;
  });
}

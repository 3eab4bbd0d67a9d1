/**
 * Keeps the precision of every expression from falling.
 *
 * In GLSL an operation is as precise as its most precise operand. Once `highp float x = mediumInput;` has been
 * optimised away, `x * x` would be computed at medium precision, so one operand gets its variable back.
 */
import type { Qualifiers } from '../../../ir/attributes.ts';
import { Builder } from '../../../ir/builder.ts';
import { type Deref, Flag, type Instr, type Value } from '../../../ir/instr.ts';
import type { Func } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { broadcast, componentOf, componentsOf, type Swizzle } from '../../../ir/swizzle.ts';
import { forEachInstr } from '../../../ir/walk.ts';

const enum Level {
  /** Literals and booleans, which take the precision of what is round them. */
  None,
  /** What is relaxed and made of those alone. It has no precision as an expression, but a medium one in a variable. */
  NoneOrMedium,
  Low,
  Medium,
  High,
}

/** Quarters up to this are exact at medium precision. */
const EXACT_RANGE = 256;

/** What is read through more constructors and swizzles is taken to have the lowest precision. */
const DEEPEST_CONSTRUCTOR = 16;

const levelOfName = (name: Qualifiers['precision']): Level =>
  name === 'lowp' ? Level.Low : name === 'mediump' ? Level.Medium : Level.High;
const levelOfFlag = (value: Value): Level => (value.has(Flag.Relaxed) ? Level.Medium : Level.High);

function levelOfMemory(deref: Deref): Level {
  for (let step = deref; ; step = step.src(0)) {
    if (step.op === Op.deref_var) return levelOfName(step.variable!.qualifiers.precision);
    if (step.op === Op.deref_cast) return Level.High;
    const parent = step.src(0).type;
    if (parent.kind === 'struct') return levelOfName(parent.members[step.imm].qualifiers.precision);
  }
}

/** Whether the result is one of the operands, or is the same at any precision. */
function onlyMoves(instr: Instr): boolean {
  const { op } = instr;
  if (op.kind === 'intrinsic' || op === Op.mov || op === Op.column || op === Op.fneg || op === Op.fabs) {
    return op !== Op.fwidth;
  }
  if (op.output.base !== 'any' && op.output.base !== 'bool' && op !== Op.mat && op !== Op.transpose) {
    return op.output.bits > 0;
  }
  // A literal is rounded to the precision of its neighbours.
  for (let i = 0; i < instr.arity; i++) {
    const source = instr.src(i);
    if (!source.isConstant || source.type.bits !== 32) continue;
    for (let component = 0; component < source.constant.length; component++) {
      const number = source.type.base === 'float' ? source.floatAt(component) : source.intAt(component);
      if (!Number.isInteger(number * 4) || Math.abs(number) > EXACT_RANGE) return false;
    }
  }
  return true;
}

function isWantedHigh(value: Value): boolean {
  return value.uses().some(({ user }) => {
    if (user.op === Op.mov) return isWantedHigh(user);
    return user.op === Op.store_deref
      ? levelOfMemory(user.src(0)) === Level.High
      : user.type.bits === 32 && !user.has(Flag.Relaxed);
  });
}

/** Adds to `raised` the values that must have a variable for their users' sake. */
export function keepPrecision(fn: Func, raised: Set<Value>): void {
  const mark = fn.module.newMark();
  const levelOf = (value: Value): Level => {
    if (value.type.bits !== 32 || value.op === Op.constant || value.op === Op.undef) return Level.None;
    if (value.op.kind === 'deref') return levelOfMemory(value);
    return value.mark === mark ? (value.note as Level) : levelOfFlag(value);
  };
  /** The text reads a channel of a constructor straight from its argument, and leaves the other arguments out. */
  const levelOfPart = (value: Value, swizzle: Swizzle, depth: number): Level => {
    const level = levelOf(value);
    if (level === Level.None || raised.has(value) || (value.op !== Op.vec && value.op !== Op.mov)) return level;
    if (depth === DEEPEST_CONSTRUCTOR) return Level.Low;
    let best = Level.None;
    for (const component of componentsOf(swizzle)) {
      const { def, swizzle: inner } = value.use(value.op === Op.vec ? component : 0);
      const channel = value.op === Op.vec ? inner : broadcast(componentOf(inner, component), 1);
      best = Math.max(best, levelOfPart(def, channel, depth + 1));
    }
    // Literals that are picked out of order leave the constructor whole, and take its precision.
    return best === Level.None && level < Level.High ? level : Math.min(best, level);
  };
  const settle = (value: Value, level: Level): void => {
    value.mark = mark;
    // Should it get a variable, that has the precision of its flag.
    value.note = Math.min(level, levelOfFlag(value));
  };

  forEachInstr(fn.body, (instr) => {
    const { op } = instr;
    // A texel or an input is relaxed by where it comes from, whatever variable the source put it in.
    if ((op.kind === 'texture' || op === Op.load_deref) && instr.has(Flag.Relaxed) && isWantedHigh(instr)) {
      instr.flags &= ~Flag.Relaxed;
    }
    if (op.kind === 'deref' || instr.type.shape === 0) return;
    if (op === Op.call) return settle(instr, instr.callee.relaxed ? Level.Medium : Level.High);
    if (op.kind === 'texture') {
      return settle(instr, op.output.base === 'any' ? levelOfMemory(instr.src(0)) : Level.High);
    }
    if (op === Op.phi && instr.block!.prev?.kind !== 'if') return;
    let best = -1;
    let level = Level.None;
    for (let i = 0; i < instr.arity; i++) {
      // The count of a shift and an index do not lend their precision.
      const own = i > 0 && op.input(i).bits < 0 ? Level.None : levelOfPart(instr.src(i), instr.use(i).swizzle, 0);
      if (own > level) [best, level] = [i, own];
    }
    const needed = levelOfFlag(instr);
    if (level <= Level.NoneOrMedium && needed === Level.Medium) return settle(instr, Level.NoneOrMedium);
    if (level === Level.None || level >= needed || onlyMoves(instr)) return settle(instr, level);
    if (op === Op.phi) {
      raised.add(instr);
      return;
    }
    let operand = instr.src(best);
    if (operand.floats) {
      operand = new Builder(fn).replacing(instr).emit(Op.mov, operand.type, operand);
      instr.use(best).set(operand);
    }
    if (needed === Level.High) operand.flags &= ~Flag.Relaxed;
    raised.add(operand);
    settle(operand, Level.High);
    settle(instr, needed);
  });
}

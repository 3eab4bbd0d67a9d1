/**
 * Copy propagation: ALU sources see through swizzles and vectors, and what only rearranges its sources goes.
 *
 *     %1 = vec %a.z, %a.y, %b.x
 *     %2 = fneg %1.xy               →     %2 = fneg %a.zy
 */
import type { Bits } from '../../ir/bits.ts';
import type { Builder } from '../../ir/builder.ts';
import { Flag, type Instr, type Use, type Value } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import { appendChannel, componentOf, compose, type Swizzle, widthOf } from '../../ir/swizzle.ts';
import { type Type, vectorOf } from '../../ir/types.ts';

/** What `vec.swizzle` reads of the one value that all of those channels come from; 0 if they come from several. */
function swizzleThrough(vec: Value, swizzle: Swizzle): Swizzle {
  const { def } = vec.use(componentOf(swizzle, 0));
  let through = 0;
  for (let channel = 0, width = widthOf(swizzle); channel < width; channel++) {
    const part = vec.use(componentOf(swizzle, channel));
    if (part.def !== def) return 0;
    through = appendChannel(through, componentOf(part.swizzle, 0));
  }
  return through;
}

/** The constant that `vec.swizzle` is, if those channels are all constants. */
function constantThrough(b: Builder, vec: Value, swizzle: Swizzle): Value | null {
  const width = widthOf(swizzle);
  for (let channel = 0; channel < width; channel++) if (!vec.src(componentOf(swizzle, channel)).isConstant) return null;
  const bits: Bits[] = [];
  for (let channel = 0; channel < width; channel++) {
    const part = vec.use(componentOf(swizzle, channel));
    bits.push(part.def.constant[componentOf(part.swizzle, 0)]);
  }
  return b.constant(vectorOf(vec.type, width), bits);
}

/** Moves an ALU source up to where its bits are made, and says whether that is somewhere else. */
export function propagateCopy(b: Builder, use: Use): boolean {
  const start = use.def;
  for (let { def, swizzle } = use; ; { def, swizzle } = use) {
    if (def.op === Op.mov) use.set(def.src(0), compose(def.use(0).swizzle, swizzle));
    else if (def.op === Op.vec) {
      const through = swizzleThrough(def, swizzle);
      const source = through === 0 ? constantThrough(b, def, swizzle) : def.src(componentOf(swizzle, 0));
      if (source === null) break;
      use.set(source, through || widthOf(swizzle));
    } else if (def.op === Op.constant && swizzle !== def.type.components) {
      // Whole constants compare by identity.
      use.set(b.swizzle(def, swizzle), widthOf(swizzle));
      return true;
    } else break;
  }
  return use.def !== start;
}

/** The matrix whose columns the sources are, in order. */
export function matrixOf(columns: Use[], type: Type): Value | null {
  const [{ def: first }] = columns;
  const matrix = first.op === Op.column ? first.src(0) : null;
  const isColumn = ({ def, isWhole }: Use, i: number): boolean =>
    isWhole && def.op === Op.column && def.imm === i && def.src(0) === matrix;
  return matrix?.type.shape === type.shape && columns.every(isColumn) ? matrix : null;
}

/** What a mov, vec, mat or column can be replaced by, if anything. */
export function simplifyMove(b: Builder, instr: Instr): Value | null {
  const { op, type } = instr;
  if (op === Op.mov) {
    // A mov that marks an index as non-uniform, or that gives an address its type, says something.
    const saysSomething = instr.has(Flag.NonUniform) || (type.kind === 'pointer' && type !== instr.src(0).type);
    return instr.use(0).isWhole && !saysSomething ? instr.src(0) : null;
  }
  if (op === Op.vec) {
    const through = swizzleThrough(instr, type.components);
    return through === 0 ? null : b.replacing(instr).swizzle(instr.src(0), through);
  }
  if (op === Op.column) return instr.src(0).op === Op.mat ? b.replacing(instr).read(instr.src(0).use(instr.imm)) : null;
  return op === Op.mat ? matrixOf(instr.sources(), instr.type) : null;
}

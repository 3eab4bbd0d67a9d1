/** Lays variables that have no explicit layout out in one array of words, for `lowerExplicitIo`. */
import type { Instr, Value } from '../../ir/instr.ts';
import { alignUp, componentSize, explicitSize, Layout } from '../../ir/layout.ts';
import { type Initializer, type Module, Variable } from '../../ir/module.ts';
import { arrayType, member, structType, type Type, U32 } from '../../ir/types.ts';

/** Where a variable went. */
export interface Placement {
  readonly words: Variable;
  readonly offset: number;
  /** Its type, with offsets and strides. */
  readonly type: Type;
}

function writeValue(bytes: DataView, offset: number, value: Value): void {
  const size = componentSize(value.type);
  value.constant.forEach((bits, i) => {
    const at = offset + i * size;
    if (size === 8) bytes.setBigUint64(at, bits as bigint, true);
    else if (size === 4) bytes.setUint32(at, bits as number, true);
    else if (size === 2) bytes.setUint16(at, bits as number, true);
    else bytes.setUint8(at, bits as number);
  });
}

function initialWords(module: Module, placements: [Variable, Placement][], wordCount: number): Initializer | null {
  const initializers = placements.map(([variable]) => variable.initializer);
  if (initializers.every((initializer) => initializer === null)) return null;
  if (initializers.every((initializer) => initializer === null || initializer === 'zero')) return 'zero';
  const bytes = new DataView(new ArrayBuffer(4 * wordCount));
  const write = (initializer: Initializer | null, type: Type, offset: number): void => {
    if (initializer === null || initializer === 'zero') return;
    if (Array.isArray(initializer)) {
      initializer.forEach((part, i) => {
        if (type.kind === 'array') write(part, type.element, offset + i * type.stride);
        else if (type.kind === 'struct') write(part, type.members[i].type, offset + type.members[i].offset);
      });
      return;
    }
    const value = initializer as Instr;
    if (value.isConstant) writeValue(bytes, offset, value);
    else if (value.op.kind !== 'undef') throw module.error('fix specialisations before laying out memory', value);
  };
  for (const [variable, { type, offset }] of placements) write(variable.initializer, type, offset);
  return Array.from({ length: wordCount }, (_, i) => module.constant(U32, [bytes.getUint32(4 * i, true)]));
}

/** Makes the array, which the caller declares in place of the variables. They have one mode. */
export function packVariables(module: Module, name: string, variables: readonly Variable[]): Map<Variable, Placement> {
  const layout = new Layout('scalar');
  const words = new Variable(module, name, U32, variables[0].mode);
  let end = 0;
  const placements = variables.map((variable): [Variable, Placement] => {
    // Shared blocks come with a layout, and all of them name the same memory.
    if (variable.mode === 'shared' && variable.type.kind === 'struct' && variable.type.block) {
      end = Math.max(end, explicitSize(variable.type));
      return [variable, { words, offset: 0, type: variable.type }];
    }
    const offset = alignUp(end, Math.max(4, layout.alignmentOf(variable.type)));
    end = offset + layout.sizeOf(variable.type);
    return [variable, { words, offset, type: layout.layOut(withColumnMajor(variable.type)) }];
  });
  const wordCount = Math.max(1, Math.ceil(end / 4));
  words.deref.type = arrayType(U32, wordCount, 4);
  words.initializer = initialWords(module, placements, wordCount);
  return new Map(placements);
}

/** A private copy of a buffer's struct may still say that it is row-major, which its initialiser is not. */
function withColumnMajor(type: Type): Type {
  if (type.kind === 'array') return arrayType(withColumnMajor(type.element), type.length);
  if (type.kind !== 'struct') return type;
  return structType(
    type.name,
    type.members.map(({ name, type: memberType }) => member(name, withColumnMajor(memberType))),
  );
}

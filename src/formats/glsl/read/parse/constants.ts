/** Constants, specialisation constants, and the places that need a constant integer. */
import type { Datum } from '../../../../ir/bits.ts';
import { Builder } from '../../../../ir/builder.ts';
import type { Value } from '../../../../ir/instr.ts';
import { PART_WEIGHT } from '../../../../ir/limits.ts';
import type { Module } from '../../../../ir/module.ts';
import * as Op from '../../../../ir/ops.ts';
import { Folder, fold, foldInteger } from '../fold.ts';
import { type Definition, Fact, type Folded, Is, Kind, type Node } from '../tree.ts';
import { isInteger, isScalar, typeName } from '../types.ts';
import type { Parser } from './parser.ts';

const MAX_CHAIN = 256;

/** Known values as the module's constants. */
export function constantsOf(module: Module, folded: Folded): Folded<Value> {
  if (!Array.isArray(folded)) return module.constant(folded.type, folded.constant);
  module.grow(PART_WEIGHT * folded.length);
  return folded.map((part) => constantsOf(module, part));
}

/** A text that two expressions share if they are written alike. It goes along the left operands in a loop. */
function keyOf(whole: Node): string {
  let key = '';
  for (let node = whole; node !== null; node = node.a) {
    const { kind, detail, type, data, b, c, list } = node;
    const named = kind === Kind.Variable ? node.definition : kind === Kind.Call ? node.signature : null;
    const leaf = named === null ? '' : `${named.name}@${named.span}`;
    const operands = [b, c, ...list].filter(Boolean).map(keyOf);
    key += `${kind} ${detail} ${typeName(type)} ${kind === Kind.Literal ? data : leaf}(${operands})`;
  }
  return key;
}

/** Arrays whose sizes are written alike get the same value, and so have the same type. */
export function specializedSize(p: Parser, size: Node): Value {
  const key = keyOf(size);
  const value = p.specializedSizes.get(key) ?? (specialize(p.module, size) as Value);
  p.specializedSizes.set(key, value);
  return value;
}

/** Builds a constant expression among the module's specialisations. */
function specialize(module: Module, node: Node): Folded<Value> {
  let depth = 0;
  const folder: Folder<Value> = new Folder<Value>(new Builder(module.specializations), (variable) => {
    if ((variable.facts & Fact.Specialized) === 0) return constantsOf(module, variable.folded!);
    if (++depth > MAX_CHAIN) throw module.error(`this size depends on a chain of over ${MAX_CHAIN} constants`, node);
    variable.particulars.specialization ??= folder.fold(variable.initializer!);
    depth--;
    return variable.particulars.specialization;
  });
  return folder.fold(node);
}

function checkCalls(p: Parser, { facts, span }: Node): void {
  if (facts & Fact.CallsBuiltin && p.dialect.version === 110) {
    p.tolerate(span, 'in GLSL 1.10 a constant expression cannot call a function');
  }
}

/** Gives a variable the value of a constant expression for good, or with `constant_id` as its default. */
export function makeConstant(p: Parser, variable: Definition, value: Node, isGlobal = p.fn === null): void {
  checkCalls(p, value);
  variable.is |= Is.Const;
  variable.folded = fold(value);
  variable.facts = value.facts & Fact.Specialized;
  variable.initializer = value;
  const id = variable.layout?.get('constant_id');
  if (id === undefined) {
    variable.mode = variable.facts === Fact.None ? 'constant' : isGlobal ? 'shader_temp' : 'function_temp';
    if (variable.mode === 'shader_temp') p.unit.globals.push(variable);
    return;
  }
  if (!isScalar(variable.type)) p.fail(variable.span, 'a specialisation constant must be a scalar');
  if (!value.isKnown) p.fail(value.span, 'the default of a specialisation constant cannot depend on another');
  const b = new Builder(p.module.specializations);
  b.span = variable.span;
  const fallback = b.constant(variable.type, (variable.folded as Datum).constant);
  const known = b.block.instructions().find((instr) => instr.op === Op.spec_constant && instr.attrs.specId === id);
  const isAlike = ({ type }: Value): boolean =>
    type.shape === variable.type.shape && isInteger(type) === isInteger(variable.type);
  if (known !== undefined && !isAlike(known)) p.fail(variable.span, `the id ${id} is already used`);
  // A workgroup size may have the id of another constant, and keeps a default of its own.
  const constant =
    known?.src(0).uintAt() === fallback.uintAt()
      ? known
      : b.intrinsic(Op.spec_constant, variable.type, [fallback], { specId: Number(id) });
  constant.name ||= variable.name;
  variable.mode = 'constant';
  variable.facts = Fact.Specialized;
  variable.ir = variable.particulars.specialization = constant;
}

/** @param what Begins the sentence that says that it must be one. */
export function constantInteger(p: Parser, node: Node, what: string, allowed = Fact.None): number {
  if (!isScalar(node.type) || !isInteger(node.type) || node.facts & Fact.Unknown & ~allowed) {
    p.fail(node.span, `${what} must be a constant integer`);
  }
  checkCalls(p, node);
  return foldInteger(node);
}

/** Works out constant expressions. */
import type { Algebra, Typed } from '../../../ir/algebra.ts';
import type { Datum } from '../../../ir/bits.ts';
import { decodeInt, encode, unboxed } from '../../../ir/bits.ts';
import { evaluator } from '../../../ir/evaluate.ts';
import * as Op from '../../../ir/ops.ts';
import { childCount, childType, isAggregate, type Type } from '../../../ir/types.ts';
import { binary, combine, compare, construct, unary } from './operations.ts';
import type { Tok } from './preprocess/tokens.ts';
import { type Definition, Fact, type Folded, Kind, type Node } from './tree.ts';

/** Over the evaluator it gives known values, and over a builder the expressions of specialisation constants. */
export class Folder<V extends Typed> {
  constructor(
    private readonly m: Algebra<V>,
    private readonly valueOfVariable: (variable: Definition) => Folded<V>,
  ) {}

  value(node: Node): V {
    return this.fold(node) as V;
  }

  fold(node: Node): Folded<V> {
    const { m } = this;
    const { type, a } = node;
    switch (node.kind) {
      case Kind.Literal:
        return m.constant(type, [encode(node.data as number, type)]);
      case Kind.Variable:
        return this.valueOfVariable(node.definition);
      case Kind.Swizzle:
        return m.swizzle(this.value(a), node.detail);
      case Kind.Member:
        return (this.fold(a) as Folded<V>[])[node.detail];
      case Kind.Index:
        return this.element(node);
      case Kind.Unary:
        return unary(m, node.detail, type, this.value(a));
      case Kind.Select:
        if ((a.facts & Fact.Specialized) === 0 || type.columns !== 1) {
          return this.fold(foldInteger(a) ? node.b : node.c);
        }
        return m.emit(Op.bcsel, type, this.value(a), this.value(node.b), this.value(node.c));
      case Kind.Construct:
        if (isAggregate(type)) return node.list.length > 0 ? node.list.map((part) => this.fold(part)) : this.zero(type);
        return construct(m, node, this.values(node.list));
      case Kind.Call:
        return node.signature.builtin!.compute!(m, this.values(node.list), node.signature);
      case Kind.Sequence:
        return this.fold(node.list[node.list.length - 1]);
      default:
        return this.chain(node);
    }
  }

  private values(nodes: Node[]): V[] {
    const values: V[] = [];
    for (const node of nodes) values.push(this.value(node));
    return values;
  }

  private element({ a, b }: Node): Folded<V> {
    const whole = this.fold(a);
    const index = Math.min(Math.max(foldInteger(b), 0), childCount(a.type) - 1);
    if (Array.isArray(whole)) return whole[index];
    return a.type.columns > 1 ? this.m.column(whole, index) : this.m.channel(whole, index);
  }

  private zero(type: Type): Folded<V> {
    if (!isAggregate(type)) return this.m.literal(type, 0);
    if (type.kind === 'array') return new Array(type.length).fill(this.zero(type.element));
    return type.members.map((member) => this.zero(member.type));
  }

  /** Binary operators, without recursion into the left operands, of which there may be thousands. */
  private chain(last: Node): Folded<V> {
    const nodes: Node[] = [];
    let first = last;
    for (; first.kind === Kind.Binary || first.kind === Kind.Logical; first = first.a) nodes.push(first);
    let result = this.fold(first);
    for (let node = nodes.pop(); node !== undefined; node = nodes.pop()) {
      const right = this.fold(node.b);
      if (Array.isArray(result)) result = this.compare(node.detail, node.a.type, result, right);
      else result = binary(this.m, node, result, right as V);
    }
    return result;
  }

  private compare(operator: Tok, type: Type, a: Folded<V>, b: Folded<V>): V {
    if (!Array.isArray(a)) return compare(this.m, operator, type, a, b as V);
    const parts = a.map((part, i) => this.compare(operator, childType(type, i), part, (b as Folded<V>[])[i]));
    return combine(this.m, operator, parts);
  }
}

const known = new Folder<Datum>(evaluator, (variable) => variable.folded!);

/** The value of a constant expression. Specialisation constants count with their defaults. */
export function fold(node: Node): Folded {
  return known.fold(node);
}

/** The value of a constant integer or boolean scalar. */
export function foldInteger(node: Node): number {
  if (node.kind === Kind.Literal) return unboxed(Number(node.data));
  const [bits] = known.value(node).constant;
  return unboxed(node.type.base === 'int' ? decodeInt(bits, node.type.bits) : Number(bits));
}

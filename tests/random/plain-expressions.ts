/** Expressions for programs that must, or had better, do with less. */
import { numericType, Op, type Type, type Value } from '../../src/ir/index.ts';
import { Expressions } from './expressions.ts';

/** For a program whose integers have no bits: they stay so small that a float holds each result exactly. */
export class SmallExpressions extends Expressions {
  override mixed(words: Value[]): Value {
    return words.reduce((hash, word) => this.b.irem(super.mixed([hash, word]), 8191));
  }

  override bounded(word: Value, count: number): Value {
    const { choices, b } = this;
    return choices.oneIn(3) ? b.iclamp(word, 0, count - 1) : b.imod(word, count);
  }

  protected override bit(integer: Value, index: number): Value {
    return this.b.ine(this.b.irem(integer, 2 + index), 0);
  }

  protected override integer(type: Type, depth: number): Value {
    const { choices, b, palette } = this;
    const same = (): Value => this.value(type, depth);
    const divisor = (): Value =>
      choices.oneIn(2) ? b.literal(type, choices.pick([1, 2, 3, 4, 7, -2, -5])) : b.iadd(b.iabs(same()), 1);
    return choices.weighted([
      [8, () => b.irem(b.alu(choices.pick([Op.iadd, Op.isub, Op.imul]), same(), same()), 61)],
      [2, () => b.alu(choices.pick([Op.imin, Op.imax]), same(), same())],
      [2, () => b.alu(choices.pick([Op.ineg, Op.iabs, Op.isign]), same())],
      [3, () => b.alu(choices.pick([Op.idiv, Op.irem, Op.imod]), same(), divisor())],
      [1, () => b.convert(Op.b2i, this.value(numericType('bool', 1, type.components), depth))],
      [2, () => b.convert(Op.f2i, this.value(palette.float(type.components), depth))],
    ]);
  }
}

/** For a program that is all control flow. Its values only tell the paths apart, and leave blocks nearly empty. */
export class TerseExpressions extends Expressions {
  override value(type: Type): Value {
    const { choices, b } = this;
    const constant = (): Value => b.literal(type, choices.below(type.bits === 1 ? 2 : 50));
    const loaded = (): Value => {
      const place = this.place(type, 0);
      return place === null ? constant() : b.load(place);
    };
    const sum = (): Value =>
      type.base === 'float'
        ? b.fadd(b.convert(Op.u2f, this.varying()), constant())
        : b.iadd(choices.oneIn(4) ? this.varying() : loaded(), constant());
    const computed = (): Value => (type.bits === 1 ? this.condition() : type.columns > 1 ? loaded() : sum());
    return choices.part(
      () => choices.pick([constant, constant, loaded, computed, computed])(),
      () => b.literal(type, 1),
    );
  }

  override condition(): Value {
    const { choices, b, palette } = this;
    const fromOutside = (): Value => this.bit(this.varying(), choices.below(2));
    const fromInside = (): Value => this.bit(this.value(palette.word), 0);
    const flag = (): Value => this.value(numericType('bool', 1));
    return choices.part(choices.pick([fromOutside, fromOutside, fromOutside, fromInside, flag]), () => b.bool(true));
  }
}

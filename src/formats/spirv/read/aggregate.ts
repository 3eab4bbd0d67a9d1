/** SPIR-V's struct and array values, which the IR has not got: they become their parts, or a temporary. */
import type { Attributes } from '../../../ir/attributes.ts';
import type { Builder } from '../../../ir/builder.ts';
import { type Deref, Instr, type Value } from '../../../ir/instr.ts';
import { PART_WEIGHT } from '../../../ir/limits.ts';
import type { Initializer, Module } from '../../../ir/module.ts';
import { childType, isValueType, sameStructure, type Type } from '../../../ir/types.ts';

export type Part = Value | Aggregate;

/** Each insertion copies the list of parts, so a longer one goes to memory. */
const MOST_COPIED_PARTS = 256;

export class Aggregate {
  /** The table that holds a constant one, once something has needed it in memory. */
  private table: Deref | null = null;

  constructor(
    readonly type: Type,
    /** Its parts, or the memory that holds it, which nothing writes again before the value is made anew. */
    private readonly content: readonly Part[] | Deref | 'zero',
  ) {}

  /** A snapshot of memory. */
  static load(b: Builder, deref: Deref): { value: Aggregate; copy: Instr } {
    const temporary = b.fn.addLocal('', deref.type);
    return { value: new Aggregate(deref.type, temporary.deref), copy: b.copy(temporary, deref) };
  }

  fits(type: Type): boolean {
    return sameStructure(this.type, type);
  }

  /** Null unless it is made of constants and specialisations alone. */
  initializer(module: Module): Initializer | null {
    const { content } = this;
    if (content === 'zero') return content;
    if (content instanceof Instr) return null;
    module.grow(PART_WEIGHT * content.length);
    const parts = content.map((part) =>
      part instanceof Instr ? (isModuleLevel(part) ? part : null) : part.initializer(module),
    );
    return parts.includes(null) ? null : (parts as Initializer[]);
  }

  part(b: Builder, index: number): Part {
    const { content } = this;
    const type = childType(this.type, index);
    if (content === 'zero') return isValueType(type) ? b.zero(type) : new Aggregate(type, content);
    if (!(content instanceof Instr)) return content[index];
    return isValueType(type) ? b.load(b.child(content, index)) : new Aggregate(type, b.child(content, index));
  }

  withPart(b: Builder, index: number, part: Part): Aggregate {
    if (Array.isArray(this.content) && this.content.length <= MOST_COPIED_PARTS)
      return new Aggregate(this.type, this.content.with(index, part));
    const temporary = b.fn.addLocal('', this.type);
    this.storeTo(b, temporary.deref);
    storePart(b, b.child(temporary, index), part);
    return new Aggregate(this.type, temporary.deref);
  }

  storeTo(b: Builder, destination: Deref, attrs: Attributes | null = null): void {
    const origin = this.content instanceof Instr ? this.content : this.constantTable(b);
    if (origin !== null) {
      b.copy(destination, origin).data = attrs;
      return;
    }
    // A part may be less aligned than the whole.
    const partAttrs = attrs && { ...attrs, align: undefined };
    for (const [i, part] of (this.content as readonly Part[]).entries()) {
      storePart(b, b.child(destination, i), part, partAttrs);
    }
  }

  private constantTable(b: Builder): Deref | null {
    const initializer = this.table === null ? this.initializer(b.module) : null;
    if (initializer !== null) {
      const variable = b.module.addVariable('', this.type, 'constant');
      variable.deref.span = b.span;
      variable.initializer = initializer;
      this.table = variable.deref;
    }
    return this.table;
  }
}

function isModuleLevel(value: Value): boolean {
  return value.isConstant || (value.floats && value.block !== null);
}

export function storePart(b: Builder, destination: Deref, part: Part, attrs: Attributes | null = null): void {
  if (part instanceof Aggregate) part.storeTo(b, destination, attrs);
  else b.store(destination, part).data = attrs;
}

/** What a variable holds now. */
export function loadPart(b: Builder, deref: Deref): Part {
  return isValueType(deref.type) ? b.load(deref) : Aggregate.load(b, deref).value;
}

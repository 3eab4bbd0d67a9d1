/** Reads the types, constants and variables of NIR text, and keeps track of its names. */
import { VARIABLE_MODES } from '../../ir/attributes.ts';
import { type Bits, encodeFloat, encodeInt } from '../../ir/bits.ts';
import type { Span } from '../../ir/diagnostics.ts';
import type { Value } from '../../ir/instr.ts';
import { MAX_CONSTANT_VALUES } from '../../ir/limits.ts';
import { type Initializer, Module, Variable } from '../../ir/module.ts';
import { TypeSizes } from '../../ir/type-limits.ts';
import {
  type ArrayType,
  arrayType,
  type BaseType,
  BOOL,
  childCount,
  childType,
  F32,
  I32,
  type ImageInfo,
  imageType,
  isAggregate,
  isValueType,
  type Member,
  type NumericType,
  numericType,
  pointerType,
  type StructType,
  samplerType,
  structType,
  type Type,
  U32,
  VOID,
  withoutArrays,
} from '../../ir/types.ts';
import type { Tokens } from './tokens.ts';

const NUMERIC = /^(?:bool|f(?:16|32|64)|[iub](?:8|16|32|64))(?:x[2-4]x[2-4]|x[2-58]|x16)?$/;
const TEMPLATES = ['ptr', 'array', 'image'];
const BASES: Record<string, BaseType> = { f: 'float', i: 'int', u: 'uint', b: 'bool' };

export class Declarations {
  readonly module = new Module();
  /** Values and variables by their token: those of the module, and those of the function that is being read. */
  private readonly globals = new Map<string, Value>();
  protected locals: Map<string, Value> | null = null;
  private readonly structs = new Map<string, StructType>();
  private readonly typeSizes = new TypeSizes();
  /** Structs that only a pointer has named so far, and where. */
  readonly undeclared = new Map<string, Span>();

  constructor(protected readonly tokens: Tokens) {
    const { sources } = tokens;
    this.module.locate = sources.locate.bind(sources);
  }

  define(token: string, value: Value, span: Span): void {
    if (this.named(token) !== undefined) throw this.tokens.error(`${token} is defined twice`, span);
    (this.locals ?? this.globals).set(token, value);
  }

  named(token: string): Value | undefined {
    return this.locals?.get(token) ?? this.globals.get(token);
  }

  type(behindPointer = false): Type {
    const { tokens } = this;
    if (tokens.next.startsWith('$')) return this.structName(behindPointer);
    if (tokens.accept('void')) return VOID;
    if (tokens.accept('sampler')) return samplerType();
    if (tokens.accept('sampler_comparison')) return samplerType(true);
    if (!TEMPLATES.includes(tokens.next)) return this.numericType();
    const { span } = tokens;
    const kind = tokens.word();
    tokens.expect('<');
    const type = tokens.nested(() => {
      if (kind === 'ptr') return pointerType(this.type(true));
      if (kind === 'image') return this.imageType();
      const element = this.type(behindPointer);
      const length = tokens.accept(',') ? tokens.integer() : 0;
      const specLength = tokens.accept(',') ? this.value() : null;
      return this.withinLimits(arrayType(element, length, tokens.properties().stride, specLength), span);
    });
    tokens.expect('>');
    return type;
  }

  struct(): void {
    const { tokens } = this;
    const { span } = tokens;
    const token = tokens.next;
    const type = this.structName(true);
    if (!this.undeclared.has(token)) throw tokens.error(`${token} is defined twice`, span);
    Object.assign(type, { block: tokens.properties().block === true });
    tokens.expect('{');
    while (!tokens.accept('}')) type.members.push(this.member());
    this.withinLimits(type, span);
    this.undeclared.delete(token);
  }

  variable(): Variable {
    const { tokens } = this;
    const { span } = tokens;
    const token = tokens.take(/^@./, 'a variable');
    tokens.expect(':');
    const mode = tokens.oneOf(VARIABLE_MODES, 'a mode');
    const variable = new Variable(this.module, tokens.hintOf(token, span), this.type(), mode, tokens.properties());
    variable.deref.span = span;
    if (tokens.accept('=')) variable.initializer = this.initializer(variable.type);
    this.define(token, variable.deref, span);
    return variable;
  }

  /** A name that is already defined, a constant or an undef. */
  value(): Value {
    const { tokens, module } = this;
    const token = tokens.next;
    if (/^[%@]/.test(token)) {
      const value = this.named(token);
      if (value === undefined) throw tokens.error(`${token} is not defined`);
      tokens.expect(token);
      return value;
    }
    if (token === 'true' || token === 'false') return module.constant(BOOL, [this.scalar(BOOL)]);
    if (/^-?\d/.test(token)) {
      const type = token.endsWith('u') ? U32 : /^-?\d+[.e]/.test(token) ? F32 : I32;
      return module.constant(type, [this.scalar(type)]);
    }
    const { span } = tokens;
    const isUndef = tokens.accept('undef');
    if (isUndef) tokens.expect('(');
    const type = this.type();
    tokens.expect(isUndef ? ')' : '(');
    if (isUndef) return module.undef(type);
    const count = type.components * type.columns;
    const bits = tokens.list(')', () => this.scalar(type));
    if (!isValueType(type) || (bits.length !== 1 && bits.length !== count)) {
      throw tokens.error('a constant has one number, or one a component', span);
    }
    return module.constant(type, bits.length === 1 ? new Array(count).fill(bits[0]) : bits);
  }

  /** Hexadecimal gives the bits themselves. */
  scalar({ base, bits }: Type): Bits {
    const { tokens } = this;
    if (tokens.accept('true')) return encodeInt(-1, bits);
    if (tokens.accept('false')) return encodeInt(0, bits);
    if (base === 'float' && !tokens.next.startsWith('0x')) {
      return encodeFloat(Number(tokens.take(/^-?\d+(\.\d+)?(e\S+)?$/, 'a number')), bits);
    }
    return encodeInt(BigInt(tokens.take(/^(0x[\da-f]+|-?\d+u?)$/, 'an integer').replace(/u$/, '')), bits);
  }

  private withinLimits(type: ArrayType | StructType, span: Span): Type {
    const fault = this.typeSizes.add(type);
    if (fault !== null) throw this.tokens.error(fault, span);
    return type;
  }

  private numericType(): NumericType {
    const [scalar, ...sizes] = this.tokens.take(NUMERIC, 'a type').split('x');
    const [components = 1, columns = 1] = sizes.reverse().map(Number);
    return numericType(BASES[scalar[0]], scalar === 'bool' ? 1 : Number(scalar.slice(1)), components, columns);
  }

  private imageType(): Type {
    const { tokens } = this;
    const { span } = tokens;
    const element = this.numericType();
    const image = tokens.properties() as ImageInfo;
    if (element.components > 1 || element.bits < 16) throw tokens.error('a texel is made of numbers', span);
    if (image.dim === undefined || image.usage === undefined) {
      throw tokens.error('an image has a dim and a usage', span);
    }
    return imageType(element, image);
  }

  private structName(mayComeLater: boolean): StructType {
    const { tokens } = this;
    const { span } = tokens;
    const token = tokens.take(/^\$./, 'a struct');
    if (!this.structs.has(token)) {
      this.structs.set(token, structType(tokens.hintOf(token, span), []));
      this.undeclared.set(token, span);
    }
    if (!mayComeLater && this.undeclared.has(token)) throw tokens.error(`${token} is not defined`, span);
    return this.structs.get(token)!;
  }

  private member(): Member {
    const name = this.tokens.word();
    this.tokens.expect(':');
    const { span } = this.tokens;
    const type = this.type();
    if (withoutArrays(type) === VOID) throw this.tokens.error('a member cannot be void', span);
    const { offset = -1, matrixStride = 0, rowMajor = false, ...qualifiers } = this.tokens.properties();
    return { name, type, offset, matrixStride, rowMajor, qualifiers };
  }

  private initializer(type: Type): Initializer {
    const { tokens } = this;
    const { span } = tokens;
    const misfit = (): Error => tokens.error('this initialiser does not fit its type', span);
    if (tokens.accept('zero')) return 'zero';
    if (!isAggregate(type)) {
      const value = this.value();
      if (value.type.shape !== type.shape || value.op.kind === 'deref') throw misfit();
      return value;
    }
    if (this.typeSizes.of(type).values > MAX_CONSTANT_VALUES) {
      throw tokens.error(`a constant holds at most ${MAX_CONSTANT_VALUES} values`, span);
    }
    tokens.expect('{');
    let count = 0;
    const parts = tokens.list('}', () => {
      if (count === childCount(type)) throw misfit();
      return this.initializer(childType(type, count++));
    });
    if (count < childCount(type)) throw misfit();
    return parts;
  }
}

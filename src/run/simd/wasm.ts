/** Writes WebAssembly's binary format: as much of it as the engine needs. */

/** The instructions outside the SIMD proposal. */
export const enum Wasm {
  Block = 0x02,
  Loop = 0x03,
  If = 0x04,
  Else = 0x05,
  End = 0x0b,
  Br = 0x0c,
  BrIf = 0x0d,
  Return = 0x0f,
  Call = 0x10,
  Select = 0x1b,
  LocalGet = 0x20,
  LocalSet = 0x21,
  LocalTee = 0x22,
  Load = 0x28,
  Store = 0x36,
  Const = 0x41,
  Eqz = 0x45,
  Eq = 0x46,
  LessUnsigned = 0x49,
  Add = 0x6a,
  Sub = 0x6b,
  Mul = 0x6c,
  And = 0x71,
  Or = 0x72,
  Shl = 0x74,
  ShrUnsigned = 0x76,
  SimdPrefix = 0xfd,
  AtomicPrefix = 0xfe,
}

/** The SIMD instructions that are written by hand. Those that map vectors to a vector are in operations.ts. */
export const enum Simd {
  Load = 0,
  Load8Splat = 7,
  Load32Splat = 9,
  Store = 11,
  Shuffle = 13,
  Splat = 17,
  ExtractLane = 27,
  ReplaceLane = 28,
  Or = 80,
  Xor = 81,
  AnyTrue = 83,
  Load8Lane = 84,
  Load16Lane = 85,
  Store8Lane = 88,
  Store32Lane = 90,
  Store64Lane = 91,
  Load64Zero = 93,
  Bitmask = 164,
}

export const enum ValueType {
  Integer = 0x7f,
  Vector = 0x7b,
}

/** What is imported or exported. */
const enum Kind {
  Function = 0,
  Memory = 2,
}

const HAS_MAXIMUM = 1;
const IS_SHARED = 2;
const FUNCTION_TYPE = 0x60;
const NO_RESULT = 0x40;

export class Code {
  readonly bytes: number[] = [];

  byte(value: number): this {
    this.bytes.push(value);
    return this;
  }

  unsigned(value: number): this {
    for (; value >= 0x80; value >>>= 7) this.byte((value & 0x7f) | 0x80);
    return this.byte(value);
  }

  /** Pushes a 32-bit integer. */
  constant(value: number): this {
    this.byte(Wasm.Const);
    for (value |= 0; value < -0x40 || value >= 0x40; value >>= 7) this.byte((value & 0x7f) | 0x80);
    return this.byte(value & 0x7f);
  }

  /** An instruction with one index: of a local, a function or a label. */
  indexed(instruction: Wasm | Kind, index: number): this {
    return this.byte(instruction).unsigned(index);
  }

  get(local: number): this {
    return this.indexed(Wasm.LocalGet, local);
  }

  set(local: number): this {
    return this.indexed(Wasm.LocalSet, local);
  }

  tee(local: number): this {
    return this.indexed(Wasm.LocalTee, local);
  }

  /** Opens a block, a loop or an if. */
  open(construct: Wasm): this {
    return this.byte(construct).byte(NO_RESULT);
  }

  simd(instruction: number): this {
    return this.byte(Wasm.SimdPrefix).unsigned(instruction);
  }

  /** What follows a load or a store. Only atomics must state their alignment. */
  offset(bytes: number, alignmentLog2 = 0): this {
    return this.byte(alignmentLog2).unsigned(bytes);
  }

  /** A load or a store of one item of a vector. */
  itemAccess(instruction: number, offset: number, item: number): this {
    return this.simd(instruction).offset(offset).byte(item);
  }

  /** Appends `part` after its length. */
  sized(part: Code): this {
    return this.unsigned(part.bytes.length).append(part);
  }

  append({ bytes }: Code): this {
    for (let i = 0; i < bytes.length; i++) this.bytes.push(bytes[i]);
    return this;
  }

  name(text: string): this {
    this.unsigned(text.length);
    for (let i = 0; i < text.length; i++) this.byte(text.charCodeAt(i));
    return this;
  }
}

/** Its parameters and its result are 32-bit integers. */
export interface WasmFunction {
  readonly params: number;
  readonly hasResult: boolean;
  readonly locals: readonly ValueType[];
  readonly code: Code;
  readonly exportAs?: string;
}

const enum Section {
  Type = 1,
  Import = 2,
  Function = 3,
  Export = 7,
  Code = 10,
}

const MOST_PARAMS = 4;
const typeIndex = (params: number, hasResult: boolean): number => 2 * params + Number(hasResult);

/** Function 0 is the import `engine.host`, which takes three integers. */
export const HOST_FUNCTION = 0;

/** A module that imports `engine.host` and `engine.memory`, and whose own functions are numbered from 1. */
export function assemble(
  functions: readonly WasmFunction[],
  memory: { shared: boolean; maxPages: number },
): Uint8Array {
  const out = new Code();
  for (const byte of [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]) out.byte(byte);

  const types = new Code().unsigned(typeIndex(MOST_PARAMS, true) + 1);
  for (let index = 0; index <= typeIndex(MOST_PARAMS, true); index++) {
    types.byte(FUNCTION_TYPE);
    for (const count of [index >> 1, index & 1]) {
      types.byte(count);
      for (let i = 0; i < count; i++) types.byte(ValueType.Integer);
    }
  }
  out.byte(Section.Type).sized(types);

  const imports = new Code().unsigned(2);
  imports.name('engine').name('host').byte(Kind.Function).unsigned(typeIndex(3, false));
  imports.name('engine').name('memory').byte(Kind.Memory);
  const limits = memory.shared ? HAS_MAXIMUM | IS_SHARED : HAS_MAXIMUM;
  imports.byte(limits).unsigned(1).unsigned(memory.maxPages);
  out.byte(Section.Import).sized(imports);

  const signatures = new Code().unsigned(functions.length);
  const exports = new Code().unsigned(functions.filter(({ exportAs }) => exportAs !== undefined).length);
  const bodies = new Code().unsigned(functions.length);
  functions.forEach(({ params, hasResult, locals, code, exportAs }, i) => {
    signatures.unsigned(typeIndex(params, hasResult));
    if (exportAs !== undefined) exports.name(exportAs).indexed(Kind.Function, i + 1);
    const declarations = new Code().unsigned(locals.length);
    for (const type of locals) declarations.unsigned(1).byte(type);
    bodies.unsigned(declarations.bytes.length + code.bytes.length + 1);
    bodies.append(declarations).append(code).byte(Wasm.End);
  });
  out.byte(Section.Function).sized(signatures);
  out.byte(Section.Export).sized(exports);
  out.byte(Section.Code).sized(bodies);
  return new Uint8Array(out.bytes);
}

/** The types and the memory of random source. A value is its scalars in a row, and a bool is 0 or 1. */

export type Language = 'glsl' | 'wgsl';

export interface Shape extends Record<Language, string> {
  readonly kind: 'scalar' | 'vector' | 'array' | 'struct';
  readonly children: readonly Shape[];
  /** How many scalars it has. */
  readonly size: number;
}

function shape(kind: Shape['kind'], glsl: string, wgsl: string, children: Shape[] = []): Shape {
  return { kind, glsl, wgsl, children, size: children.reduce((total, { size }) => total + size, 0) || 1 };
}

// Each length is a power of two, so that a mask keeps an index in range.
export const INT = shape('scalar', 'int', 'i32');
export const BOOL = shape('scalar', 'bool', 'bool');
export const PAIR = shape('vector', 'ivec2', 'vec2i', [INT, INT]);
export const QUAD = shape('vector', 'ivec4', 'vec4<i32>', [INT, INT, INT, INT]);
const LIST = shape('array', 'int[4]', 'array<i32, 4>', [INT, INT, INT, INT]);
const PAIRS = shape('array', 'ivec2[2]', 'array<vec2i, 2>', [PAIR, PAIR]);
/** It has no padding in a buffer. */
export const RECORD = shape('struct', 'Record', 'Record', [QUAD, LIST, PAIR, INT, INT]);
export const RECORDS = shape('array', 'Record[2]', 'array<Record, 2>', [RECORD, RECORD]);

export const SHAPES = [INT, INT, INT, INT, BOOL, PAIR, PAIR, QUAD, LIST, PAIRS, RECORD];

export function holds(outer: Shape, inner: Shape): boolean {
  return outer === inner || outer.children.some((child) => holds(child, inner));
}

/** Whether it holds the shape other than as a component of a vector, at which nothing can point. */
export function holdsWhole(outer: Shape, inner: Shape): boolean {
  return outer === inner || (outer.kind !== 'vector' && outer.children.some((child) => holdsWhole(child, inner)));
}

/** A piece of source, and what the language says that it does. */
export interface Code<Result> {
  readonly text: string;
  run(): Result;
}

export type Expression = Code<number[]>;

/** Some of the scalars of a variable. */
export class Place {
  constructor(
    private readonly cells: number[],
    private readonly offsets = [...cells.keys()],
  ) {}

  read(): number[] {
    return this.offsets.map((offset) => this.cells[offset]);
  }

  write(value: number[]): number[] {
    for (const [i, offset] of this.offsets.entries()) this.cells[offset] = value[i];
    return value;
  }

  part(positions: number[]): Place {
    return new Place(
      this.cells,
      positions.map((position) => this.offsets[position]),
    );
  }
}

/** Something in scope. Nothing recurses, so each has one place at a time. */
export interface Variable {
  readonly name: string;
  readonly shape: Shape;
  readonly isWritable: boolean;
  readonly space: 'function' | 'private' | 'storage';
  /** For a WGSL pointer: the variable that it points into, if that is known. */
  readonly root?: Variable;
  readonly isPointer?: boolean;
  place: Place;
}

export type Role = 'in' | 'out' | 'inout' | 'pointer';

export interface Callee {
  readonly name: string;
  readonly parameters: readonly { readonly role: Role; readonly variable: Variable }[];
  readonly result: Shape | null;
  /** The most statements that one call runs. */
  readonly cost: number;
  /** Runs the body, once the parameters have their places. */
  run(): number[];
}

/** The ALU operations whose result type follows from their sources. Each is also a method of the builder. */
export * from './float.ts';
export * from './geometry.ts';
export * from './hardware.ts';
export * from './indexing.ts';
export * from './integer.ts';
export * from './packing.ts';

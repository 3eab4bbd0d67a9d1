/** Every opcode. Import as a namespace: `import * as Op from './ops.ts'`, then `instr.op === Op.fadd`. */
export * from './ops/arithmetic.ts';
export * from './ops/conversion.ts';
export * from './ops/intrinsics.ts';
export * from './ops/io.ts';
export * from './ops/memory.ts';
export * from './ops/registers.ts';
export * from './ops/structure.ts';
export * from './ops/textures.ts';

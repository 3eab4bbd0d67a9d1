export { readGlslProgram } from './read/link/program.ts';
export { checkGlsl, type GlslReadOptions, readGlsl } from './read/read.ts';
export { writeGlsl } from './write/write.ts';

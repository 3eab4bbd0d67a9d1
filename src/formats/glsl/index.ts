export { checkGlsl, type GlslReadOptions, type GlslUnit, readGlsl } from './read/read.ts';
export { writeGlsl } from './write/write.ts';

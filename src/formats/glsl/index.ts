export { checkGlsl, type GlslReadOptions, type GlslUnit, readGlsl } from './read/read.ts';

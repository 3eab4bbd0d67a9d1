export { readWgsl } from './read/read.ts';
export { type WgslOptions, writeWgsl } from './write/write.ts';

export { readWgsl } from './read/read.ts';

export { readTgsi } from './read/read.ts';
export { writeTgsi } from './write/write.ts';

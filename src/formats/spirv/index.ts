export { readSpirv } from './read/module.ts';
export { writeSpirv } from './write/module.ts';

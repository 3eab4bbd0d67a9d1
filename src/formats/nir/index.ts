export { printModule as writeNir } from '../../ir/print.ts';
export { readNir } from './read.ts';

export { reflect } from './reflect.ts';
export * from './reflection.ts';
export { type Stats, statsOf } from './stats.ts';
export { writeTypeScript } from './typescript.ts';
export { bindGroupLayouts } from './webgpu.ts';

export { reflect } from './reflect.ts';
export * from './reflection.ts';
export { writeTypeScript } from './typescript.ts';
export { bindGroupLayouts } from './webgpu.ts';

export * from './all.ts';
export * from './manager.ts';
export * from './pass.ts';

export * from './all.ts';
export * from './manager.ts';
export * from './pass.ts';
export * from './rules/matcher.ts';
export * from './rules/rule-set.ts';

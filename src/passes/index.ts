export * from './all.ts';
export * from './manager.ts';
export * from './pass.ts';
export * from './registers/check.ts';
export { removeRegisters } from './registers/regs-to-ssa.ts';
export { phisToRegs, ssaDefsToRegs } from './registers/to-regs.ts';
export * from './registers/view.ts';
export * from './rules/matcher.ts';
export * from './rules/rule-set.ts';

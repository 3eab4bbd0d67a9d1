/** The passes that a function may hold registers for. Every other pass needs SSA. */
export { fromSsa } from './from-ssa.ts';
export { legacyTrivialize } from './legacy.ts';
export { localsToRegs } from './locals-to-regs.ts';
export { regsToSsa } from './regs-to-ssa.ts';
export { trivializeRegisters } from './trivialize.ts';
export { vecToRegs } from './vec-to-regs.ts';

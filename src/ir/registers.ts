/** Making and recognising register instructions. */
import type { Builder } from './builder.ts';
import { Flag, type Instr, type Use, type Value } from './instr.ts';
import type { Func } from './module.ts';
import * as Op from './ops/registers.ts';
import { fullMask } from './swizzle.ts';
import { type Type, VOID } from './types.ts';

/** A `decl_reg`. Its uses are all the accesses. */
export type Register = Instr;

export function isRegisterLoad({ op }: Instr): boolean {
  return op === Op.load_reg || op === Op.load_reg_indirect;
}

export function isRegisterStore({ op }: Instr): boolean {
  return op === Op.store_reg || op === Op.store_reg_indirect;
}

/** The dynamic index of a register load or store, if it has one. */
export function registerIndex(access: Instr): Use | null {
  return access.op === Op.load_reg_indirect
    ? access.use(1)
    : access.op === Op.store_reg_indirect
      ? access.use(2)
      : null;
}

/** Adds a register at the very start of the function, an array if it has a `length`. It is divergent. */
export function declareRegister(fn: Func, type: Type, name = '', length = 0): Register {
  const register = fn.module.create(Op.decl_reg, type);
  register.name = name;
  if (length > 0) register.attrs = { length };
  fn.start.insert(register, fn.start.first);
  return register;
}

/** In the order in which `declareRegister` added them. */
export function registersOf(fn: Func): Register[] {
  return fn.start
    .instructions()
    .filter(({ op }) => op === Op.decl_reg)
    .reverse();
}

/** Reads element `base` + `index`. The load is as divergent as the register, or as the index. */
export function loadRegister(b: Builder, register: Register, base = 0, index: Value | null = null): Value {
  const load = b.create(index === null ? Op.load_reg : Op.load_reg_indirect, register.type).addSource(register);
  load.flags = register.flags & (index === null ? Flag.Uniform : index.flags & Flag.Uniform);
  if (index !== null) load.addSource(index);
  if (base !== 0) load.attrs = { base };
  return load;
}

export function storeRegister(
  b: Builder,
  register: Register,
  value: Value,
  mask = fullMask(register.type.components),
  base = 0,
  index: Value | null = null,
): Instr {
  const store = b.create(index === null ? Op.store_reg : Op.store_reg_indirect, VOID);
  store.addSource(register).addSource(value);
  store.flags = Flag.None;
  store.imm = mask;
  if (index !== null) store.addSource(index);
  if (base !== 0) store.attrs = { base };
  return store;
}

/** The operations that hold the IR together: moves, derefs, calls, phis and jumps. */
import { alu, Opcode, Trait } from './define.ts';

/** Its source, swizzled. */
export const mov = alu('mov', 't -> t', (a: bigint) => a);
/** A vector of one-channel sources. */
export const vec = alu('vec', 'tx1 -> tx*', null, Trait.Variadic);
/** A matrix of columns. */
export const mat = alu('mat', 'fx* -> fxm', null, Trait.Variadic);
/** Column `imm` of a matrix. */
export const column = alu('column', 'fxm -> fx*', null);
/** The same bits in components of another size, lowest first. Between equal sizes no instruction is needed. */
export const bitcast = alu('bitcast', 'tx* -> t*x*', null);

export const constant = new Opcode('constant', 'constant', '-> t*xm', Trait.Pure);
export const undef = new Opcode('undef', 'undef', '-> t*xm', Trait.Pure);
export const param = new Opcode('param', 'input', '-> t*xm', Trait.None);
/** Set when the pipeline is made, by its `specId` or name. Its source, if it has one, is the default. */
export const spec_constant = new Opcode('spec_constant', 'input', 't -> t', Trait.Variadic);
export const phi = new Opcode('phi', 'phi', 'txm -> txm', Trait.CanEliminate | Trait.Variadic);
export const call = new Opcode('call', 'call', 't*xm -> t*xm', Trait.Variadic);
export const branch = new Opcode('branch', 'branch', 't*x1 -> v', Trait.None);

export const deref_var = new Opcode('deref_var', 'deref', '-> d', Trait.Pure);
/** Member `imm` of a struct. */
export const deref_member = new Opcode('deref_member', 'deref', 'd -> d', Trait.Pure);
/** An element of an array, a column of a matrix, or a component of a vector. */
export const deref_array = new Opcode('deref_array', 'deref', 'd n*x1 -> d', Trait.Pure);
/** Every element of an array. Only `copy_deref` takes one, with a matching wildcard on its other side. */
export const deref_wildcard = new Opcode('deref_wildcard', 'deref', 'd -> d', Trait.Pure);
/** The global memory at an address. */
export const deref_cast = new Opcode('deref_cast', 'deref', 'u64x1 -> d', Trait.Pure);

/** Leaves the innermost loop or switch. */
export const jump_break = new Opcode('break', 'jump', '-> v', Trait.None);
/** Goes where the end of the innermost loop's body goes. */
export const jump_continue = new Opcode('continue', 'jump', '-> v', Trait.None);
/** Leaves the function, with its result as the source if it has one. */
export const jump_return = new Opcode('return', 'jump', 't*xm -> v', Trait.Variadic);
/** Ends the invocation and keeps its outputs. */
export const jump_halt = new Opcode('halt', 'jump', '-> v', Trait.None);
/** Ends the invocation and drops its outputs: GLSL's discard. */
export const jump_terminate = new Opcode('terminate', 'jump', '-> v', Trait.None);

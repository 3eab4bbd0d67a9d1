/** Registers, which exist only once a function has left SSA. docs/registers.md describes them. */
import { intrinsic, Trait } from './define.ts';

/** Yields a handle. Its type and its divergence are the register's, and a `length` makes it an array. */
export const decl_reg = intrinsic('decl_reg', '-> t*xm', Trait.CanEliminate);
/** Reads element `base`, and applies `fabs` and then `fneg`. */
export const load_reg = intrinsic('load_reg', 'txm -> txm', Trait.CanEliminate);
/** Sources: register, index. The index is added to `base`. */
export const load_reg_indirect = intrinsic('load_reg_indirect', 'txm n32x1 -> txm', Trait.CanEliminate);
/** Sources: register, value. Applies `fsat`, and writes the components in `imm`. The value has the full width. */
export const store_reg = intrinsic('store_reg', 'txm txm -> v');
/** Sources: register, value, index. */
export const store_reg_indirect = intrinsic('store_reg_indirect', 'txm txm n32x1 -> v');

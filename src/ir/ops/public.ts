/** `Op` as users import it. It is a module of its own, so that only their bundles hold the object with all the names. */
export * from '../ops.ts';

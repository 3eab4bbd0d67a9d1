/** Limits that every reader keeps to. They are far above real use, and docs/limits.md states them. */

/** How deep control flow may nest. Passes recurse over it, and the call stack must hold them. */
export const MAX_NESTING = 2100;

/** How many instructions inlining may add to a module. */
export const MAX_INLINED_SIZE = 1_000_000;

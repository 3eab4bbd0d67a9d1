/** Limits that every reader keeps to. They are far above real use, and docs/limits.md states them. */

/** How deep control flow may nest: SPIR-V's own limit. Passes recurse over it, and the call stack holds that much. */
export const MAX_NESTING = 1023;

/** How many instructions inlining may add to a module. */
export const MAX_INLINED_SIZE = 1_000_000;

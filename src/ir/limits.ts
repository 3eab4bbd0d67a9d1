/** Limits that more than one format keeps to. They are far above real use, and docs/limits.md states them all. */

/** The bytes of a file in any format, or its characters if it comes as a string. */
export const MAX_FILE_SIZE = 16 << 20;

/** The characters of text that is written, which deep indentation and long names can make far more than the input's. */
export const MAX_OUTPUT_SIZE = 64 << 20;

/** The tokens of GLSL or WGSL, with those of includes and all that macros expand to. */
export const MAX_TOKENS = 1_000_000;

/** How deep control flow may nest: SPIR-V's own limit. Passes recurse over it, and the call stack holds that much. */
export const MAX_NESTING = 1023;

/** How deep structs and arrays may nest: SPIR-V's limit for structs, and Tint's. */
export const MAX_TYPE_DEPTH = 255;

/** The members of a struct, with those of the structs in it. Passes walk a type as a tree, shared parts and all. */
export const MAX_TYPE_MEMBERS = 1 << 16;

/** The scalars, vectors and matrices of a copy or a comparison that has to be made part by part. */
export const MAX_SPLIT_VALUES = 1 << 16;

/** The scalars, vectors and matrices of a constant that is not all zeros. */
export const MAX_CONSTANT_VALUES = 1 << 18;

/** The bytes of a block that GLSL declares or implies. Its offsets are signed integers. */
export const MAX_BLOCK_SIZE = 2 ** 31 - 1;

/** The locations of the inputs, or of the outputs, of a stage. */
export const MAX_LOCATIONS = 1 << 14;

/** The entry points of a module. Each has its own view of what they share, so the work is their number times that. */
export const MAX_ENTRY_POINTS = 1024;

/** How many instructions inlining may add to a module. */
export const MAX_INLINED_SIZE = 300_000;

/**
 * How many instructions one compile may make, counting blocks too. With the limits on input it keeps a compile within
 * a heap of 512 MB, and leaves room for 100,000 statements.
 */
export const MAX_INSTRUCTIONS = 750_000;

/** What each member of a variable's type, and each value of a constant struct or array, counts towards that. */
export const PART_WEIGHT = 1 / 8;

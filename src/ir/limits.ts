/** Limits that more than one format keeps to. They are far above real use, and docs/limits.md states them all. */

/** The characters of a file of GLSL or WGSL. */
export const MAX_SOURCE_SIZE = 8 << 20;

/** The bytes of SPIR-V, TGSI or NIR text, which take many times as much to say the same. */
export const MAX_MODULE_SIZE = 64 << 20;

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

/** The locations of one input or output. */
export const MAX_LOCATIONS = 1 << 14;

/** How many instructions inlining may add to a module. */
export const MAX_INLINED_SIZE = 1_000_000;

/** How many instructions one compile may make. It stops what stays within each of the other limits many times over. */
export const MAX_INSTRUCTIONS = 1 << 22;

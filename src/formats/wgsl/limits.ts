/** The elements of an array outside a storage buffer, as in Tint. */
export const MAX_ARRAY_LENGTH = 65535;

/** The most bytes of a constant, or of a variable outside storage buffers. It bounds the work of spelling one out. */
export const MAX_VALUE_BYTES = 1 << 24;

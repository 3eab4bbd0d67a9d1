/** The elements of an array outside a storage buffer, as in Tint. */
export const MAX_ARRAY_LENGTH = 65535;

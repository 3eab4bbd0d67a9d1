/** Limits on what runs on the CPU. docs/limits.md states them. */

/** The pixels or texels along one side of a picture or a texture. */
export const MAX_IMAGE_SIZE = 16_384;

/** The invocations of one workgroup, which all run at once. */
export const MAX_WORKGROUP_SIZE = 16_384;

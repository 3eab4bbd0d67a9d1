export { checkTarget, formatViolation, type Violation } from './check.ts';
export { PROFILES } from './named.ts';
export { OPERATION_GROUPS, USUALLY_LACKING } from './operations.ts';
export { lowerForTarget, type TargetOptions } from './pipeline.ts';
export type { Operation, Profile, Quirk, TextureProfile } from './profile.ts';
export * from './profiles/all.ts';

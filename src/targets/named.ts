import { UsageError } from '../ir/diagnostics.ts';
import type { Profile } from './profile.ts';
import * as builtIn from './profiles/all.ts';
import { Target } from './target.ts';

/** The built-in profiles, by name. */
export const PROFILES: ReadonlyMap<string, Profile> = new Map(
  Object.values(builtIn).map((profile) => [profile.name, profile]),
);

/** What follows from a profile is worked out once. Profiles never change, so no compile affects the next. */
const targets = new WeakMap<Profile, Target>();

/** The target for a profile, or for the name of a built-in one. */
export function targetOf(choice: string | Profile): Target {
  const profile = typeof choice === 'string' ? PROFILES.get(choice) : choice;
  if (profile === undefined) {
    throw new UsageError(`there is no target '${choice}'; there are ${[...PROFILES.keys()].join(', ')}`);
  }
  if (!targets.has(profile)) targets.set(profile, new Target(profile));
  return targets.get(profile)!;
}

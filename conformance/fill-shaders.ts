/** The fragment shaders that `mesa-gl fill` can draw: the shared workloads, and the project's own. */
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { SHARED } from './suite.ts';

const shadersIn = (cwd: string): string[] => globSync('*.frag', { cwd, absolute: true }).sort();

export const sharedShaders = (): string[] => shadersIn(`${SHARED}/tools/shaders`);
export const ownShaders = (): string[] => shadersIn(resolve(import.meta.dirname, '../bench/shaders'));
export const fillShaders = (): string[] => [...sharedShaders(), ...ownShaders()];

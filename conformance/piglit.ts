/** The parts of piglit's files. */
import type { Stage } from 'nir-ts/ir';

export const STAGE_BY_EXTENSION: Record<string, Stage> = {
  vert: 'vertex',
  tesc: 'tess_control',
  tese: 'tess_eval',
  geom: 'geometry',
  frag: 'fragment',
  comp: 'compute',
};

export const STAGE_BY_TITLE: Record<string, Stage> = {
  vertex: 'vertex',
  'tessellation control': 'tess_control',
  'tessellation evaluation': 'tess_eval',
  geometry: 'geometry',
  fragment: 'fragment',
  compute: 'compute',
};

/** The sections of a shader test. Each begins with the line of its title, and has a stage if it is a shader. */
export function sectionsOf(test: string): { text: string; stage: Stage | undefined }[] {
  return test
    .split(/^(?=\[[a-z][\w ]*\])/m)
    .map((text) => ({ text, stage: STAGE_BY_TITLE[/^\[(.*) shader\]/.exec(text)?.[1] ?? ''] }));
}

/** The version of the shaders of a test that have no `#version`. */
export function defaultVersionOf(test: string): string {
  const [, es, major = '1', minor = '10'] = /^\s*GLSL( ES)? >= *(\d)\.(\d\d)/m.exec(test) ?? [];
  return `${major}${minor}${es && major !== '1' ? ' es' : ''}`;
}

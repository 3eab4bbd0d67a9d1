/** Compiles and links the shaders of a test. */
import type { ProgramUnit } from '../../formats/format.ts';
import { readGlslProgram } from '../../formats/glsl/read/link/program.ts';
import type { GlslReadOptions } from '../../formats/glsl/read/read.ts';
import type { Stage } from '../../ir/attributes.ts';
import type { Module } from '../../ir/module.ts';
import { linesUnder, type Section, Verdict } from './parse.ts';

export type TestProgram = Map<Stage, Module>;

const PASSTHROUGH = `#if __VERSION__ >= 130
in vec4 piglit_vertex;
#else
attribute vec4 piglit_vertex;
#endif
void main() { gl_Position = piglit_vertex; }`;

/** What OpenGL does for a stage that a program lacks, without lighting and texturing. */
const FIXED_FUNCTION = {
  vertex: `void main() {
    gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex;
    gl_ClipVertex = gl_Vertex;
    gl_FrontColor = gl_Color;
    gl_TexCoord[0] = gl_MultiTexCoord0;
  }`,
  fragment: 'void main() { gl_FragColor = gl_Color; }',
};

const OTHER_SECTIONS = ['require', 'test', 'vertex data'];

function link(units: readonly ProgramUnit[], options: GlslReadOptions): TestProgram {
  const modules = readGlslProgram(units, { ...options, keepsDepthMode: true });
  return new Map(modules.map((module) => [module.entry.stage, module]));
}

/** Diagnostics have the lines of the test's file. */
export function linkSections(sections: readonly Section[], { filename, ...options }: GlslReadOptions): TestProgram {
  const units = sections
    .filter(({ title }) => !OTHER_SECTIONS.includes(title))
    .map(({ title, number, lines }) => {
      const [, stage, isPassthrough] = /^(vertex|fragment) shader( passthrough)?$/.exec(title) ?? [];
      if (stage === undefined) throw new Verdict('skip', `the section [${title}] is not supported`);
      const source = isPassthrough ? PASSTHROUGH : '\n'.repeat(number) + lines.map(({ text }) => `${text}\n`).join('');
      return { stage: stage as Stage, filename, source };
    });
  // A test that expects an error asks what the specification says, and not what drivers let pass.
  const strict = linesUnder(sections, 'test').some(({ text }) => text === 'link error');
  return units.length === 0 ? new Map() : link(units, { ...options, strict });
}

export function stageOrDefault(program: TestProgram, stage: 'vertex' | 'fragment'): Module {
  return program.get(stage) ?? link([{ stage, source: FIXED_FUNCTION[stage] }], { defaultVersion: '110' }).get(stage)!;
}

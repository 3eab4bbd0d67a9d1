/** GLSL output before glslang and lavapipe. `FULL=1` runs every module through spirv-same, not a sample. */

import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { type CompileOptions, compile } from 'nir-ts';
import { compareFolders, type SharedCase, sharedCases, tally, wordsFault } from '../results.ts';
import {
  type CorpusFile,
  corpus,
  failureOf,
  type Report,
  SHARED,
  type Suite,
  save,
  scratchFolder,
  tool,
} from '../suite.ts';

const SAMPLED = process.env.FULL ? 1 : 6;
const EXTENSIONS: Record<string, string> = {
  vertex: 'vert',
  tess_control: 'tesc',
  tess_eval: 'tese',
  geometry: 'geom',
  fragment: 'frag',
  compute: 'comp',
};

const VARIANTS: Record<string, CompileOptions> = {
  optimised: {},
  unoptimised: { optimize: false },
  minified: { minify: true },
};

/** glslang has no GL_NV_image_formats, and declares the built-ins of the other only from 4.40 on. */
const BEYOND_GLSLANG = /GL_NV_image_formats|^#version 330.*GL_ARB_shader_draw_parameters/s;

function mesaFault(path: string): string | null {
  const { ok, stderr } = tool('mesa-gl', ['nir', path]);
  return ok ? null : stderr.trim();
}

interface Written {
  name: string;
  path: string;
}

/** Translates files into one folder, and checks all of them in one run of a judge. */
class Batch {
  readonly folder = scratchFolder();
  readonly written: Written[] = [];

  constructor(private readonly report: Report) {}

  add(name: string, file: string, options: CompileOptions): Written | null {
    const failure = failureOf(() => {
      const { code, reflection } = compile(readFileSync(file), { filename: file, to: 'glsl', ...options });
      const path = `${this.folder}/${this.written.length}.${EXTENSIONS[reflection.entryPoints[0].stage]}`;
      this.written.push({ name, path: save(path, code) });
      return null;
    });
    if (failure !== null) this.report(name, failure.replace(`${SHARED}/`, ''));
    return failure === null ? this.written.at(-1)! : null;
  }

  /** Makes PATH.spv of each file with glslang, reports those that fail, and returns the others. */
  toSpirv(): Written[] {
    const files = this.written.map(({ path }) => basename(path));
    const { stderr } = tool('env', ['-C', this.folder, 'glslc', '-c', '--target-env=vulkan1.2', ...files]);
    return this.written.filter(({ name, path }) => {
      if (existsSync(`${path}.spv`)) return true;
      this.report(
        name,
        stderr.split('\n').find((line) => line.startsWith(`${basename(path)}:`) && line.includes('error')) ?? stderr,
      );
      return false;
    });
  }

  /** Has glslang check each file as OpenGL's, or Mesa where glslang does not know an extension. */
  validate(): void {
    if (this.written.length === 0) return;
    const { stdout } = tool(
      'glslang',
      this.written.map(({ path }) => path),
    );
    const sections = stdout.split(`${this.folder}/`);
    for (const { name, path } of this.written) {
      const section = sections.find((text) => text.startsWith(basename(path)));
      const isForMesa = BEYOND_GLSLANG.test(readFileSync(path, 'utf8'));
      this.report(name, isForMesa ? mesaFault(path) : section?.match(/ERROR.*/)?.[0]);
    }
  }
}

function roundTrips(report: Report): void {
  const batch = new Batch(report);
  const [originals, results] = [scratchFolder(), scratchFolder()];
  const sources = new Map<string, string>();
  corpus('spirv').forEach(({ path, file }, index) => {
    batch.add(path, file, Object.values(VARIANTS)[Math.floor(index / 6) % 3]);
    if (index % SAMPLED === 0) sources.set(path, file);
  });
  for (const { name, path } of batch.toSpirv()) {
    if (!sources.has(name)) report(name);
    else {
      save(`${originals}/${name}`, readFileSync(sources.get(name)!));
      save(`${results}/${name}`, readFileSync(`${path}.spv`));
    }
  }
  const comparisons = compareFolders(originals, results, '--jobs', '2');
  for (const { path, fault } of comparisons) report(path.replace(`${originals}/`, ''), fault);
  console.log(`  SPIR-V to GLSL and back: ${tally(comparisons)}`);
}

function selfChecks(report: Report): void {
  const batch = new Batch(report);
  const shaders = new Map<string, SharedCase>();
  for (const shader of sharedCases()) {
    for (const [variant, options] of Object.entries(VARIANTS)) {
      const name = `cases/${shader.name}, ${variant}`;
      batch.add(name, shader.file, { ...options, glslVersion: 'vulkan' });
      shaders.set(name, shader);
    }
  }
  for (const { name, path } of batch.toSpirv()) {
    report(name, wordsFault('spirv-words', `${path}.spv`, shaders.get(name)!));
  }
}

function entryPointsOf({ file }: CorpusFile): string[] {
  const { reflection } = compile(readFileSync(file), { filename: file, to: 'nir', optimize: false });
  return reflection.entryPoints.map(({ name }) => name);
}

function otherSources(report: Report): void {
  const [opengl, vulkan] = [new Batch(report), new Batch(report)];
  corpus('glsl').forEach(({ path, file, client }, index) => {
    const minify = index % 2 === 1;
    if (client === 'opengl') opengl.add(`${path} in its own version`, file, { minify });
    if (client === 'vulkan' || index % 3 === 0) {
      vulkan.add(`${path} for Vulkan`, file, { glslVersion: 'vulkan', minify });
    }
    if (client === 'webgl2' && index % 3 === 1) opengl.add(`${path} as 330`, file, { glslVersion: '330', minify });
  });
  corpus('wgsl').forEach((source, index) => {
    const { path, file, stage } = source;
    for (const entry of entryPointsOf(source)) {
      vulkan.add(`${path} ${entry} for Vulkan`, file, { entry, minify: index % 2 === 1 });
      const glslVersion = stage === 'comp' ? '310 es' : ['310 es', '450'][index % 2];
      if (source.source !== 'naga') opengl.add(`${path} ${entry} as ${glslVersion}`, file, { entry, glslVersion });
    }
  });
  opengl.validate();
  for (const { name } of vulkan.toSpirv()) report(name);
}

const suite: Suite = (report) => {
  selfChecks(report);
  otherSources(report);
  roundTrips(report);
};

export default suite;

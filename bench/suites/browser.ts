/** From a cold page to a three.js PBR shader in WGSL, beside the glslang and twgsl of Babylon.js. */
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { SHARED, save, scratchFolder, tool } from '../../conformance/suite.ts';
import { median, sum } from '../measure.ts';
import { nirTranslator, type PageTiming, type Translator, withBrowser } from '../page.ts';
import { ms, Table } from '../table.ts';

const SHADER = `${SHARED}/corpus/glsl/three/standard-gltf.frag`;
const ASSETS = new URL('assets/', import.meta.resolve('@babylonjs/core'));
const ROUNDS = 5;

/** Babylon.js loads the two one after the other. Both at once is faster, so that is what is timed. */
function babylon(): Translator {
  const names = ['glslang', 'twgsl'].flatMap((name) => [`${name}/${name}.js`, `${name}/${name}.wasm`]);
  return {
    files: Object.fromEntries(names.map((name) => [name, readFileSync(new URL(name, ASSETS))])),
    load: `const start = (name) => script(name + '/' + name + '.js').then(() => self[name](name + '/' + name + '.wasm'));
      const [front, back] = await Promise.all(['glslang', 'twgsl'].map(start));
      return (source) => back.convertSpirV2WGSL(front.compileGLSL(source, 'fragment'));`,
  };
}

/**
 * That glslang takes only Vulkan's GLSL, with samplers apart from textures, which Babylon.js makes by rewriting text.
 * So does this, before any clock starts, and both translators get the result.
 */
function forVulkan(source: string): string {
  let [binding, location] = [0, 0];
  const place = (): string => `layout(binding = ${binding++}) uniform`;
  const splitSampler = (_: string, kind: string, name: string): string =>
    `${place()} texture${kind} ${name}Texture; ${place()} sampler ${name}Sampler;
    #define ${name} sampler${kind}(${name}Texture, ${name}Sampler)`;
  return source
    .replace('#version 300 es', '#version 450')
    .replace(/^#define texture(2D|Cube) texture$/gm, '')
    .replace(/\btexture(2D|Cube)\(/g, 'texture(')
    .replace(/^\s*uniform (?!sampler)(\w+ \w+(\[.*\])?;)/gm, (_, member) => `${place()} Block${binding} { ${member} };`)
    .replace(/^\s*uniform sampler(\w+) (\w+);/gm, splitSampler)
    .replace(/^\s*varying /gm, () => `layout(location = ${location++}) in `);
}

export default async function browser(): Promise<void> {
  const source = forVulkan(readFileSync(SHADER, 'utf8'));
  const table = new Table({ Translator: 17 }, ['Gzipped', 'Loading', 'To the first WGSL', 'Again']);
  await withBrowser(async (timePage) => {
    for (const [label, translator] of Object.entries({ nir: nirTranslator(), 'glslang and twgsl': babylon() })) {
      const timings: PageTiming[] = [];
      for (let round = 0; round < ROUNDS; round++) timings.push(await timePage(translator, source, 5));
      const { code } = timings[0];
      const { ok, stdout } = tool('wgsl-check', [save(`${scratchFolder()}/shader.wgsl`, code)]);
      if (!ok || !code.includes('@fragment')) throw new Error(`${label} gave no valid fragment shader: ${stdout}`);
      const kilobytes = sum(Object.values(translator.files).map((file) => gzipSync(file).length)) / 1024;
      const medians = (['load', 'cold', 'warm'] as const).map((part) => median(timings.map((timing) => timing[part])));
      table.row(label, `${kilobytes.toFixed(0)} KB`, ...medians.map(ms));
    }
  });
}

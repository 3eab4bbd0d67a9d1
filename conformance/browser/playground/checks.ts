/** What the playground must do, by the name of each check. They throw when they fail. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { type CompileOptions, compile } from 'nir-ts';
import { PROFILES } from 'nir-ts/targets';
import { ENGINES, OUTPUTS, type Settings, TABS } from '../../../playground/settings.ts';
import { fragmentOf, type Visitor } from './visitor.ts';

const source = `#version 300 es
precision highp float;
uniform float gain;
in vec2 uv;
out vec4 color;
void main() {
  float sum = 0.0;
  while (sum < gain) sum += exp(uv.x);
  color = vec4(sum * 1.0, sin(uv.y), 0.0, 1.0);
}`;

const example = (file: string): string =>
  readFileSync(`${import.meta.dirname}/../../../playground/examples/${file}`, 'utf8');

const compiled = (options: CompileOptions): Buffer => {
  const { code } = compile(source, { filename: 'shader.frag', ...options });
  return typeof code === 'string' ? Buffer.from(code) : Buffer.from(code.buffer, code.byteOffset, code.byteLength);
};

/** Of 255. Engines round differently, which moves single pixels of a fractal. */
const MEAN_DIFFERENCE = 1;

async function checkPicture(visitor: Visitor, settings: Partial<Settings>): Promise<void> {
  const pictures: number[][] = [];
  for (const engine of ENGINES) {
    await visitor.follow({ ...settings, engine });
    assert.equal(await visitor.text('#picture-note'), '');
    pictures.push(await visitor.picture());
  }
  assert(new Set(pictures[0]).size > 100, 'the picture is plain');
  pictures.forEach((picture, engine) => {
    const mean = picture.reduce((sum, value, i) => sum + Math.abs(value - pictures[0][i]), 0) / picture.length;
    assert(mean < MEAN_DIFFERENCE, `${ENGINES[engine]} differs from ${ENGINES[0]} by ${mean}`);
  });
}

const HOSTILE = '"><img src=x onerror=alert(1)><script>alert(2)</script>';

export const CHECKS: Record<string, (visitor: Visitor) => Promise<void>> = {
  async 'every example compiles'(visitor) {
    const titles = (await visitor.texts('#examples option')).slice(1);
    assert(titles.length > 0);
    await visitor.click('#cpu-engine');
    for (const title of titles) {
      await visitor.choose('#examples', title);
      assert.equal(await visitor.text('#problems'), '', title);
      assert.match(await visitor.text('#status'), /^Compiled/);
    }
  },

  async "each output is the library's"(visitor) {
    await visitor.follow({ source });
    for (const [output, { to, glslVersion }] of OUTPUTS) {
      await visitor.choose('#output', output);
      assert.match(
        await visitor.text('#output-summary'),
        RegExp(` ${compiled({ to, glslVersion }).length.toLocaleString('en')} bytes`),
      );
      if (to === 'spirv' || to === 'wgsl') assert.deepEqual(await visitor.save(), compiled({ to }), output);
    }
    await visitor.choose('#output', 'wgsl');
    await visitor.choose('#target', 'v3d');
    assert.deepEqual(await visitor.save(), compiled({ to: 'nir', target: 'v3d' }));
  },

  async 'an error is underlined as it is typed, and goes when it is undone'(visitor) {
    await visitor.follow({ source });
    await visitor.click('#source .cm-line:nth-child(7)');
    await visitor.page.keyboard.press('End');
    await visitor.page.keyboard.insertText(' sum = gian;');
    await visitor.settle();
    assert.deepEqual(await visitor.texts('#source .cm-lintRange-error'), ['gian']);
    assert.match(await visitor.text('#problems'), /7:26.*did you mean 'gain'/);
    await visitor.page.keyboard.press('ControlOrMeta+z');
    await visitor.settle();
    assert.deepEqual(await visitor.texts('#source .cm-lintRange-error, #problems *'), []);
  },

  async 'lines of the source and of the output mark each other'(visitor) {
    for (const output of ['wgsl', 'glsl 330', 'nir', 'spirv']) {
      await visitor.follow({ source, output });
      await visitor.click('#source .cm-line:nth-child(9)');
      await visitor.page.waitForSelector('#output-listing .linked');
      assert.match(await visitor.text('#output-listing .linked'), output === 'spirv' ? /OpStore/ : /sin/);
      assert.doesNotMatch(await visitor.text('#output-listing .linked'), /exp|OpFAdd/);
      await visitor.page
        .locator('#output-listing .cm-line', { hasText: /exp|OpFAdd/ })
        .hover({ position: { x: 9, y: 9 } });
      assert.match(await visitor.text('#source .linked'), /^ {2}while .*;$/);
    }
  },

  async 'a pass shows what it changed'(visitor) {
    await visitor.follow({ source, tab: 'passes' });
    assert.equal((await visitor.texts('#pass-list .name'))[0], 'read');
    await visitor.click('#pass-list > :has-text("vars_to_ssa")');
    assert.match(await visitor.text('#pass-listing .added'), / = phi /);
    assert.match(await visitor.text('#pass-listing .removed'), /store_deref @sum/);
    assert.doesNotMatch(await visitor.text('#pass-listing .removed'), /store_deref @color|load_deref @uv/);
  },

  async 'a loop is drawn with its edges'(visitor) {
    await visitor.follow({ source, tab: 'flow' });
    assert.deepEqual(await visitor.texts('.node .title'), ['start', 'loop 1', 'block 2', 'block 3', 'end']);
    for (const kind of ['true', 'false', 'back']) assert.equal((await visitor.texts(`.edge.${kind}`)).length, 1, kind);
  },

  async 'each target has its costs or its refusal'(visitor) {
    await visitor.follow({ source, tab: 'costs' });
    assert.deepEqual(await visitor.texts('.refusal'), ['lima-gp has no fragment shaders']);
    assert.deepEqual(await visitor.texts('td.loops'), new Array(PROFILES.size + 1).fill('1'));
  },

  'the three engines draw a Shadertoy shader alike': (visitor) =>
    checkPicture(visitor, { source: example('aurora.frag') }),
  'the three engines draw WGSL alike': (visitor) =>
    checkPicture(visitor, { source: example('julia.wgsl'), extension: 'wgsl' }),
  'the three engines give textures and varyings alike': (visitor) =>
    checkPicture(visitor, { source: example('lens.frag') }),

  async 'an endless loop never reaches the GPU'(visitor) {
    await visitor.follow({ source: source.replace('sum < gain', 'sum > gain - 1.0') });
    assert.match(await visitor.text('#picture-note'), /loop/);
    assert.match(await visitor.text('#status'), /^Compiled/);
    await visitor.follow({ source: 'uniform mediump float x; void main() { while (x == 0.0); }', optimize: false });
    assert.match(await visitor.text('#picture-note'), /loop/);
  },

  async 'the link holds the state'(visitor) {
    const accented = `// Déjà vu 🌊\n${source}`.replace(/^(.*\n)(.*\n)/, '$2$1');
    await visitor.follow({ source: accented });
    await visitor.page.fill('#name', 'héron');
    await visitor.choose('#output', 'glsl 450');
    await visitor.click('#minify');
    await visitor.page.reload();
    await visitor.settle();
    assert.equal(await visitor.text('#source .cm-line'), accented);
    assert.match(await visitor.text('#output-summary'), /^héron\.glsl/);
    assert.deepEqual(await visitor.save(), compiled({ to: 'glsl', glslVersion: '450', minify: true }));
  },

  async 'a SPIR-V file opens as the IR'(visitor) {
    await visitor.follow({ source });
    await visitor.page.setInputFiles('#file', {
      name: 'a.frag.spv',
      mimeType: 'application/octet-stream',
      buffer: compiled({}),
    });
    await visitor.page.waitForSelector('#source .cm-line:has-text("nir 1")');
    await visitor.settle();
    assert.match(await visitor.text('#output-listing'), /sin\(/);
  },

  async 'hostile names and links stay text'(visitor) {
    const name = JSON.stringify(HOSTILE);
    const ir = `nir 1\nvar @${name}: shader_out f32x4 [location=0]\nentry fragment ${name} @f(@${name})\nfn @f() {\n  store_deref @${name}, f32x4(1.0)\n}`;
    const renamed = ir.replaceAll('@f(', `@${JSON.stringify(`f${HOSTILE}`)}(`);
    const places = {
      output: '#output-summary',
      passes: '#pass-listing',
      flow: 'figcaption',
      costs: '#entry',
      interface: '#interface-panel',
    };
    const assertShown = async (selector: string): Promise<void> => {
      assert((await visitor.text(selector)).includes(HOSTILE), selector);
      assert.equal(await visitor.page.locator('body :is(script, img[src=x])').count(), 0, selector);
    };
    for (const tab of TABS) {
      await visitor.follow({ source: renamed, extension: 'nir', output: 'nir', name: HOSTILE, entry: HOSTILE, tab });
      await assertShown(places[tab]);
    }
    await visitor.follow({ source: `#error ${HOSTILE}`, name: HOSTILE });
    assert.match(await visitor.text('#problems'), /<\s*img src/);
    await assertShown('#source');
    await visitor.follow(
      fragmentOf({ source, tab: HOSTILE, output: 'constructor', target: '__proto__', engine: {}, name: 7 }),
    );
    assert.match(await visitor.text('#output-summary'), /^shader\.wgsl/);
  },

  async 'a damaged or huge link is refused'(visitor) {
    for (const fragment of [
      encodeURI(HOSTILE),
      fragmentOf({ source }).slice(0, -9),
      fragmentOf({ source: ' '.repeat(5e6) }),
    ]) {
      await visitor.page.evaluate(() => document.getElementById('notice')!.replaceChildren());
      await visitor.follow(fragment);
      assert.match(await visitor.text('#notice'), /damaged or too large/);
      assert.match(await visitor.text('#output-summary'), /^aurora/);
    }
  },

  async 'a worker that hangs is replaced, and the page answers meanwhile'(visitor) {
    const { page } = visitor;
    await page.clock.install();
    await visitor.follow({ source });
    for (const worker of page.workers()) {
      await worker.evaluate('self.postMessage = () => { for (;;); }');
    }
    await page.click('#fastMath');
    await page.click('#interface-tab');
    assert.equal(await page.getAttribute('#results', 'aria-busy'), 'true');
    const closings = page.workers().map((worker) => worker.waitForEvent('close'));
    await page.clock.fastForward(11_000);
    await Promise.all(closings);
    await visitor.settle();
    assert.match(await visitor.text('#picture-note'), /more than 10 seconds/);
    assert.match(await visitor.text('#interface-panel'), /entryPoints/);
  },
};

/** Drives the playground in Chromium as `nir playground` serves it, and holds its SPIR-V listing against spirv-dis. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { compile } from 'nir-ts';
import manifest from '../../package.json' with { type: 'json' };
import { listSpirv } from '../../playground/worker/spirv-listing.ts';
import { launchChromium } from '../browser/chromium.ts';
import { CHECKS } from '../browser/playground/checks.ts';
import { Visitor } from '../browser/playground/visitor.ts';
import { corpus, type Report, type Suite, tool } from '../suite.ts';

const ROOT = `${import.meta.dirname}/../..`;
const SAMPLE_STEP = 16;

/** The opcode and the ids of each instruction: the two spell masks and numbers differently. */
const skeletonOf = (line: string): string => line.match(/%\d+|(?<=^\s*|= )Op\w+/g)!.join(' ');

function checkListings(report: Report): void {
  for (const { path, file } of corpus('spirv').filter((_, i) => process.env.FULL || i % SAMPLE_STEP === 0)) {
    const { code } = compile(readFileSync(file));
    const expected = tool('spirv-dis', ['--raw-id', '--no-header', '-'], code).stdout.trimEnd().split('\n');
    const lines = listSpirv(code, path).slice(1);
    const wrong = expected.find((line, i) => skeletonOf(line) !== skeletonOf(lines[i].text));
    report(`the listing of ${path}`, wrong && `differs at ${wrong.trim()}`);
  }
}

async function checkPage(report: Report, address: string): Promise<void> {
  const browser = await launchChromium();
  try {
    // With reduced motion the picture stays at time 0.
    const context = await browser.newContext({ viewport: { width: 1360, height: 900 }, reducedMotion: 'reduce' });
    const visitor = await new Visitor(address).arrive(context);
    for (const [name, check] of Object.entries(CHECKS)) {
      const failure = await check(visitor).catch((error) => String(error).replace(/\s+/g, ' ').slice(0, 400));
      report(name, failure || visitor.mishaps.splice(0)[0]);
    }
  } finally {
    await browser.close();
  }
}

const suite: Suite = async (report) => {
  checkListings(report);
  const command = [`${ROOT}/${manifest.bin.nir}`, 'playground', '--port', '0'];
  const server = spawn(process.execPath, command, { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const [address] = await once(server.stdout, 'data', { signal: AbortSignal.timeout(30_000) });
    await checkPage(report, String(address).trim());
  } finally {
    server.kill();
  }
};

export default suite;

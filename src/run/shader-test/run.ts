/** Runs a test in piglit's `.shader_test` format. */
import type { GlslReadOptions } from '../../formats/glsl/read/read.ts';
import { CompileError, UsageError } from '../../ir/diagnostics.ts';
import { Device, type DeviceOptions } from '../device.ts';
import { Framebuffer } from '../pipeline/framebuffer.ts';
import type { PrepareOptions } from '../prepare.ts';
import { parseCommand } from './commands.ts';
import { GlContext } from './context.ts';
import { linesUnder, type Section, sectionsOf, Verdict, vertexDataOf } from './parse.ts';
import { linkSections, type TestProgram } from './program.ts';
import { requirementsOf } from './requirements.ts';

export interface TestOptions extends DeviceOptions, PrepareOptions {
  filename?: string;
}

export interface TestResult {
  status: 'pass' | 'fail' | 'skip';
  /** Why it did not pass. */
  reason?: string;
}

function tryToLink(sections: readonly Section[], options: GlslReadOptions): TestProgram | CompileError {
  try {
    return linkSections(sections, options);
  } catch (error) {
    if (error instanceof CompileError) return error;
    throw error;
  }
}

/** A test that asks for something that the runner lacks is skipped. */
export function runShaderTest(source: string | Uint8Array, given: TestOptions = {}): TestResult {
  // Tests are written against GPUs, which flush. Code that was lowered for a target runs as it stands.
  const options = { ...given, flushDenormals: given.flushDenormals ?? given.transform === undefined };
  const { filename = '<input>' } = options;
  const device = new Device(options);
  let place = '';
  try {
    const sections = sectionsOf(source);
    if (sections.length === 0) throw new Verdict('fail', 'it has no sections, such as [fragment shader] and [test]');
    const { version, width, height } = requirementsOf(linesUnder(sections, 'require'));
    const commands = linesUnder(sections, 'test').map(({ number, text }) => ({ number, run: parseCommand(text) }));
    const program = tryToLink(sections, { filename, defaultVersion: version, flushDenormals: options.flushDenormals });
    const vertexData = vertexDataOf(linesUnder(sections, 'vertex data'));
    const gl = new GlContext(device, new Framebuffer(device.heap, width, height), program, vertexData, options);
    for (const { number, run } of commands) {
      place = `line ${number}: `;
      run(gl);
    }
    if (!gl.expectsLinkError) gl.expectLink(true);
    return { status: 'pass' };
  } catch (error) {
    if (error instanceof CompileError) return { status: 'fail', reason: error.message };
    if (!(error instanceof Verdict || error instanceof UsageError)) throw error;
    return { status: error instanceof Verdict ? error.status : 'fail', reason: place + error.message };
  }
}

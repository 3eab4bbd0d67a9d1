/** Checks what a stage needs as a whole. */
import { arrayType, leafCount, withoutArrays } from '../../../ir/types.ts';
import { dependencyOrder } from '../../source/dependencies.ts';
import type { Note, Reporter } from '../../source/reporter.ts';
import { MAX_FEEDBACK_STRIDE, MAX_TEXTURES } from './builtins/variables.ts';
import { VULKAN } from './dialect.ts';
import { isPerVertex, vertexCount } from './parse/sizes.ts';
import type { GlslReporter } from './reporter.ts';
import { isDeadAndUndefined, type Signature, type Unit } from './tree.ts';

/** What each stage's layout must say. */
const REQUIRED_LAYOUTS: Record<string, [key: string, example: string][]> = {
  tess_control: [['vertices', 'layout(vertices = 3) out;']],
  tess_eval: [['input primitive', 'layout(triangles) in;']],
  geometry: [
    ['input primitive', 'layout(triangles) in;'],
    ['output primitive', 'layout(triangle_strip) out;'],
    ['max_vertices', 'layout(max_vertices = 3) out;'],
  ],
};

export const isMain = ({ name, body }: Signature): boolean => name === 'main' && body !== null;

/** Reports each call that closes a cycle. */
export function checkRecursion({ functions }: Unit, reporter: Reporter): void {
  dependencyOrder(
    functions,
    ({ calls }) => calls,
    ({ signature }) => signature.linkedTo ?? signature,
    ({ span }, path) => reporter.error(span, `a shader cannot recurse: ${path}`),
  );
}

/** What a whole stage needs, and this one does not have. */
export function missingParts({ functions, layout, dialect }: Unit, needsMain: boolean): Note[] {
  const main = functions.find(isMain);
  if (main === undefined) return needsMain ? [{ span: 0, message: "the shader has no function 'main'" }] : [];
  const missing = (REQUIRED_LAYOUTS[dialect.stage] ?? [])
    .filter(([key]) => !layout.has(key))
    .map(([key, example]) => ({
      span: main.span,
      message: `a ${dialect.stage} shader must declare its ${key}, as in '${example}'`,
    }));
  const reached = new Set([main]);
  for (const { calls } of reached) {
    for (const call of calls) {
      if (isDeadAndUndefined(call)) continue;
      const { signature, span } = call;
      const callee = signature.linkedTo ?? signature;
      if (callee.body === null && !reached.has(callee)) {
        missing.push({ span, message: `'${callee.name}' is declared, but never defined` });
      }
      reached.add(callee);
    }
  }
  return missing;
}

function checkLayout(stage: Unit, reporter: Reporter): void {
  const { layout, dialect } = stage;
  for (const [key, end] of stage.feedbackEnds) {
    const stride = Number(layout.get(key) ?? end);
    if (stride >= end && stride % 4 === 0 && end <= MAX_FEEDBACK_STRIDE) continue;
    const outputs = stage.globals.filter(({ mode, span }) => mode === 'shader_out' && span !== 0);
    const output = outputs.findLast((global) => key === `xfb_stride ${global.layout?.get('xfb_buffer') ?? 0}`);
    reporter.error(output?.span ?? 0, `the ${key} must be a multiple of 4, from ${end} to ${MAX_FEEDBACK_STRIDE}`);
  }
  if (stage.streamCall !== 0 && (layout.get('output primitive') ?? 'points') !== 'points') {
    reporter.error(stage.streamCall, 'only points can go to a stream other than 0');
  }
  for (const global of stage.globals) {
    const { type } = global;
    if (type.kind !== 'array' || !isPerVertex(dialect, global)) continue;
    const count = vertexCount(stage, global);
    const fits = type.length === 0 ? (stage.highestIndices.get(type) ?? 0) < count : type.length === count;
    if (count > 0 && !fits) {
      reporter.error(global.span, `'${global.name}' has an element for each of ${count} vertices`);
    }
    if (type.length === 0) global.type = arrayType(type.element, count);
  }
}

function checkDerivativeGroups({ layout, workgroupSize, functions }: Unit, reporter: Reporter): void {
  if (!layout.has('derivatives') || workgroupSize.some(Boolean)) return;
  const [x, y, z] = [...'xyz'].map((axis) => Number(layout.get(`local_size_${axis}`) ?? 1));
  const isSquare = String(layout.get('derivatives')).includes('quads');
  if (isSquare ? x % 2 === 0 && y % 2 === 0 : (x * y * z) % 4 === 0) return;
  const need = isSquare ? 'an even width and height' : 'a multiple of 4 invocations';
  reporter.error(functions.find(isMain)?.span ?? 0, `for these derivatives the workgroup needs ${need}`);
}

/** Vulkan's GLSL is left to the limits of its device. */
function checkSamplers({ globals, dialect }: Unit, reporter: GlslReporter): void {
  if (dialect.has(VULKAN)) return;
  let count = 0;
  for (const { type, isUsed, span } of globals) {
    if (!isUsed || withoutArrays(type).kind !== 'image') continue;
    count += leafCount(type);
    if (count > MAX_TEXTURES) reporter.tolerate(span, `a shader can use at most ${MAX_TEXTURES} textures`);
  }
}

export function checkStage(stage: Unit, reporter: GlslReporter, needsMain: boolean): void {
  for (const { span, message } of missingParts(stage, needsMain)) reporter.error(span, message);
  checkLayout(stage, reporter);
  checkDerivativeGroups(stage, reporter);
  checkSamplers(stage, reporter);
  reporter.throwIfFailed();
}

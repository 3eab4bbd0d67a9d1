/** Where outputs lie in the buffers of transform feedback. */
import { alignUp } from '../../../../ir/layout.ts';
import { leafCount, type Type } from '../../../../ir/types.ts';
import type { Definition } from '../tree.ts';
import { contains } from '../types.ts';
import type { Parser } from './parser.ts';
import { setStageLayout } from './stage-layout.ts';

interface Capture {
  /** The key of the buffer's stride in the stage's layout. */
  buffer: string;
  start: number;
  end: number;
  part: Definition;
}

function byteSize(type: Type): number {
  if (type.kind === 'struct') return type.members.reduce((sum, member) => sum + byteSize(member.type), 0);
  return type.kind === 'array'
    ? type.length * byteSize(type.element)
    : (type.components * type.columns * type.bits) / 8;
}

/** The members of a block with an offset get theirs one after another. */
function capturesOf(p: Parser, output: Definition): Capture[] {
  const layout = output.layout!;
  const buffer = `xfb_stride ${layout.get('xfb_buffer') ?? 0}`;
  const members = output.more?.members ?? [];
  const captures: Capture[] = [];
  let next = layout.get('xfb_offset') as number | undefined;
  for (const part of [output, ...members]) {
    const alignment = contains(part.type, ({ bits }) => bits === 64) ? 8 : 4;
    const stride = part.layout?.get('xfb_stride');
    if (stride !== undefined) setStageLayout(p, buffer, stride, part.span);
    const start = (part.layout?.get('xfb_offset') as number | undefined) ?? (next && alignUp(next, alignment));
    if (start === undefined) continue;
    if (start % alignment !== 0) p.error(part.span, `'xfb_offset' must be a multiple of ${alignment}`);
    if (leafCount(part.type) === 0) p.error(part.span, "an array with an 'xfb_offset' needs a size");
    if (part === output && members.length > 0) continue;
    part.layout = new Map([...(part.layout ?? []), ['xfb_offset', start]]);
    const end = start + byteSize(part.type);
    if (next !== undefined) next = end;
    captures.push({ buffer, start, end, part });
  }
  return captures;
}

export function placeFeedback(p: Parser): void {
  const { globals, feedbackEnds } = p.unit;
  const outputs = globals.filter(({ mode, layout }) => mode === 'shader_out' && layout !== null);
  const captures = outputs.flatMap((output) => capturesOf(p, output));
  for (const { buffer, start, end, part } of captures.sort((a, b) => a.start - b.start)) {
    if (start < (feedbackEnds.get(buffer) ?? 0)) {
      p.error(part.span, `'${part.name}' overlaps another output in transform feedback`);
    }
    feedbackEnds.set(buffer, end);
  }
}

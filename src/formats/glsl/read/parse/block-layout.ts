/** Where the members of a buffer or a uniform block lie. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { alignUp, Layout, type LayoutRule } from '../../../../ir/layout.ts';
import { MAX_BLOCK_SIZE } from '../../../../ir/limits.ts';
import { type Member, type StructType, structType, type Type } from '../../../../ir/types.ts';
import { type Definition, flagsOf, Is, type LayoutIds } from '../tree.ts';
import type { Parser } from './parser.ts';

/** Whether it may be a block of Vulkan's GLSL, which has looser rules. */
export function isVulkanBlock(p: Parser, layout: LayoutIds): boolean {
  return layout.has('set') || layout.has('push_constant') || (p.dialect.since(450, 310) && !p.unit.options.strict);
}

/** `shared` and `packed` leave the choice to the compiler, which takes what Vulkan would. */
function ruleOf({ mode }: Definition, layout: LayoutIds): LayoutRule {
  const packing = layout.get('packing');
  if (packing === 'std140' || packing === 'std430' || packing === 'scalar') return packing;
  return mode === 'ubo' ? 'std140' : 'std430';
}

/** The block's struct with offsets and strides. */
export function layOutBlock(p: Parser, block: Definition, type: StructType): Type {
  const ids = block.layout!;
  const rule = ruleOf(block, ids);
  const layout = p.layouts.get(rule) ?? new Layout(rule);
  p.layouts.set(rule, layout);
  const ranges: { start: number; end: number; span: Span }[] = [];
  let end = 0;
  const members = type.members.map((member, i): Member => {
    const { layout: own, span, is } = block.particulars.members[i];
    const rowMajor = (own?.get('major') ?? ids.get('major')) === 'row_major';
    const offset = own?.get('offset');
    const align = own?.get('align') ?? ids.get('align');
    if ((offset ?? align) !== undefined && (ids.get('packing') === 'shared' || ids.get('packing') === 'packed')) {
      p.error(span, "'offset' and 'align' need the layout std140 or std430");
    }
    if (offset !== undefined) {
      const alignment = layout.alignmentOf(member.type, rowMajor);
      if (Number(offset) % alignment !== 0) {
        p.error(span, `the offset of '${member.name}' must be a multiple of ${alignment}`);
      }
      if (Number(offset) < end && !isVulkanBlock(p, ids)) {
        p.error(span, `the offset of '${member.name}' must be at least ${end}, where the member before it ends`);
      }
    }
    const placed = layout.layOutMember(member, alignUp(Number(offset ?? end), Number(align ?? 1)), rowMajor);
    if (is & Is.Memory) Object.assign(placed.qualifiers, flagsOf(is & Is.Memory));
    end = placed.offset + layout.sizeOf(member.type, rowMajor);
    if (end > MAX_BLOCK_SIZE) p.error(span, 'this block is larger than 2 GB');
    ranges.push({ start: placed.offset, end, span });
    return placed;
  });
  ranges.sort((a, b) => a.start - b.start);
  const overlapping = ranges.find(({ start }, i) => i > 0 && start < ranges[i - 1].end);
  if (overlapping !== undefined) p.error(overlapping.span, 'this member overlaps another');
  return structType(type.name, members, true);
}

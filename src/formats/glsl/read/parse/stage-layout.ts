/** Declarations that are only qualifiers: `layout(triangles) in;` and `layout(std140) uniform;`. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { Is } from '../tree.ts';
import { withDefaults } from './interface.ts';
import { checkLayout } from './layout-ids.ts';
import type { Parser } from './parser.ts';
import { allowOnly, type Qualifiers, qualifierName } from './qualifiers.ts';
import { sizePerVertex } from './sizes.ts';

/** These go to the declarations that follow. The others are about the whole stage. */
const INHERITED = ['packing', 'major', 'stream', 'xfb_buffer'];

export function setDefaultLayout(p: Parser, qualifiers: Qualifiers): null {
  const { layout, span } = qualifiers;
  const storage = qualifiers.is & Is.Storage;
  if (layout === null || storage === 0) p.failExpecting('a type');
  allowOnly(p, qualifiers, Is.Layout | Is.Storage, 'a default layout');
  checkLayout(p, qualifiers, `${qualifierName(storage)}-default`);
  const defaults = withDefaults(p, storage, new Map([...layout].filter(([id]) => INHERITED.includes(id))))!;
  if (defaults.size > 0) p.defaultLayouts.set(storage, defaults);

  const setsSize = (ids: Map<string, unknown>): boolean => [...'xyz'].some((axis) => ids.has(`local_size_${axis}`));
  const ids = new Map(layout);
  // A size that a declaration leaves out is 1, and must agree with the other declarations too.
  if (setsSize(ids) && !p.preprocessor.isForVulkan) {
    for (const axis of 'xyz') ids.set(`local_size_${axis}`, ids.get(`local_size_${axis}`) ?? 1);
  }
  for (const [id, value] of ids) {
    if (id === 'primitive') setStageLayout(p, `${storage === Is.In ? 'input' : 'output'} primitive`, value, span);
    else if (id === 'xfb_stride') setStageLayout(p, `xfb_stride ${defaults.get('xfb_buffer') ?? 0}`, value, span);
    else if (!INHERITED.includes(id)) setStageLayout(p, id, value, span);
  }
  if (ids.has('primitive') || ids.has('vertices')) {
    for (const variable of p.unit.globals) sizePerVertex(p, variable, span);
  }
  return null;
}

export function setStageLayout(p: Parser, id: string, value: number | string, span: Span): void {
  const earlier = p.unit.layout.get(id) ?? value;
  if (earlier !== value) p.error(span, `the ${id} was given as ${earlier}, and cannot also be ${value}`);
  p.unit.layout.set(id, value);
}

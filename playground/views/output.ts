import { EXTENSION_BY_FORMAT } from '../../src/formats/detect.ts';
import { byId, element } from '../dom.ts';
import type { Point } from '../editor/code-view.ts';
import { ListingView } from '../editor/listing-view.ts';
import { OUTPUTS } from '../settings.ts';
import type { View } from './view.ts';

function save(blob: Blob, filename: string): void {
  const href = URL.createObjectURL(blob);
  Object.assign(element('a'), { href, download: filename }).click();
  URL.revokeObjectURL(href);
}

export function outputView(point: Point): View {
  const listing = new ListingView(byId('output-listing'), 'Output', point);
  return {
    show({ name, output, minify }, { code, lines }) {
      listing.show(lines, { wraps: minify });
      const blob = new Blob([code as BlobPart]);
      const filename = `${name}.${EXTENSION_BY_FORMAT[OUTPUTS.get(output)!.to]}`;
      byId('output-summary').textContent = `${filename}, ${blob.size.toLocaleString('en')} bytes`;
      byId('save').onclick = () => save(blob, filename);
    },
    mark: (lines, reveals) => listing.mark(lines, reveals),
  };
}

export function interfaceView(): View {
  const listing = new ListingView(byId('interface-panel'), 'Reflection', () => {});
  return { show: (_, { reflection }) => listing.show(reflection.split('\n').map((text) => ({ text, sources: [] }))) };
}

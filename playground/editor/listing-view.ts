/** Shows text that nir wrote, and ties its lines to those of the source. */
import { Compartment, EditorState } from '@codemirror/state';
import { Decoration, EditorView, lineNumbers } from '@codemirror/view';
import type { Line } from '../worker/listing.ts';
import { codeExtensions, markLines, type Point } from './code-view.ts';

export class ListingView {
  private readonly view: EditorView;
  private readonly look = new Compartment();
  private lines: Line[] = [];

  constructor(parent: HTMLElement, label: string, point: Point, { isDiff = false } = {}) {
    const extensions = [
      codeExtensions(label, (line, reveals) => point((line !== null && this.lines[line - 1]?.sources) || [], reveals)),
      EditorState.readOnly.of(true),
      isDiff ? [] : lineNumbers(),
      this.look.of([]),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  show(lines: Line[], { wraps = false, rewinds = false } = {}): void {
    this.lines = lines;
    const { scrollTop } = this.view.scrollDOM;
    let start = 0;
    const changed = lines.flatMap(({ text, change }) => {
      const marks = change === undefined ? [] : [Decoration.line({ class: change }).range(start)];
      start += text.length + 1;
      return marks;
    });
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: lines.map(({ text }) => text).join('\n') },
      effects: this.look.reconfigure([
        EditorView.decorations.of(Decoration.set(changed)),
        wraps ? EditorView.lineWrapping : [],
      ]),
    });
    this.view.scrollDOM.scrollTop = rewinds ? 0 : scrollTop;
  }

  mark(sourceLines: readonly number[], reveals: boolean): void {
    const isMeant = (line: number): boolean => sourceLines.includes(line);
    const lines = this.lines.flatMap(({ sources }, i) => (sources.some(isMeant) ? [i + 1] : []));
    markLines(this.view, lines, reveals);
  }
}

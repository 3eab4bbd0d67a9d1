/** What the source and the listings share: colours, search, and lines that point at those of another view. */
import { search, searchKeymap } from '@codemirror/search';
import { type Extension, StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, highlightSpecialChars, keymap } from '@codemirror/view';
import { shaderLanguage } from './language.ts';

/** Says which lines of the source are meant. `reveals` is for the cursor and clicks: hovering scrolls nothing. */
export type Point = (sourceLines: readonly number[], reveals: boolean) => void;

const setLinked = StateEffect.define<DecorationSet>();
const LINKED = Decoration.line({ class: 'linked' });

const linkedLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (lines, { effects, docChanged }) =>
    effects.find((effect) => effect.is(setLinked))?.value ?? (docChanged ? Decoration.none : lines),
  provide: (field) => EditorView.decorations.from(field),
});

export function codeExtensions(label: string, onLine: (line: number | null, reveals: boolean) => void): Extension {
  return [
    shaderLanguage,
    linkedLines,
    highlightSpecialChars(),
    search({ top: true }),
    keymap.of(searchKeymap),
    EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
    EditorView.domEventHandlers({
      mousemove({ clientX: x, clientY: y }, view): void {
        onLine(view.state.doc.lineAt(view.posAtCoords({ x, y }, false)).number, false);
      },
      mouseleave: () => onLine(null, false),
    }),
    EditorView.updateListener.of(({ state, transactions }) => {
      if (!transactions.some((transaction) => transaction.isUserEvent('select'))) return;
      onLine(state.doc.lineAt(state.selection.main.head).number, true);
    }),
  ];
}

export function markLines(view: EditorView, lines: readonly number[], reveals: boolean): void {
  const { doc } = view.state;
  const starts = [...new Set(lines)]
    .filter((line) => line <= doc.lines)
    .map((line) => doc.line(line).from)
    .sort((a, b) => a - b);
  const effects: StateEffect<unknown>[] = [setLinked.of(Decoration.set(starts.map((start) => LINKED.range(start))))];
  if (reveals && starts.length > 0) effects.push(EditorView.scrollIntoView(starts[0], { yMargin: 80 }));
  view.dispatch({ effects });
}

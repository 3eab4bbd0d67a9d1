import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { lintKeymap, setDiagnostics } from '@codemirror/lint';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import type { Diagnostic } from '../../src/ir/diagnostics.ts';
import { codeExtensions, markLines, type Point } from './code-view.ts';

export class SourceEditor {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, onEdit: (text: string) => void, point: Point) {
    const extensions = [
      codeExtensions('Source', (line, reveals) => point(line === null ? [] : [line], reveals)),
      lineNumbers(),
      history(),
      bracketMatching(),
      keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap, indentWithTab]),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && onEdit(state.doc.toString())),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  /** It can be undone, so choosing an example loses nothing. */
  replace(text: string): void {
    const changes = { from: 0, to: this.view.state.doc.length, insert: text };
    this.view.dispatch({ changes, selection: { anchor: 0 }, scrollIntoView: true });
  }

  mark(lines: readonly number[], reveals: boolean): void {
    markLines(this.view, lines, reveals);
  }

  /** Underlines the word at each one's place, or else one character. */
  underline(diagnostics: Diagnostic[]): void {
    const { state } = this.view;
    const marks = diagnostics.map((diagnostic) => {
      const from = this.offsetOf(diagnostic);
      const to = Math.max(state.wordAt(from)?.to ?? 0, Math.min(from + 1, state.doc.lineAt(from).to));
      const { severity, message, notes = [] } = diagnostic;
      const text = [message, ...notes.map((note) => note.message)].join('\n');
      return { from, to, message: text, severity: severity === 'note' ? ('info' as const) : severity };
    });
    this.view.dispatch(setDiagnostics(state, marks));
  }

  goTo(diagnostic: Diagnostic): void {
    this.view.dispatch({ selection: { anchor: this.offsetOf(diagnostic) }, scrollIntoView: true });
    this.view.focus();
  }

  private offsetOf({ line, column }: Diagnostic): number {
    const { doc } = this.view.state;
    const { from, to } = doc.line(Math.min(line, doc.lines));
    return Math.min(from + Math.max(column - 1, 0), to);
  }
}

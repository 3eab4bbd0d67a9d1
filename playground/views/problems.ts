import type { Diagnostic } from '../../src/ir/diagnostics.ts';
import { byId, element } from '../dom.ts';
import type { SourceEditor } from '../editor/source-editor.ts';

/** Lists the diagnostics, and underlines those that have a place in the file. */
export function showProblems(editor: SourceEditor, diagnostics: Diagnostic[], filename: string): void {
  const isPlaced = ({ file, line }: Diagnostic): boolean => file === filename && line > 0;
  editor.underline(diagnostics.filter(isPlaced));
  const rows = diagnostics.map((diagnostic) => {
    const { severity, line, column, message } = diagnostic;
    const place = element('span', 'place', isPlaced(diagnostic) ? `${line}:${column}` : '');
    const row = element('button', severity, element('b', '', severity), place, element('span', '', message));
    if (isPlaced(diagnostic)) row.onclick = () => editor.goTo(diagnostic);
    return row;
  });
  byId('problems').replaceChildren(...rows);
}

/** Colours for every language on the page. They share enough that one scanner serves. */
import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { tags } from '@lezer/highlight';

const KEYWORDS = new Set(
  `alias attribute break buffer case centroid const const_assert continue continuing default diagnostic discard do else
  enable entry flat fn for highp if in inout invariant layout let loop lowp mediump out override phi precise precision
  readonly return shared struct switch uniform var varying while writeonly`.split(/\s+/),
);

const TYPE =
  /^(void|bool|u?int|float|double|[biud]?vec[234][fhiu]?|d?mat[234](x[234])?[fh]?|[fiub](8|16|32|64)(x\d+)*|array|ptr|atomic|[iu]?(sampler|image)([123]D|Cube|Buffer|_comparison|$)\w*|texture_\w+)$/;

interface State {
  isInComment: boolean;
}

function wordKind(word: string, stream: StringStream): string | null {
  if (KEYWORDS.has(word)) return 'keyword';
  if (TYPE.test(word)) return 'typeName';
  if (/^(true|false|null)$/.test(word)) return 'number';
  const isOpcode =
    /^(Op[A-Z]|store_|[A-Z][A-Z\d_]+$)/.test(word) ||
    /^\s*%[^=]* = $/.test(stream.string.slice(0, Math.min(stream.start, 200)));
  return isOpcode || stream.peek() === '(' ? 'variableName.function' : null;
}

function token(stream: StringStream, state: State): string | null {
  if (state.isInComment || stream.match('/*')) {
    state.isInComment = !stream.match(/^.*?\*\//);
    if (state.isInComment) stream.skipToEnd();
    return 'comment';
  }
  if (stream.match(/^\/\/.*/) || (stream.sol() && stream.match(/^; .*/))) return 'comment';
  if (stream.match(/^"([^"\\]|\\.)*"/)) return 'string';
  if (stream.match(/^%[\w#]+/)) return null;
  if (stream.match(/^[#@$][\w#]+/)) return 'meta';
  if (stream.match(/^(0x[\da-f]+|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)[a-z]*/i)) return 'number';
  if (stream.match(/^\w+/)) return wordKind(stream.current(), stream);
  stream.next();
  return null;
}

export const shaderLanguage: Extension = [
  StreamLanguage.define<State>({
    startState: () => ({ isInComment: false }),
    token,
    languageData: { commentTokens: { line: '//' } },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.keyword, color: 'var(--accent)' },
      { tag: tags.typeName, color: 'var(--teal)' },
      { tag: [tags.number, tags.string], color: 'var(--amber)' },
      { tag: tags.comment, color: 'var(--faint)' },
      { tag: tags.meta, color: 'var(--pink)' },
      { tag: tags.function(tags.variableName), color: 'var(--blue)' },
    ]),
  ),
];

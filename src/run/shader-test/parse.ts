/** Splits a test in piglit's `.shader_test` format into its sections. */
import { sourceText } from '../../formats/source/source-set.ts';
import type { Attribute } from '../pipeline/vertices.ts';

export interface Line {
  /** Counted from 1. */
  readonly number: number;
  readonly text: string;
}

export interface Section {
  /** What stands between the brackets. */
  readonly title: string;
  /** The line of the title. */
  readonly number: number;
  readonly lines: Line[];
}

/** Ends a test early. */
export class Verdict extends Error {
  constructor(
    readonly status: 'fail' | 'skip',
    reason: string,
  ) {
    super(reason);
  }
}

export function sectionsOf(source: string | Uint8Array): Section[] {
  const sections: Section[] = [];
  for (const [index, text] of sourceText(source)
    .split(/\r\n?|\n/)
    .entries()) {
    const title = /^\[([a-z][\w ]*)\]/i.exec(text)?.[1];
    if (title !== undefined) sections.push({ title, number: index + 1, lines: [] });
    else sections.at(-1)?.lines.push({ number: index + 1, text });
  }
  return sections;
}

/** The lines of all the sections with a title that are neither blank nor comments, with single spaces. */
export function linesUnder(sections: readonly Section[], wanted: string): Line[] {
  let isInComment = false;
  return sections
    .flatMap(({ title, lines }) => (title === wanted ? lines : []))
    .flatMap(({ number, text }) => {
      const wasInComment = isInComment || text.trimStart().startsWith('/*');
      isInComment = wasInComment && !text.includes('*/');
      const code = text
        .replace(/(#|\/\/).*/, '')
        .trim()
        .replace(/\s+/g, ' ');
      return wasInComment || code === '' ? [] : [{ number, text: code }];
    });
}

const view = (bits: bigint): DataView => new DataView(BigUint64Array.of(bits).buffer);

/** @param type A GLSL type. Hexadecimal digits give the bits of a float. */
export function parseNumber(word: string, type = 'float'): number | bigint {
  const isHexadecimal = /^0x[\da-f]+$/i.test(word);
  if (/^(int64_t|uint64_t|[iu]64vec)/.test(type)) return word.startsWith('-') ? -BigInt(word.slice(1)) : BigInt(word);
  if (/^(u?int|bool|[iub]vec)/.test(type)) return Number.parseInt(word, /^-?0x/i.test(word) ? 16 : 10);
  if (isHexadecimal) {
    return type.startsWith('d') ? view(BigInt(word)).getFloat64(0, true) : view(BigInt(word)).getFloat32(0, true);
  }
  return Number.parseFloat(word.replace(/inf(inity)?/i, 'Infinity'));
}

/** A `[vertex data]` table: a head of `name/type/count` or `name/type/glsl-type` columns, then a vertex a line. */
export function vertexDataOf([head, ...rows]: readonly Line[]): Record<string, Attribute> {
  const columns = (head?.text.split(' ') ?? []).map((column) => {
    const [name, type, shape] = column.split('/');
    if (shape === undefined) throw new Verdict('fail', `line ${head.number}: '${column}' is not name/type/count`);
    return {
      name: name.replace(/\[.*/, ''),
      type: /^u?(byte|short)$/.test(type) ? 'int' : type,
      size: Number(/\d$/.exec(shape)?.[0] ?? 1),
    };
  });
  const attributes = new Map(columns.map(({ name }) => [name, { data: [] as number[], size: 0 }]));
  // A matrix or an array has a column of the table for each of its parts.
  for (const { name, size } of columns) attributes.get(name)!.size += size;
  for (const { number, text } of rows) {
    const words = text.split(' ');
    for (const { name, type, size } of columns) {
      if (words.length < size) throw new Verdict('fail', `line ${number}: too few numbers`);
      attributes.get(name)!.data.push(...words.splice(0, size).map((word) => Number(parseNumber(word, type))));
    }
  }
  return Object.fromEntries(attributes);
}

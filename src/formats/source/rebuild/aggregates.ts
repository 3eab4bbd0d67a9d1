/**
 * The IR fills a struct or an array part by part, where the source had a constructor.
 *
 *     ray.origin = a; ray.direction = b;     →     ray = Ray(a, b);
 */
import { childCount, isAggregate } from '../../../ir/types.ts';
import type { Dialect } from './dialect.ts';
import type { Assignment, Statement } from './statements.ts';

/** A longer array reads better one element to a line. */
const MOST_PARTS = 16;

/** Joins the last statements into one, and returns it, if they assign each part of a local variable in turn. */
export function joinParts(statements: Statement[], dialect: Dialect): Assignment | null {
  const { container } = (statements.at(-1) as Assignment).target;
  if (container === null || !isAggregate(container.type)) return null;
  const { type, text: name } = container;
  const count = childCount(type);
  if (count > Math.min(MOST_PARTS, statements.length) || (type.kind === 'array' && type.specLength !== null)) {
    return null;
  }
  const parts = statements.slice(-count) as Assignment[];
  const isPart = ({ kind, target }: Assignment, index: number): boolean =>
    kind === 'assign' &&
    target.text === name + (type.kind === 'struct' ? `.${dialect.memberName(type, index)}` : `[${index}]`);
  if (!parts.every(isPart)) return null;
  const itself = new RegExp(`(?<![.\\w])${name}\\b`);
  const values = parts.map(({ value }) => value);
  const value = values.some(({ text }) => itself.test(text)) ? null : dialect.aggregate(type, values);
  if (value === null) return null;
  const newest = Math.max(...parts.map((part) => part.newest));
  const joined = { ...parts[0], target: container, value, newest, stores: count };
  statements.splice(-count, count, joined);
  return joined;
}

/**
 * The IR fills a struct or an array part by part, where the source had a constructor.
 *
 *     Ray ray; ray.origin = a; ray.direction = b;     →     Ray ray = Ray(a, b);
 */
import { childCount, isAggregate } from '../../../ir/types.ts';
import type { Dialect } from './dialect.ts';
import type { Assignment, Statement } from './statements.ts';

/** A longer array reads better one element to a line. */
const MOST_PARTS = 16;

/** Joins the last statements into one, if they declare a variable and then assign each of its parts in turn. */
export function joinParts(statements: Statement[], dialect: Dialect): void {
  const { container } = (statements.at(-1) as Assignment).target;
  if (container === null || !isAggregate(container.type)) return;
  const { type, text: name } = container;
  const count = childCount(type);
  const declaration = count <= MOST_PARTS ? statements.at(-count - 1) : undefined;
  if (declaration?.kind !== 'declare' || declaration.local.expr !== container || declaration.value !== null) return;
  if (type.kind === 'array' && type.specLength !== null) return;
  const parts = statements.slice(-count) as Assignment[];
  const itself = new RegExp(`(?<![.\\w])${name}\\b`);
  const fits = ({ kind, target, value }: Assignment, index: number): boolean => {
    const step = type.kind === 'struct' ? `.${dialect.memberName(type, index)}` : `[${index}]`;
    return kind === 'assign' && target.text === name + step && !itself.test(value.text);
  };
  if (!parts.every(fits)) return;
  declaration.value = dialect.aggregate(
    type,
    parts.map(({ value }) => value),
  );
  if (declaration.value !== null) statements.length -= count;
}

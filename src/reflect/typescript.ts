/** A reflection as a TypeScript module: the data itself, and a type for the contents of each buffer and uniform. */
import type { DataType, Reflection } from './reflection.ts';

/** Names come from the shader, so any that is no plain identifier is quoted. */
const key = (name: string): string => (/^[A-Za-z_]\w*$/.test(name) ? name : JSON.stringify(name));

function scalarText(scalar: string): string {
  return scalar === 'bool' ? 'boolean' : scalar === 'i64' || scalar === 'u64' ? 'bigint' : 'number';
}

const tuple = (scalar: string, length: number): string => `[${new Array(length).fill(scalarText(scalar)).join(', ')}]`;

function objectText(fields: [name: string, type: string | null][], indent: string): string {
  const known = new Map(fields.filter(([, type]) => type !== null));
  if (known.size === 0) return '{}';
  return `{\n${[...known].map(([name, type]) => `${indent}  ${name}: ${type};\n`).join('')}${indent}}`;
}

/** Null for textures and samplers, which hold no data of the shader's own. */
function typeText(type: DataType, indent: string): string | null {
  switch (type.kind) {
    case 'scalar':
      return scalarText(type.scalar);
    case 'vector':
      return tuple(type.scalar, type.components);
    case 'matrix':
      return tuple(type.scalar, type.columns * type.rows);
    case 'pointer':
      return 'bigint';
    case 'array':
      return typeText(type.element, indent)?.concat('[]') ?? null;
    case 'struct':
      return objectText(
        type.members.map((member) => [key(member.name), typeText(member.type, `${indent}  `)]),
        indent,
      );
    default:
      return null;
  }
}

export function writeTypeScript(reflection: Reflection): string {
  const resources = objectText(
    reflection.resources.map(({ name, type }) => [key(name), typeText(type, '  ')]),
    '',
  );
  const overrides = objectText(
    reflection.overrides.map(({ name, id, scalar, required }) => [
      `${id ?? key(name)}${required ? '' : '?'}`,
      scalarText(scalar),
    ]),
    '',
  );
  return [
    '/** The contents of each buffer and loose uniform. Matrices list their columns one after another. */',
    `export interface Resources ${resources}\n`,
    '/** By id, or by name where there is none, as a pipeline names them. */',
    `export interface Overrides ${overrides}\n`,
    `export const reflection = ${JSON.stringify(reflection, null, 2)} as const;\n`,
  ].join('\n');
}

/**
 * Gives short names to the members of objects that users never see, and to the IR's private ones. A user's minifier
 * cannot, since it does not know which properties are internal. The real name stays beside each, so the package can
 * still be read and debugged.
 */
import { readFileSync } from 'node:fs';
import { parseAst } from 'rollup/parseAst';
import { globSync } from 'tinyglobby';

/** No object of a class in these files reaches a user, and they use no API but the language's own. */
const INTERNAL =
  /^src\/(analysis\/|formats\/(?!format\.ts)|passes\/(?!rules|registers\/(?!regs-to-ssa)|manager)|ir\/constants)/;

const TypedArray = Object.getPrototypeOf(Uint8Array);
const BUILT_INS = [Object, Function, Array, String, Number, BigInt, Math, JSON, RegExp, Error, Map, Set, DataView];
/** The members of matches, iterators, descriptors and text codecs. */
const OF_INSTANCES = ['index', 'groups', 'lastIndex', 'next', 'done', 'value', 'cause', 'encode', 'decode'];

/** How many of the shortest names are kept for members that only their own class mentions. */
const REUSED_NAMES = 12;

// biome-ignore lint/suspicious/noExplicitAny: the walk meets nodes of every kind
type Node = Record<string, any>;

/** A place where code names a property. */
interface Mention {
  name: string;
  start: number;
  isShorthand: boolean;
  /** The class that it stands in, if that extends none. */
  owner: Node | null;
}

function walk(node: Node, visit: (node: Node, parent: Node) => void): void {
  for (const field in node) {
    if (typeof node[field] !== 'object') continue;
    for (const child of Array.isArray(node[field]) ? node[field] : [node[field]]) {
      if (child?.type === undefined) continue;
      visit(child, node);
      walk(child, visit);
    }
  }
}

/** The properties of objects that nir does not make: the language's own, and what a caller may give. */
function foreignNames(): string[] {
  const owners = [...BUILT_INS, TypedArray].flatMap((owner) => [owner, owner.prototype ?? {}]);
  const declarations = globSync('src/**/*.ts').flatMap((path) => {
    const given = INTERNAL.test(path)
      ? /^export interface \w*(Options|State)\b.*?^\}/gms
      : /^export interface .*?^\}/gms;
    const source = readFileSync(path, 'utf8');
    return [...(source.match(given) ?? []), ...(source.match(/\w+\?:/g) ?? [])];
  });
  return [
    ...OF_INSTANCES,
    ...owners.flatMap((owner) => Object.getOwnPropertyNames(owner)),
    ...declarations.join().match(/\w+(?=\??[:(])/g)!,
  ];
}

/** What a file of the IR or the passes declares `private`. Elsewhere the same name may be one of a host's API too. */
function privateNames(file = ''): Set<string> {
  if (!/^src\/(ir|passes)\//.test(file)) return new Set();
  return new Set(
    readFileSync(file, 'utf8').match(/(?<=\bprivate (?:readonly |static |get )*)\w+(?=[?!]?(?:[:(<]| =))/g),
  );
}

/** Of the objects that these files make, only those reach a user that other files mention the fields of. */
const SOURCE_FORMATS = /^src\/formats\/(glsl|wgsl|source)\//;

function recordFields(): Set<string> {
  const sources = globSync('src/**/*.ts').filter((path) => SOURCE_FORMATS.test(path));
  const interfaces = sources.flatMap((path) => readFileSync(path, 'utf8').match(/\binterface \w+.*?^\}/gms) ?? []);
  return new Set(interfaces.join().match(/(?<=^ {2}(?:readonly )?)\w+(?=[:(])/gm));
}

class Survey {
  private readonly fields = recordFields();
  readonly members = new Set<string>();
  readonly kept = new Set(foreignNames());

  /** In the order of the text. esbuild opens the code of each source file with a comment that names it. */
  mentionsIn(code: string): Mention[] {
    const files = [...code.matchAll(/^\/\/ (\S+\.ts)$/gm)];
    const mentions: Mention[] = [];
    for (const statement of parseAst(code).body) {
      const file = files.findLast(({ index }) => index < statement.start)?.[1];
      const isInternal = INTERNAL.test(file ?? '');
      const hidden = privateNames(file);
      const declared = (statement as Node).declarations?.[0].init;
      const owner = declared?.type === 'ClassExpression' && !declared.superClass ? declared : null;
      walk(statement, (node, parent) => {
        if (typeof node.value === 'string') this.kept.add(node.value);
        const key = node.property ?? node.key;
        if (key?.type !== 'Identifier' || node.computed) return;
        const { name, start } = key;
        mentions.push({ name, start, isShorthand: node.shorthand, owner });
        // Any other object literal may be a table that is indexed by text, or become JSON.
        const isLiteral = parent.type === 'ObjectExpression';
        const isRecord =
          isLiteral &&
          SOURCE_FORMATS.test(file!) &&
          parent.properties.every((each: Node) => this.fields.has(each.key?.name));
        if (!(isInternal || hidden.has(name)) || (isLiteral && !isRecord)) this.kept.add(name);
        else if (isRecord || parent.type === 'ClassBody' || node.object?.type === 'ThisExpression') {
          this.members.add(name);
        }
      });
    }
    return mentions.sort((a, b) => a.start - b.start);
  }
}

/** Shortest first, and with the letters that minifiers use most. */
function shortNames(): string[] {
  const letters = [...'etnsiroalcudfphmgybxvwkSTECIMPARLODFNBVUWGHKjzqJQXYZ'];
  const rarity = ([first, second]: string): number => letters.indexOf(first) + letters.indexOf(second);
  const pairs = letters.flatMap((first) => letters.map((second) => first + second));
  return [...letters, ...pairs.sort((a, b) => rarity(a) - rarity(b))];
}

function renamed(code: string, mentions: Mention[], shortOf: Map<string, string>): string {
  let result = '';
  let copied = 0;
  for (const { name, start, isShorthand } of mentions) {
    if (!shortOf.has(name)) continue;
    result += code.slice(copied, start) + shortOf.get(name) + (isShorthand ? `: ${name}` : `/* ${name} */`);
    copied = start + name.length;
  }
  return result + code.slice(copied);
}

/** Takes all the bundles that share classes, and returns them in the same order. */
export function shortenMembers(bundles: string[]): string[] {
  const survey = new Survey();
  const mentions = bundles.map((code) => survey.mentionsIn(code));
  const counts = new Map<string, number>();
  const owners = new Map<string, Node | null>();
  for (const { name, owner } of mentions.flat()) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
    owners.set(name, !owners.has(name) || owners.get(name) === owner ? owner : null);
  }
  const free = shortNames().filter((name) => !counts.has(name) && !survey.kept.has(name));
  const internal = [...survey.members].filter((name) => !survey.kept.has(name));
  internal.sort((a, b) => counts.get(b)! - counts.get(a)!);
  // No object has the members of two owners, so each draws on the same names.
  const reused = free.splice(0, REUSED_NAMES);
  const pools = new Map([...owners.values()].map((owner) => [owner, owner === null ? [] : [...reused]]));
  const shortOf = new Map(internal.map((name) => [name, pools.get(owners.get(name)!)!.shift() ?? free.shift()!]));
  return bundles.map((code, i) => renamed(code, mentions[i], shortOf));
}

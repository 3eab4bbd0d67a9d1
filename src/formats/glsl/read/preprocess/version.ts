/** The `#version` line, which is read before all else because it decides what every word means. */
import type { Stage } from '../../../../ir/attributes.ts';
import type { Span } from '../../../../ir/diagnostics.ts';
import type { Reporter } from '../../../source/reporter.ts';
import { alternatives, DESKTOP_VERSIONS, Dialect, ES_VERSIONS } from '../dialect.ts';

export interface VersionLine {
  /** What follows `#version`, without comments. */
  text: string;
  start: number;
  end: number;
}

/** Only white space and comments may come before it. */
export function findVersion(text: string): VersionLine | null {
  const blank = /\s+|\/\/.*|\/\*[\s\S]*?\*\//y;
  const line = /#[ \t]*version\b((?:\/\*[\s\S]*?\*\/|.)*)/y;
  let start = 0;
  while (blank.test(text)) start = blank.lastIndex;
  line.lastIndex = start;
  const match = line.exec(text);
  return match && { text: match[1].replace(/\/\/.*|\/\*[\s\S]*?\*\//g, ' ').trim(), start, end: line.lastIndex };
}

/** @param text Such as `300 es` or `450 core`. */
export function dialectOf(text: string, stage: Stage, span: Span, reporter: Reporter): Dialect {
  const [digits, profile = '', extra] = text.split(/\s+/);
  const version = /^\d+$/.test(digits) ? Number(digits) : 0;
  const es = ES_VERSIONS.includes(version);
  if (!es && !DESKTOP_VERSIONS.includes(version)) {
    const known = [...DESKTOP_VERSIONS.map(String), '100', '300 es', '310 es', '320 es'];
    reporter.fatal(span, `there is no GLSL version '${digits}'; use ${alternatives(known)}`);
  }
  const profiles = es && version > 100 ? ['es'] : version >= 150 ? ['', 'core', 'compatibility'] : [''];
  if (!profiles.includes(profile) || extra !== undefined) {
    const forms = profiles.map((known) => `'${`#version ${version} ${known}`.trim()}'`);
    reporter.fatal(span, `this version is written ${alternatives(forms)}`);
  }
  return new Dialect(stage, version, es, profile === 'compatibility');
}

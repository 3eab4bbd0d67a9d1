/** Respells the flags that build scripts pass to glslc and spirv-opt as those of `nir compile`. */

const RESPELLINGS = new Map([
  ['-MD', ['--depfiles']],
  ['-MF', ['--depfile']],
  ['-MT', ['--depfile-target']],
  ['-x', ['--from']],
  ['-Werror', ['--warnings-as-errors']],
  ['--strip-debug', ['--strip']],
  // These ask for what nir always does.
  ['-fauto-bind-uniforms', []],
  ['-fauto-map-locations', []],
  ['-fpreserve-bindings', []],
  ['--preserve-bindings', []],
  ['--preserve-interface', []],
  ['--preserve-spec-constants', []],
  ['--skip-validation', []],
]);

const STAGE_FLAG = '-fshader-stage=';
const STAGE_NAMES = new Map([
  ['tesscontrol', 'tesc'],
  ['tesseval', 'tese'],
]);

function respell(word: string, next = ''): string[] {
  if (word === '-O' && !/^[0-3s]$/.test(next)) return ['-O2'];
  if (!word.startsWith(STAGE_FLAG)) return RESPELLINGS.get(word) ?? [word];
  const stage = word.slice(STAGE_FLAG.length);
  return ['--from', 'glsl', '--stage', STAGE_NAMES.get(stage) ?? stage];
}

export function respellPeerFlags(words: readonly string[]): string[] {
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  return words.flatMap((word, i) => (i < end ? respell(word, words[i + 1]) : word));
}

/** Enough of an assembler and a disassembler for tests: one instruction a line, with its words in binary order. */
import * as grammar from '../../src/formats/spirv/grammar.generated.ts';

const TABLES = [grammar.DECORATIONS, grammar.STORAGE_CLASSES, grammar.EXECUTION_MODES, grammar.CAPABILITIES];

/** `%name` is an id, `"text"` a string, `1.0` a float; other words are numbers or enumerants. */
export function assemble(text, version = 0x10000) {
  const ids = new Map();
  const operand = (token) => {
    if (token[0] === '%') return [ids.get(token) ?? ids.set(token, ids.size + 1).size];
    if (token[0] === '"') {
      const bytes = new TextEncoder().encode(token.slice(1, -1));
      const words = new Uint32Array((bytes.length >> 2) + 1);
      new Uint8Array(words.buffer).set(bytes);
      return [...words];
    }
    if (/^-?\d/.test(token)) {
      return token.includes('.') ? [...new Uint32Array(Float32Array.of(+token).buffer)] : [+token];
    }
    return [TABLES.map((table) => table.find(token)).find(Boolean).value];
  };
  const lines = text.split(/[\n;]/).filter((line) => line.trim() !== '');
  const words = lines.flatMap((line) => {
    const [name, ...tokens] = line.match(/"[^"]*"|\S+/g);
    const operands = tokens.flatMap(operand);
    return [((operands.length + 1) << 16) | grammar.OPCODES.find(name).value, ...operands];
  });
  return Uint32Array.from([0x07230203, version, 0, ids.size + 1, 0, ...words]);
}

export function instructionsOf(words) {
  const instructions = [];
  for (let at = 5; at < words.length; at += words[at] >>> 16) {
    const operands = [...words.subarray(at + 1, at + (words[at] >>> 16))];
    instructions.push({ name: grammar.OPCODES.nameOf(words[at] & 0xffff), operands, at });
  }
  return instructions;
}

/** The names of the instructions whose results have a decoration. */
export function decorated(words, decoration) {
  const all = instructionsOf(words);
  const ids = all.filter(
    ({ name, operands }) => name === 'Decorate' && operands[1] === grammar.DECORATIONS.find(decoration).value,
  );
  const results = all.filter(
    ({ name }) => !/^(Decorate|Name|Member|Type|Entry|Execution|Store|Branch|.*Merge)/.test(name),
  );
  return ids.map(({ operands: [id] }) => results.find(({ operands }) => operands[1] === id).name).sort();
}

/** A fragment shader with a float `%in`, an integer `%index` and a float `%out`. */
export function fragmentShader({ head = '', annotations = '', declarations = '', body = '', functions = '' }) {
  return `Capability Shader; ${head}; MemoryModel 0 1; EntryPoint 4 %main "main" %in %index %out
    ExecutionMode %main OriginUpperLeft; Name %in "in"; Name %index "index"; Name %out "out"
    Decorate %in Location 0; Decorate %index Location 1; Decorate %index Flat; Decorate %out Location 0; ${annotations}
    TypeVoid %void; TypeFunction %action %void; TypeBool %bool; TypeFloat %float 32; TypeInt %int 32 1
    TypePointer %inFloat Input %float; TypePointer %inInt Input %int; TypePointer %outFloat Output %float
    Variable %inFloat %in Input; Variable %inInt %index Input; Variable %outFloat %out Output
    Constant %float %one 1.0; Constant %float %two 2.0; Constant %int %zero 0; ${declarations}
    Function %void %main 0 %action; Label %start; Load %float %x %in; Load %int %i %index
    ${body}; Return; FunctionEnd; ${functions}`;
}

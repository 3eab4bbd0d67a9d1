/** A listing of the SPIR-V that nir writes, for reading. Masks are shown as numbers. */
import type { Enumeration } from '../../src/formats/spirv/enumeration.ts';
import {
  CAPABILITIES,
  DECORATIONS,
  EXECUTION_MODELS,
  EXECUTION_MODES,
  OPCODES,
  STORAGE_CLASSES,
} from '../../src/formats/spirv/grammar.generated.ts';
import { decodeFloat, formatFloat } from '../../src/ir/bits.ts';
import type { Line } from './listing.ts';

const HEADER_WORDS = 5;

const ENUMERATIONS: Record<string, Enumeration> = {
  C: CAPABILITIES,
  D: DECORATIONS,
  E: EXECUTION_MODELS,
  M: EXECUTION_MODES,
  S: STORAGE_CLASSES,
};

/** The operands after the result: an `i`d, a `n`umber, a `s`tring or an enumeration. The last kind repeats. */
const OPERANDS: [opcodes: RegExp, kinds: string][] = [
  [/^Capability$/, 'C'],
  [/^(Extension|ExtInstImport|String|SourceExtension)$/, 's'],
  [/^(MemoryModel|Source|TypeInt|TypeFloat|Constant|SpecConstant)$/, 'n'],
  [/^EntryPoint$/, 'Eisi'],
  [/^ExecutionMode$/, 'iMn'],
  [/^ExecutionModeId$/, 'iMi'],
  [/^Name$/, 'is'],
  [/^MemberName$/, 'ins'],
  [/^Decorate$/, 'iDn'],
  [/^MemberDecorate$/, 'inDn'],
  [/^(TypePointer|Variable)$/, 'Si'],
  [/^TypeForwardPointer$/, 'iS'],
  [/^(Function|SpecConstantOp)$/, 'ni'],
  [/^(Type(Vector|Matrix|Image)|CompositeExtract|SelectionMerge|Load|ArrayLength|Line)$/, 'in'],
  [/^(CompositeInsert|VectorShuffle|LoopMerge|Store|CopyMemory)$/, 'iin'],
  [/^(ExtInst|GroupNonUniform(([FISU]|Bitwise|Logical)(Add|Mul|Min|Max|And|Or|Xor)|BallotBitCount))$/, 'ini'],
  [/^Image\w*(Dref|Gather|Write)/, 'iiini'],
  [/^Image\w*(Sample\w+Lod|Fetch|Read)$/, 'iini'],
];

function formatOperands(opcode: string, words: Uint32Array): string[] {
  const cases = opcode === 'Switch' ? `ii${'ni'.repeat(words.length)}` : undefined;
  const kinds = cases ?? OPERANDS.find(([name]) => name.test(opcode))?.[1] ?? 'i';
  const operands: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const kind = kinds[Math.min(operands.length, kinds.length - 1)];
    if (kind === 's') {
      const bytes = new Uint8Array(words.slice(at).buffer);
      const length = bytes.indexOf(0);
      operands.push(JSON.stringify(new TextDecoder().decode(bytes.subarray(0, length))));
      at += length >> 2;
    } else if (kind === 'i') operands.push(`%${words[at]}`);
    else operands.push(kind === 'n' ? String(words[at]) : ENUMERATIONS[kind].nameOf(words[at]));
  }
  return operands;
}

export function listSpirv(module: Uint32Array, filename: string): Line[] {
  const lines: Line[] = [{ text: `; SPIR-V ${module[1] >> 16}.${(module[1] >> 8) & 0xff}`, sources: [] }];
  const types = new Set<number>();
  const floatTypes = new Set<number>();
  let fileId = 0;
  let sources: number[] = [];
  for (let at = HEADER_WORDS; at < module.length; at += module[at] >>> 16) {
    const opcode = OPCODES.nameOf(module[at] & 0xffff);
    const words = module.subarray(at + 1, at + (module[at] >>> 16));
    if (/^(Line|NoLine|Label|FunctionEnd)$/.test(opcode)) {
      sources = opcode === 'Line' && words[0] === fileId ? [words[1]] : [];
    }
    if (opcode === 'Line' || opcode === 'NoLine') continue;

    // Names and decorations stand before the types, so a known type in first place is always that of a result.
    const isType = opcode.startsWith('Type') && opcode !== 'TypeForwardPointer';
    const isUntyped = isType || /^(Label|String|ExtInstImport)$/.test(opcode);
    const first = isUntyped ? 1 : types.has(words[0]) ? 2 : 0;
    const operands = formatOperands(opcode, words.subarray(first));
    if (isType) types.add(words[0]);
    if (opcode === 'TypeFloat' && words[1] === 32) floatTypes.add(words[0]);
    if (opcode === 'String' && operands[0] === JSON.stringify(filename)) fileId = words[0];
    if (opcode.endsWith('Constant') && floatTypes.has(words[0])) {
      operands[0] = formatFloat(decodeFloat(words[2], 32), 32);
    }
    if (first === 2) operands.unshift(`%${words[0]}`);
    const result = first > 0 ? `%${words[first - 1]} =` : '';
    lines.push({ text: [result.padStart(7), `Op${opcode}`, ...operands].join(' '), sources });
  }
  return lines;
}

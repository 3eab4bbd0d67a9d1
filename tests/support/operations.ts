import { Op } from '../../src/ir/index.ts';

/** A shader whose body reads the floats %p and the small integers %n, and yields each of `results`. */
export function shader(stage, body, results, globals = '') {
  const outputs = results.map(([name, type], i) => `var @${name}: shader_out ${type} [location=${i}]`);
  return `var @p: shader_in f32x4 [location=0]
    var @n: shader_in i32x4 [flat location=1]
    ${outputs.join('\n')}
    ${globals}
    entry ${stage} main @main(@p, @n, ${[...results.map(([name]) => `@${name}`), ...(globals.match(/@\w+(?=: (shader_in|shader_out|system_value))/g) ?? [])].join(', ')})
    fn @main() {
      %p: f32x4 = load_deref @p
      %n: i32x4 = load_deref @n
      ${body}
      ${results.map(([name]) => `store_deref @${name}, %${name}`).join('\n')}
    }`;
}

/** An instruction of the named opcode on sources that its signature asks for, as float results. */
export function instructionOf(operation, index) {
  const [name, size = '32'] = operation.split('@');
  const op = Object.values(Op).find((op) => op.name === name);
  const typeOf = ({ base, bits, width }, isResult) => {
    const count = width > 0 ? width : 2;
    const scalar =
      base === 'bool'
        ? 'bool'
        : `${base === 'float' ? 'f' : 'i'}${bits > 0 ? bits : bits < 0 && !isResult ? 32 : size}`;
    return [count > 1 ? `${scalar}x${count}` : scalar, count];
  };
  const lines = op.inputs.map((input, i) => {
    const [type, count] = typeOf(input, false);
    const swizzle = 'xyzwxyzw'.slice(i, i + count);
    if (/^(extract|insert)_/.test(name) && i === 1) return `%s${index}_${i}: ${type} = mov 1.xx`;
    return `%s${index}_${i}: ${type} = ${input.base === 'float' ? `f2f %p.${swizzle}` : `i2i %n.${swizzle}`}`;
  });
  const [type, count] = typeOf(op.output, true);
  const result = count > 1 ? `f32x${count}` : 'f32';
  const conversion = { bool: 'b2f', float: 'f2f' }[op.output.base] ?? 'i2f';
  lines.push(`%v${index}: ${type} = ${name} ${op.inputs.map((_, i) => `%s${index}_${i}`).join(', ')}`);
  lines.push(`%r${index}: ${result} = ${conversion} %v${index}`);
  return { lines, result: [`r${index}`, result] };
}

/** Draws a program's own GLSL with WebGL 2. It finds its inputs by WebGL's queries alone. */
import {
  attributeValues,
  BACKGROUND,
  type Base,
  type Dimension,
  type Draw,
  integerSampler,
  layerCount,
  PICTURE_SIZE,
  type Shape,
  TEXTURE_LEVELS,
  TEXTURE_SIZE,
  texels,
  uniformValue,
  VERTEX_COUNT,
} from './inputs.ts';

const gl = new OffscreenCanvas(1, 1).getContext('webgl2')!;
for (const extension of gl.getSupportedExtensions()!) gl.getExtension(extension);

const TYPE_NAME = /^(FLOAT|INT|UNSIGNED_INT|BOOL)(_VEC\d|_MAT\d(x\d)?)?$|^((UNSIGNED_)?INT_)?SAMPLER_(\dD|CUBE)/;
const constants = Object.entries(WebGL2RenderingContext);
const TYPE_NAMES = new Map(constants.filter(([name]) => TYPE_NAME.test(name)).map(([name, value]) => [value, name]));

const baseOf = (name: string): Base =>
  name.startsWith('INT') ? 'int' : name.startsWith('UNSIGNED') ? 'uint' : name.startsWith('BOOL') ? 'bool' : 'float';

function shapeOf(type: number): Shape {
  const name = TYPE_NAMES.get(type)!;
  const [first = 1, second = first] = (name.match(/\d/g) ?? []).map(Number);
  return { base: baseOf(name), rows: second, columns: name.includes('MAT') ? first : 1 };
}

export function link(vertex: string, fragment: string): WebGLProgram {
  const program = gl.createProgram();
  for (const [stage, source] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ] as const) {
    const shader = gl.createShader(stage)!;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`WebGL: ${gl.getProgramInfoLog(program)}`);
  return program;
}

function setIntegerSampler(target: number, state: ReturnType<typeof integerSampler>): void {
  const modes = [gl.CLAMP_TO_EDGE, gl.REPEAT, gl.MIRRORED_REPEAT];
  gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.NEAREST_MIPMAP_NEAREST);
  gl.texParameteri(target, gl.TEXTURE_WRAP_S, modes[state.addressModeU]);
  gl.texParameteri(target, gl.TEXTURE_WRAP_T, modes[state.addressModeV]);
  gl.texParameterf(target, gl.TEXTURE_MIN_LOD, state.lodMinClamp);
  gl.texParameterf(target, gl.TEXTURE_MAX_LOD, state.lodMaxClamp);
}

function bindTexture(seed: number, name: string, typeName: string): void {
  const kind = typeName.includes('SHADOW') ? 'depth' : baseOf(typeName);
  const [dimension, target]: [Dimension, number] = typeName.includes('ARRAY')
    ? ['2d-array', gl.TEXTURE_2D_ARRAY]
    : typeName.includes('CUBE')
      ? ['cube', gl.TEXTURE_CUBE_MAP]
      : typeName.includes('3D')
        ? ['3d', gl.TEXTURE_3D]
        : ['2d', gl.TEXTURE_2D];
  const [internal, format, type] = {
    depth: [gl.DEPTH_COMPONENT16, gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT],
    int: [gl.RGBA8I, gl.RGBA_INTEGER, gl.BYTE],
    uint: [gl.RGBA8UI, gl.RGBA_INTEGER, gl.UNSIGNED_BYTE],
  }[kind as string] ?? [gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE];
  const levels = kind === 'depth' ? 1 : TEXTURE_LEVELS;
  gl.bindTexture(target, gl.createTexture());
  for (let level = 0; level < levels; level++) {
    const size = TEXTURE_SIZE >> level;
    const layers = layerCount(dimension, level);
    const data = texels(seed, name, kind, level, layers);
    if (dimension === '3d' || dimension === '2d-array') {
      gl.texImage3D(target, level, internal, size, size, layers, 0, format, type, data);
    } else {
      for (let face = 0; face < layers; face++) {
        const image = dimension === 'cube' ? gl.TEXTURE_CUBE_MAP_POSITIVE_X + face : target;
        gl.texImage2D(image, level, internal, size, size, 0, format, type, data, (face * data.length) / layers);
      }
    }
  }
  gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, levels > 1 ? gl.LINEAR_MIPMAP_LINEAR : gl.LINEAR);
  if (kind === 'int' || kind === 'uint') setIntegerSampler(target, integerSampler(seed, name));
  if (kind === 'depth') gl.texParameteri(target, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
}

function setLoose(location: WebGLUniformLocation, { base, rows, columns }: Shape, values: number[]): void {
  const setters = gl as unknown as Record<string, (...args: unknown[]) => void>;
  if (columns > 1) setters[`uniformMatrix${columns}${rows === columns ? '' : `x${rows}`}fv`](location, false, values);
  else setters[`uniform${rows}${base === 'float' ? 'f' : base === 'uint' ? 'ui' : 'i'}v`](location, values);
}

function setUniforms(program: WebGLProgram, seed: number): void {
  const blocks = Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORM_BLOCKS) }, (_, i) => ({
    prefix: `${gl.getActiveUniformBlockName(program, i)}.`,
    bytes: new DataView(new ArrayBuffer(gl.getActiveUniformBlockParameter(program, i, gl.UNIFORM_BLOCK_DATA_SIZE))),
  }));
  const indices = Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) }, (_, i) => i);
  const queries = [gl.UNIFORM_BLOCK_INDEX, gl.UNIFORM_OFFSET, gl.UNIFORM_ARRAY_STRIDE, gl.UNIFORM_MATRIX_STRIDE];
  const [blockIndices, offsets, strides, matrixStrides] = queries.map((query) =>
    gl.getActiveUniforms(program, indices, query),
  );
  let unit = 0;
  for (const index of indices) {
    const { name: firstName, size, type } = gl.getActiveUniform(program, index)!;
    const block = blocks[blockIndices[index]];
    for (let element = 0; element < size; element++) {
      const name = firstName.replace(/\[0]$/, `[${element}]`);
      const shape = shapeOf(type);
      if (TYPE_NAMES.get(type)!.includes('SAMPLER')) {
        gl.activeTexture(gl.TEXTURE0 + unit);
        bindTexture(seed, name, TYPE_NAMES.get(type)!);
        gl.uniform1i(gl.getUniformLocation(program, name), unit++);
      } else if (block === undefined) {
        setLoose(gl.getUniformLocation(program, name)!, shape, uniformValue(seed, name, shape));
      } else {
        const start = offsets[index] + element * strides[index];
        uniformValue(seed, name.replace(block.prefix, ''), shape).forEach((value, i) => {
          const offset = start + Math.floor(i / shape.rows) * matrixStrides[index] + 4 * (i % shape.rows);
          block.bytes[shape.base === 'float' ? 'setFloat32' : 'setInt32'](offset, value, true);
        });
      }
    }
  }
  blocks.forEach(({ bytes }, i) => {
    gl.uniformBlockBinding(program, i, i);
    gl.bindBufferBase(gl.UNIFORM_BUFFER, i, gl.createBuffer());
    gl.bufferData(gl.UNIFORM_BUFFER, bytes, gl.STATIC_DRAW);
  });
}

function setAttributes(program: WebGLProgram, seed: number, nudge: number): void {
  gl.bindVertexArray(gl.createVertexArray());
  for (let i = 0; i < gl.getProgramParameter(program, gl.ACTIVE_ATTRIBUTES); i++) {
    const { name, type } = gl.getActiveAttrib(program, i)!;
    const first = gl.getAttribLocation(program, name);
    const shape = shapeOf(type);
    for (let column = 0; first >= 0 && column < shape.columns; column++) {
      const values = attributeValues(seed, name, shape, column);
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(
        gl.ARRAY_BUFFER,
        shape.base === 'float' ? Float32Array.from(values, (value) => value * nudge) : Int32Array.from(values),
        gl.STATIC_DRAW,
      );
      gl.enableVertexAttribArray(first + column);
      if (shape.base === 'float') gl.vertexAttribPointer(first + column, 4, gl.FLOAT, false, 0, 0);
      else gl.vertexAttribIPointer(first + column, 4, shape.base === 'int' ? gl.INT : gl.UNSIGNED_INT, 0, 0);
    }
  }
}

function attach(attachment: number, format: number): void {
  gl.bindRenderbuffer(gl.RENDERBUFFER, gl.createRenderbuffer());
  gl.renderbufferStorage(gl.RENDERBUFFER, format, PICTURE_SIZE, PICTURE_SIZE);
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, gl.getParameter(gl.RENDERBUFFER_BINDING));
}

/** The channels of each target in turn, from the bottom row up. */
export function drawWithWebGl(program: WebGLProgram, { seed, cullsBack, targets, nudge = 1 }: Draw): number[] {
  gl.useProgram(program);
  gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
  setUniforms(program, seed);
  setAttributes(program, seed, nudge);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  // A framebuffer needs an attachment, and a program may write no colour.
  attach(gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT32F);
  targets.forEach((channels, i) => {
    if (channels !== null) {
      attach(gl.COLOR_ATTACHMENT0 + i, channels === 4 ? gl.RGBA16F : channels === 2 ? gl.RG16F : gl.R16F);
    }
  });
  gl.drawBuffers(targets.map((channels, i) => (channels === null ? gl.NONE : gl.COLOR_ATTACHMENT0 + i)));
  gl.viewport(0, 0, PICTURE_SIZE, PICTURE_SIZE);
  gl[cullsBack ? 'enable' : 'disable'](gl.CULL_FACE);
  gl.clearColor(BACKGROUND, BACKGROUND, BACKGROUND, BACKGROUND);
  gl.clear(gl.COLOR_BUFFER_BIT);
  gl.drawArrays(gl.TRIANGLES, 0, VERTEX_COUNT);
  const picture = targets.flatMap((channels, i) => {
    if (channels === null) return [];
    const pixels = new Float32Array(4 * PICTURE_SIZE ** 2);
    gl.readBuffer(gl.COLOR_ATTACHMENT0 + i);
    gl.readPixels(0, 0, PICTURE_SIZE, PICTURE_SIZE, gl.RGBA, gl.FLOAT, pixels);
    return [...pixels].filter((_, at) => at % 4 < channels);
  });
  const error = gl.getError();
  if (error !== gl.NO_ERROR) throw new Error(`WebGL: error 0x${error.toString(16)}`);
  return picture;
}

/** Draws the graphs that the worker has laid out. */
import type { Compiler } from '../compiler.ts';
import { byId, element, svg } from '../dom.ts';
import type { Point } from '../editor/code-view.ts';
import type { FlowEdge, FlowNode } from '../worker/flow.ts';
import { FlowBox } from './flow-box.ts';
import type { View } from './view.ts';

/** A wide graph shrinks this far to fit, and then scrolls. */
const SMALLEST_SCALE = 0.7;

/** Each inner point is the control point of a curve between the middles of its two segments. */
function drawEdge({ points, kind }: FlowEdge): SVGElement {
  const [first, ...rest] = points;
  const curves = rest.slice(0, -1).map(({ x, y }, i) => {
    const next = rest[i + 1];
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  const [before, end] = points.slice(-2);
  const degrees = (Math.atan2(end.y - before.y, end.x - before.x) * 180) / Math.PI;
  return svg(
    'g',
    { class: `edge ${kind}` },
    svg('path', { d: `M${first.x} ${first.y}${curves.join('')}L${end.x} ${end.y}` }),
    svg('polygon', { points: '0,0 -8,-3.5 -8,3.5', transform: `translate(${end.x} ${end.y}) rotate(${degrees})` }),
  );
}

function drawNode({ x, y, width, height, title, lines, sources, isLoopHeader }: FlowNode, point: Point): SVGElement {
  const texts = [title, ...lines].map((text, row) =>
    svg('text', { x: FlowBox.Padding, y: (row + 1) * FlowBox.Row + 1, class: row === 0 ? 'title' : '' }, text),
  );
  const node = svg(
    'g',
    { class: isLoopHeader ? 'node header' : 'node', transform: `translate(${x - width / 2} ${y - height / 2})` },
    svg('rect', { width, height, rx: 7 }),
    ...texts,
  );
  node.onmouseenter = () => point(sources, false);
  node.onmouseleave = () => point([], false);
  node.onclick = () => point(sources, true);
  return node;
}

export function flowView(compiler: Compiler, point: Point): View {
  const drawn = new Map<SVGElement, FlowNode>();
  return {
    async show(settings) {
      const flows = await compiler.run('flowOf', settings);
      drawn.clear();
      const figures = flows.map(({ name, graph }) => {
        const caption = element('figcaption', '', name);
        if (graph === null) return element('figure', '', caption, 'This function has too many blocks to draw.');
        const { width, height, nodes, edges } = graph;
        const drawing = svg(
          'svg',
          { viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': name },
          ...edges.map(drawEdge),
        );
        drawing.style.width = `clamp(${SMALLEST_SCALE * width}px, 100%, ${width}px)`;
        for (const node of nodes) drawn.set(drawing.appendChild(drawNode(node, point)), node);
        return element('figure', '', caption, drawing);
      });
      byId('graphs').replaceChildren(...figures);
    },
    mark(sourceLines, reveals) {
      for (const [box, { sources }] of drawn) {
        box.classList.toggle(
          'linked',
          sources.some((line) => sourceLines.includes(line)),
        );
      }
      if (reveals) byId('graphs').querySelector('.linked')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    },
  };
}

/** Builds elements. Strings become text nodes, and nothing on the page is ever parsed as HTML. */

type Child = Node | string;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className !== '') made.className = className;
  made.append(...children);
  return made;
}

export function svg(tag: string, attributes: Record<string, string | number>, ...children: Child[]): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function fillSelect(id: string, choices: Iterable<readonly [value: string, label: string]>): void {
  byId(id).replaceChildren(...Array.from(choices, ([value, label]) => new Option(label, value)));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

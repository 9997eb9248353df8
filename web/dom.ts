export type Child = Node | string | false | null | undefined | readonly Child[];
type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

/** A string among the children becomes a text node: nothing here parses HTML. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  append(element, children);
  return element;
}

function append(parent: Element, child: Child): void {
  if (typeof child === "string" || child instanceof Node) parent.append(child);
  else if (child) for (const one of child) append(parent, one);
}

/**
 * Makes a region hold these children by changing only what differs, so that new runs cost the reader no focus, selection
 * or scroll position. Nodes are reused, so they must carry no listeners: whatever can be chosen in a region is a link.
 */
export function fill(region: HTMLElement, ...children: Child[]): void {
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  const key = focused && keyOf(focused);
  patchChildren(region, h("div", {}, children));
  if (!key || (focused.isConnected && keyOf(focused) === key)) return;
  [...region.querySelectorAll("a")].find((link) => keyOf(link) === key)?.focus({ preventScroll: true });
}

function keyOf(element: Element): string | null {
  return element.hasAttribute("href") ? `${element.className} ${element.getAttribute("href")}` : null;
}

function patchChildren(present: Element, wanted: Element): void {
  const [old, fresh] = [[...present.childNodes], [...wanted.childNodes]];
  for (const [at, node] of fresh.entries()) {
    const existing = old[at];
    if (existing) patch(existing, node);
    else present.append(node);
  }
  for (const surplus of old.slice(fresh.length)) surplus.remove();
}

function patch(present: ChildNode, wanted: ChildNode): void {
  if (present.isEqualNode(wanted)) return;
  if (present instanceof Element && wanted instanceof Element && present.tagName === wanted.tagName) {
    for (const name of present.getAttributeNames()) if (!wanted.hasAttribute(name)) present.removeAttribute(name);
    for (const { name, value } of wanted.attributes) present.setAttribute(name, value);
    patchChildren(present, wanted);
  } else {
    present.replaceWith(wanted);
  }
}

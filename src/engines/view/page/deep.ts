/** Closed shadow roots, which only the DevTools protocol can find, by their hosts. */
const closedRoots = new WeakMap<Element, ShadowRoot>();
const adopted: WeakRef<ShadowRoot>[] = [];

/** Makes a closed shadow root known to the functions of this file. */
export function adoptRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
  adopted.push(new WeakRef(root));
}

export function closedShadowRoots(): ShadowRoot[] {
  return adopted.flatMap((root) => root.deref() ?? []);
}

export function shadowOf(element: Element): ShadowRoot | undefined {
  return element.shadowRoot ?? closedRoots.get(element);
}

/** Every element under `root` in document order, the contents of shadow roots included. */
export function deepElements(root: ParentNode = document, found: Element[] = []): Element[] {
  for (const element of root.querySelectorAll('*')) {
    found.push(element);
    const shadow = shadowOf(element);
    if (shadow) deepElements(shadow, found);
  }
  return found;
}

/** Visits the children that are drawn for an element: those of its shadow root, or what a slot was given. */
export function eachChild(element: Element, visit: (child: Node) => void): void {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : undefined;
  if (assigned?.length) for (const child of assigned) visit(child);
  else for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) visit(child);
}

function closedSlotOf(node: Node): HTMLSlotElement | undefined {
  const slots = closedRoots.get(node.parentNode as Element)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node));
}

/** The element that a node is drawn in, across slots and shadow roots. */
export function deepParent(node: Node): Element | null {
  const parent = (node as Element).assignedSlot ?? closedSlotOf(node) ?? node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/** `closest`, across slots and shadow roots. */
export function deepClosest(start: Element | null, matches: (element: Element) => boolean): Element | null {
  let element = start;
  while (element && !matches(element)) element = deepParent(element);
  return element;
}

/** The focused element, inside whichever shadow root holds it. */
export function deepActiveElement(active = document.activeElement): Element | null {
  const inner = active && shadowOf(active)?.activeElement;
  return inner ? deepActiveElement(inner) : active;
}

/** The topmost element at a point of the viewport, inside whichever shadow root holds it. */
export function deepElementAt(x: number, y: number, top = document.elementFromPoint(x, y)): Element | null {
  const inner = top && shadowOf(top)?.elementFromPoint(x, y);
  return inner && inner.getRootNode() === shadowOf(top) ? deepElementAt(x, y, inner) : top;
}

/** Whether an element is drawn at all. It needs styles but no layout, so it is cheap enough to ask of every element. */
export function isRendered(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true });
}

/** Whether a person could see an element after scrolling to it: drawn, opaque, with an area, and not parked off the page. */
export function isVisible(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  return box.width > 1 && box.height > 1 && !isOffPage(box);
}

/** Whether a box lies where no scrolling reaches it, as with `left: -9999px`. */
export function isOffPage(box: DOMRect): boolean {
  const beforeStart = document.dir === 'rtl' ? false : box.right + scrollX <= 0;
  return beforeStart || box.bottom + scrollY <= 0;
}

export function drawnText(element: Element | null): string {
  // biome-ignore lint/performance/useDomNodeTextContent: a message that is there but hidden says nothing
  return element instanceof HTMLElement ? element.innerText : '';
}

import type { Point } from '../../chromium/frame.ts';
import { secretNodes } from './cover.ts';
import { deepActiveElement, deepClosest, deepElementAt, deepParent } from './deep.ts';

/** What a gesture passes over after its press. */
export interface Sweep {
  /** Undefined if it may go anywhere. */
  through: Point[] | undefined;
  /** It adds to the selection that there is. */
  extends: boolean;
}

let finish: (() => boolean) | undefined;

function isNativeBox(element: Element): boolean {
  return element.matches('input, textarea') || (element instanceof HTMLElement && element.isContentEditable);
}

/** The field or editor at a point. One that draws its own selection is known by the cursor that it asks for. */
function boxAt({ x, y }: Point): Element | undefined {
  let box: Element | undefined;
  for (let element = deepElementAt(x, y); element; element = deepParent(element))
    if (isNativeBox(element) || getComputedStyle(element).cursor === 'text') box = element;
  return box;
}

function holds(box: Element, node: Node): boolean {
  return node === box || deepClosest(deepParent(node), (each) => each === box) !== null;
}

export function isInBox(at: Point): boolean {
  return boxAt(at) !== undefined;
}

/** @param pieces Where the last `listDrawn` has secrets. */
export function isInSecretBox(pieces: number[], at: Point): boolean {
  const box = boxAt(at);
  return box !== undefined && secretNodes(pieces).some((node) => holds(box, node));
}

/** A range cannot look into a shadow root, so its host stands for all of it. */
function inDocument(node: Node): Node {
  const root = node.getRootNode();
  return root instanceof ShadowRoot ? inDocument(root.host) : node;
}

/** A word ends with its block. */
function blockOf(node: Node): Node {
  const outer = inDocument(node);
  const start = outer instanceof Element ? outer : outer.parentElement;
  return deepClosest(start, (each) => !/^(?:inline|contents)/.test(getComputedStyle(each).display)) ?? document;
}

/** Whether a selection between any of these could take in a secret. A place that is not known could. */
function mayReach(places: (Node | null | undefined)[], secrets: Node[]): boolean {
  const hull = document.createRange();
  for (const [index, place] of places.entries()) {
    if (!place) return true;
    const block = document.createRange();
    block.selectNodeContents(inDocument(blockOf(place)));
    if (index === 0 || block.compareBoundaryPoints(Range.START_TO_START, hull) < 0)
      hull.setStart(block.startContainer, block.startOffset);
    if (index === 0 || block.compareBoundaryPoints(Range.END_TO_END, hull) > 0)
      hull.setEnd(block.endContainer, block.endOffset);
  }
  return secrets.some((node) => hull.intersectsNode(inDocument(node)));
}

function selectsAny(secrets: Node[]): boolean {
  const selection = getSelection();
  if (selection?.type !== 'Range') return false;
  const focused = deepActiveElement();
  return secrets.some((node) => node === focused || selection.containsNode(inDocument(node), true));
}

export function clearSelection(): void {
  getSelection()?.removeAllRanges();
}

/** Keeps the next gesture from selecting anything if it could reach a secret. Tells whether the guard must be ended. */
export function guardSelection(pieces: number[], start: Point, sweep: Sweep): boolean {
  finish?.();
  const secrets = secretNodes(pieces);
  if (secrets.length === 0) return false;
  if (selectsAny(secrets)) clearSelection();
  const box = boxAt(start);
  const anchor = sweep.extends ? getSelection()?.anchorNode : undefined;
  const carets = [start, ...(sweep.through ?? [])].map(({ x, y }) => document.caretPositionFromPoint(x, y)?.offsetNode);
  // A selection that begins in a field stays in it.
  const isConfined = box && isNativeBox(box) && (!anchor || deepActiveElement() === box);
  const isBarred = !isConfined && (!sweep.through || mayReach(anchor ? [anchor, ...carets] : carets, secrets));
  let wasStopped = false;
  const stop = (event: Event): void => {
    event.preventDefault();
    wasStopped = true;
  };
  if (isBarred) {
    clearSelection();
    addEventListener('selectstart', stop, true);
  }
  finish = () => {
    finish = undefined;
    removeEventListener('selectstart', stop, true);
    // The page may have moved under the pointer.
    if (!selectsAny(secrets)) return wasStopped;
    clearSelection();
    return true;
  };
  return true;
}

/** Tells whether a selection was prevented or undone. */
export function endSelectionGuard(): boolean {
  return finish?.() ?? false;
}

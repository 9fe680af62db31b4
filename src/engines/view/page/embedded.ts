import { shadowOf } from './deep.ts';

const MAY_HOST = /-|^(?:article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

const ownerIds = new WeakMap<Element, number>();
const owners = new Map<number, WeakRef<Element>>();
const asked = new WeakSet<Element>();
const suspects: Element[] = [];

/** The number by which this document knows a frame's element. */
export function ownerIdOf(owner: Element): number {
  const ownerId = ownerIds.get(owner) ?? owners.size;
  ownerIds.set(owner, ownerId);
  owners.set(ownerId, new WeakRef(owner));
  return ownerId;
}

export function ownerById(ownerId: number): Element | undefined {
  return owners.get(ownerId)?.deref();
}

/** Notes an element that could have a closed shadow root. */
export function notePossibleHost(element: Element): void {
  if (!MAY_HOST.test(element.localName) || asked.has(element) || shadowOf(element) || !element.matches(':defined'))
    return;
  asked.add(element);
  suspects.push(element);
}

/** Notes the likely hosts only, which is far cheaper: a custom element, or an empty one that takes up room. */
export function noteHost(element: Element): void {
  const tag = element.localName;
  if (tag === 'div' ? !element.firstChild && element.clientHeight > 0 : tag.includes('-')) notePossibleHost(element);
}

export function hasSuspects(): boolean {
  return suspects.length > 0;
}

/** The elements noted since the last call. */
export function takeSuspects(): Element[] {
  return suspects.splice(0);
}

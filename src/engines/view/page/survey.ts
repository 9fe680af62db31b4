import { eachChild } from './deep.ts';

/** Rows that were read while they were drawn, in the form that the pass writes. */
export interface Captured<Form> {
  captured: Form[];
}

/** What a pass over a document notes on its way, and where it departs from the order of the DOM. */
export class Survey<Form = never> {
  /** Elements that may scroll. */
  readonly panes: Element[] = [];
  /** Elements that were passed over as hidden, which scrolling may bring out. */
  readonly unseen: Element[] = [];
  readonly arranged = new Map<Element, (Node | Captured<Form>)[]>();

  /** Visits an element's children as a person meets them. */
  eachChild(element: Element, visit: (child: Node) => void, insert: (rows: Form[]) => void): void {
    const children = this.arranged.size > 0 ? this.arranged.get(element) : undefined;
    if (!children) eachChild(element, visit);
    else for (const child of children) 'captured' in child ? insert(child.captured) : visit(child);
  }
}

export function nodesIn(element: Element): Node[] {
  const nodes: Node[] = [];
  eachChild(element, (child) => nodes.push(child));
  return nodes;
}

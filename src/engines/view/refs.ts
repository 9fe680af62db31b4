import type { Frame } from '../chromium/frame.ts';
import type { ElementAddress } from './outline.ts';

/** An element that a step is aimed at. */
export interface StepTarget {
  frame: Frame;
  address: ElementAddress;
}

interface KnownDocument {
  document: string;
  refById: Map<number, string>;
  idByRef: Map<string, number>;
}

/** The refs of a run. One counter serves all its documents, frames, tabs and browsers, so no ref is ever reused. */
export class Refs {
  readonly #documents = new WeakMap<Frame, KnownDocument>();
  #count = 0;

  /** The ref of an element, which is the same every time. */
  refOf({ frame, address: { document, id } }: StepTarget): string {
    let known = this.#documents.get(frame);
    if (known?.document !== document) {
      known = { document, refById: new Map(), idByRef: new Map() };
      this.#documents.set(frame, known);
    }
    let ref = known.refById.get(id);
    if (ref === undefined) {
      ref = `e${++this.#count}`;
      known.refById.set(id, ref);
      known.idByRef.set(ref, id);
    }
    return ref;
  }

  /** What a ref was given to in one of these frames. Only the page can tell whether it is still there. */
  targetOf(ref: string, frames: Frame[]): StepTarget | undefined {
    for (const frame of frames) {
      const known = this.#documents.get(frame);
      const id = known?.idByRef.get(ref);
      if (known && id !== undefined) return { frame, address: { document: known.document, id } };
    }
    return undefined;
  }
}

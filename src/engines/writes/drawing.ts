import { LRUCache } from 'lru-cache';
import { type Call, kindOf } from './call.ts';
import { UNNAMED } from './frames.ts';
import { asksForList, chooses, verbOf } from './words.ts';

const MOST_KINDS = 1000;
const MOST_SHAPES = 20;
/** What has no names to compare is known again only by its very bytes. */
const LONGEST_OPAQUE = 256;

/** The calls with which a window's pages have drawn themselves. */
export class Drawing {
  readonly #shapes = new LRUCache<string, Set<string>[]>({ max: MOST_KINDS });

  learn(call: Call): void {
    const names = namesOf(call);
    const known = this.#shapes.get(keyOf(call)) ?? [];
    if (known.some((shape) => shape.size === names.size && [...names].every((name) => shape.has(name)))) return;
    this.#shapes.set(keyOf(call), [names, ...known].slice(0, MOST_SHAPES));
  }

  /**
   * Whether it is one of them with other values. An endpoint that lists with some fields may well create with others.
   *
   * @param isSaving What was pressed says that it saves, so that the call must show more than a likeness.
   */
  repeats(call: Call, isSaving = false): boolean {
    if (isOpaque(call) && !bytesOf(call)) return false;
    const names = [...namesOf(call)];
    const isNamedRead = call.operations.length > 0 && call.operations.every((name) => verbOf(name) === 'read');
    if (isSaving && !isNamedRead && !call.graphql && !asksForList(names)) return false;
    return (this.#shapes.get(keyOf(call)) ?? []).some((shape) => {
      const added = names.filter((name) => !shape.has(name));
      if (isNamedRead || call.graphql || added.every(chooses)) return true;
      // A list that keeps its paging may gain a filter of any name.
      const isStillList = !isSaving && asksForList(names.filter((name) => shape.has(name)));
      return isStillList && !added.some((name) => verbOf(name) === 'write');
    });
  }
}

export function keyOf(call: Call): string {
  return `${kindOf(call, true)} ${bytesOf(call)}`;
}

function isOpaque({ request, body, operations }: Call): boolean {
  return (
    body.format === 'unseen' || operations.includes(UNNAMED) || (body.format === 'binary' && request.type === 'message')
  );
}

function bytesOf(call: Call): string {
  const { body } = call.request;
  return isOpaque(call) && body && body.length <= LONGEST_OPAQUE ? Buffer.from(body).toString('hex') : '';
}

function namesOf({ fields }: Call): Set<string> {
  return new Set(fields.map(({ name }) => name.replace(/\[\d*\]/g, '')));
}

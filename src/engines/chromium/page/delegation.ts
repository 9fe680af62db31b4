type Kept = Record<string | symbol, unknown>;
type JQueryEvents = Record<string, { selector?: string }[]>;

interface JQuery {
  _data?(target: EventTarget, key: 'events'): JQueryEvents | undefined;
  find?(selector: string, context: EventTarget): Element[];
}

function globalJQuery(): JQuery | undefined {
  const { jQuery, $ } = globalThis as { jQuery?: JQuery; $?: JQuery };
  return jQuery ?? $;
}

/** The handlers that jQuery has on a target, by event type. A bundled jQuery is no global, but leaves them on the target. */
export function jQueryEventsOf(target: EventTarget): JQueryEvents | undefined {
  for (const key of Object.keys(target)) {
    const data = key.startsWith('jQuery') ? (target as unknown as Kept)[key] : undefined;
    const events = (data as { events?: JQueryEvents } | undefined)?.events;
    if (events) return events;
  }
  return globalJQuery()?._data?.(target, 'events');
}

/** The elements that a delegated handler is for. */
export function delegatesOf(target: EventTarget, selector: string): Iterable<Element> {
  const root = target instanceof Element ? target : document;
  try {
    return root.querySelectorAll(selector.replace(/^\s*>/, ':scope >'));
  } catch {
    // jQuery has selectors of its own, such as `:visible`.
    return globalJQuery()?.find?.(selector, root) ?? [];
  }
}

function typesIn(handlers: unknown, prefix: string): string[] {
  const types: string[] = [];
  for (const name in handlers as Kept) {
    if (name.startsWith(prefix) && (handlers as Kept)[name])
      types.push(name.slice(prefix.length).toLowerCase().replace('double', 'dbl'));
  }
  return types;
}

/** The event types for which a framework that listens at the root keeps a handler on an element. */
export function keptTypesOf(element: EventTarget): string[] {
  const kept = element as unknown as Kept;
  return Reflect.ownKeys(element).flatMap((key) => {
    // Svelte
    if (typeof key === 'symbol') return key.description === 'events' ? typesIn(kept[key], '') : [];
    // React, and Inferno
    if (/^(?:__react(?:Props|EventHandlers)\$|\$EV$)/.test(key)) return typesIn(kept[key], 'on');
    // Solid, and Svelte's earlier versions
    const type = /^(?:\$\$|__)([a-z]+)$/.exec(key)?.[1];
    return type && kept[key] ? [type] : [];
  });
}

const SAMPLES = 50;

/** Whether such a framework has left its mark on the document, or on a sample of its elements. */
export function showsFramework(elements: NodeListOf<Element>): boolean {
  const isMarked = (target: object): boolean =>
    Object.keys(target).some((key) => /^(?:__?react|_\$DX_DELEGATE|\$EV$|\$V$)/.test(key));
  const sample = Array.from({ length: SAMPLES }, (_, n) => elements[Math.floor((n * elements.length) / SAMPLES)] ?? {});
  return '__svelte' in globalThis || [document, ...sample].some(isMarked);
}

import { afterCall, afterNew } from './hooks.ts';

const MOST_SOURCES = 100;
/** Stands for the sources that were one too many. No request has this address, so it counts as unrepeatable. */
const MORE = 'about:more';

const SAMPLE = { values: 60, visited: 2000, shortest: 3, longest: 80 };

/** With what the page was given last, or a promise of it. */
const sources = new Map<string, unknown>();

/** Notes where the data came from that the page's scripts have looked at. */
export function trackData(): void {
  for (const name of ['json', 'text', 'arrayBuffer', 'blob', 'bytes', 'formData', 'body']) {
    afterCall(Response.prototype, name, ({ url }, body) => noteReply(url, /^(?:json|text)$/.test(name) && body));
  }
  for (const name of ['response', 'responseText', 'responseXML']) {
    afterCall(XMLHttpRequest.prototype, name, ({ responseURL }, body) => noteReply(responseURL, body));
  }
  // A connection that is silent may only have nothing to send yet. A shared worker serves no page in particular.
  for (const name of ['WebSocket', 'EventSource']) afterNew<WebSocket | EventSource>(name, ({ url }) => note(url));
  afterNew<Worker>('Worker', (worker, [script]) => {
    const url = URL.parse(String(script), document.baseURI)?.href ?? MORE;
    worker.addEventListener('message', () => note(url), { once: true });
  });
}

export function dataSources(): string[] {
  return [...sources.keys()];
}

/** The first values in the JSON that came from each address. */
export function dataSamples(addresses: string[]): Promise<string[][]> {
  const sample = async (address: string): Promise<string[]> => {
    const body = await sources.get(address);
    return valuesIn(typeof body === 'string' ? JSON.parse(body.slice(body.search(/[[{]/))) : body);
  };
  return Promise.all(addresses.map((address) => sample(address).catch(() => [])));
}

function valuesIn(json: unknown): string[] {
  const values = new Set<string>();
  const pending = [json];
  for (let at = 0; at < pending.length && values.size < SAMPLE.values; at++) {
    const value = pending[at];
    if (typeof value === 'object' && value)
      pending.push(...Object.values(value).slice(0, SAMPLE.visited - pending.length));
    else if (/^(?:string|number)$/.test(typeof value) && `${value}`.length >= SAMPLE.shortest)
      values.add(`${value}`.slice(0, SAMPLE.longest));
  }
  return [...values];
}

/** A reply that the page made itself has no such address. */
function noteReply(url: string, body: unknown): void {
  if (!url.startsWith('http')) return;
  note(url);
  if (body && sources.has(url)) sources.set(url, body);
}

function note(url: string): void {
  if (!sources.has(url)) sources.set(sources.size < MOST_SOURCES ? url : MORE, undefined);
}

import { afterCall, afterNew } from './hooks.ts';

const MOST_SOURCES = 100;
/** Stands for the sources that were one too many. No request has this address, so it counts as unrepeatable. */
const MORE = 'about:more';

const sources = new Set<string>();

/** Notes where the data came from that the page's scripts have looked at. */
export function trackData(): void {
  for (const name of ['json', 'text', 'arrayBuffer', 'blob', 'bytes', 'formData', 'body']) {
    afterCall(Response.prototype, name, ({ url }) => noteReply(url));
  }
  for (const name of ['response', 'responseText', 'responseXML']) {
    afterCall(XMLHttpRequest.prototype, name, ({ responseURL }) => noteReply(responseURL));
  }
  // A connection that is silent may only have nothing to send yet. A shared worker serves no page in particular.
  for (const name of ['WebSocket', 'EventSource']) afterNew<WebSocket | EventSource>(name, ({ url }) => note(url));
  afterNew<Worker>('Worker', (worker, [script]) => {
    const url = URL.parse(String(script), document.baseURI)?.href ?? MORE;
    worker.addEventListener('message', () => note(url), { once: true });
  });
}

export function dataSources(): string[] {
  return [...sources];
}

/** A reply that the page made itself has no such address. */
function noteReply(url: string): void {
  if (url.startsWith('http')) note(url);
}

function note(url: string): void {
  if (!sources.has(url)) sources.add(sources.size < MOST_SOURCES ? url : MORE);
}

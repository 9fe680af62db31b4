import type { WireRequest } from '../../../src/contract/traffic.ts';
import { PageTraffic } from '../../../src/engines/writes/page-traffic.ts';
import type { Pressed, PressedField } from '../../../src/engines/writes/pressed.ts';

export const SITE = 'https://shop.example.com';

/** `line` is a method and an address, after `page`, `beacon` or `asset` if it is not a script's request. */
export function wire(line: string, sent: unknown = '', headers: Record<string, string> = {}): WireRequest {
  const [address = '', method = '', how] = line.split(' ').reverse();
  const isText = typeof sent === 'string';
  const type = how === 'page' ? 'document' : method === 'SEND' ? 'message' : (how ?? 'data');
  const contentType = !isText ? 'application/json' : /^\w+=/.test(sent) ? 'application/x-www-form-urlencoded' : '';
  return {
    url: new URL(address, SITE),
    method,
    kind: how === 'page' ? 'page' : 'asset',
    type: type as WireRequest['type'],
    redirected: false,
    headers: { 'content-type': contentType, ...headers },
    body: sent instanceof Uint8Array ? sent : Buffer.from(isText ? sent : JSON.stringify(sent)),
  };
}

export function pressing(label: string, more: Partial<Pressed> = {}): Pressed {
  return { label, confirms: false, heading: '', fields: [], ...more };
}

export function typed(name: string, more: Partial<PressedField> = {}): PressedField {
  return { name, type: 'text', autocomplete: '', label: '', isFilled: true, isChanged: true, ...more };
}

/** A page that is still loading. */
export function loading(path = '/orders') {
  const traffic = new PageTraffic();
  traffic.noteDocument(SITE + path);
  return traffic;
}

/** A page that has drawn itself with these requests, and has then been given a gesture. */
export function touched(drawn: WireRequest[] = [], pressed?: Pressed, path?: string) {
  const traffic = loading(path);
  for (const request of drawn) traffic.effectOf(request);
  traffic.noteAtRest();
  traffic.noteGesture(pressed);
  return traffic;
}

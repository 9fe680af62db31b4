import { type Body, jsonFields, jsonOf } from './fields.ts';

/** A message without the framing of its protocol. */
export interface Unframed {
  /** The events that the framing itself names. */
  events: string[];
  body: Body;
}

/** Stands for an operation whose name cannot be told. */
export const UNNAMED = '?';

const ENGINE_IO = ['open', 'goodbye', 'ping', 'pong', 'connect', 'upgrade', 'noop'];
const SIGNALR: Record<number, string> = { 5: 'unsubscribe', 6: 'ping', 7: 'goodbye', 8: 'ack' };
const RECORD_SEPARATOR = '\x1e';

/** Reads Socket.IO, SockJS, SignalR, Phoenix and plain JSON. Any other text is known by its first word, as in STOMP. */
export function unframe(url: URL, body: Body): Unframed {
  if (body.text === undefined || body.format === 'form') return { events: [], body };
  const isSockJs = /\/\d{3}\/\w+\/(?:websocket|xhr_send)$/.test(url.pathname) && Array.isArray(body.json);
  const texts = isSockJs ? (body.json as unknown[]).map(String) : body.text.split(RECORD_SEPARATOR).filter(Boolean);
  const parts = texts.map((text) => (url.searchParams.has('EIO') ? socketIoPacket(text) : packet(text)));
  const values = parts.flatMap(({ json }) => (json === undefined ? [] : [json]));
  const json = values.length > 1 ? values : values[0];
  return {
    events: parts.flatMap(({ event }) => event ?? []),
    body: json === undefined ? body : { format: 'json', json, fields: jsonFields(json), text: body.text },
  };
}

/** Only a plain word is taken, since a kind is shown and stored, and text may begin with a token. */
export function firstWordOf(text: string): string {
  return /^\W{0,4}([a-z][a-z_.]{1,23})(?:[\s:(>-]|$)/i.exec(text)?.[1] ?? UNNAMED;
}

interface Packet {
  event?: string | undefined;
  json?: unknown;
}

function socketIoPacket(text: string): Packet {
  const [, engine, socket, rest = ''] = /^(?:\d+:)?(\d)(\d?)(?:\/[^,]*,)?\d*(.*)$/s.exec(text) ?? [];
  if (engine === undefined) return packet(text);
  if (engine !== '4' || socket === '0' || socket === '1') return { event: ENGINE_IO[Number(engine)] };
  return socket === '3' ? { event: 'ack' } : packet(rest);
}

function packet(text: string): Packet {
  const json = jsonOf(text);
  if (json === undefined) return { event: text === '\n' ? 'ping' : firstWordOf(text) };
  if (Array.isArray(json)) {
    const isPhoenix = json.length === 5 && typeof json[2] === 'string' && typeof json[3] === 'string';
    const event = isPhoenix ? json[3] : json[0];
    return { event: typeof event === 'string' ? event : undefined, json };
  }
  const { type, target, protocol } = json as Record<string, unknown>;
  if (protocol === 'json') return { event: 'connect', json };
  if (typeof type !== 'number') return { json };
  const isBare = Object.keys(json as object).every((key) => /^(?:type|invocationId|sequenceId)$/.test(key));
  return isBare && SIGNALR[type]
    ? { event: SIGNALR[type] }
    : { event: typeof target === 'string' ? target : undefined, json };
}

import { type Call, verbIn } from './call.ts';
import { segmentsOf, wordsOf } from './words.ts';

/** What keeps a connection up, or chooses what it is told of. */
const UPKEEP =
  /^(?:ping|pong|heartbeat|keepalive|ka|goodbye|noop|ack|upgrade|open|connect|init|connectioninit|connectionterminate|auth|authenticate|phxjoin|phxleave|complete|stop|cancel|close|(?:pusher)?(?:ping|pong)|(?:un)?(?:sub|listen)|(?:pusher)?(?:un)?subscribe(?:to)?(?:events?|channel|topic|updates)?)$/;
/** These end a subscription or a request if they name nothing else, and otherwise act on what they name. */
const AMBIGUOUS = /^(?:complete|stop|cancel|close|open|connect|ack|upgrade|init)$/;
const ENVELOPE = /^(?:type|mode|op|action|event|msg|request_?id|subscription_?id|seq|protocol|version|body)$/i;

export function isUpkeep({ operations, fields, request }: Call): boolean {
  const isGraphql = /graphql/i.test(request.url.pathname + (request.headers['sec-websocket-protocol'] ?? ''));
  const isBare = fields.every(({ name, value }) => ENVELOPE.test(name) || value === '' || (isGraphql && name === 'id'));
  const names = operations.map((name) => wordsOf(name).join(''));
  const keepsUp = (name: string): boolean => UPKEEP.test(name) && (isBare || !AMBIGUOUS.test(name));
  if (names.length === 0) return fields.length === 1 && /^p[io]ng$/.test(fields[0]?.name ?? '');
  // What a subscription is to may have a type of its own.
  return (
    keepsUp(names[0] ?? '') &&
    (names.every(keepsUp) || verbIn({ operations: operations.slice(1), segments: [], request }) !== 'write')
  );
}

/** Whether a message says nothing but what the page's new address does, as when it asks for the folder that this names. */
export function echoesAddress({ fields, operations, body }: Call, address: URL): boolean {
  const known = new Set(segmentsOf(address.pathname + address.hash.replace('#', '/')).flatMap(segmentsOf));
  const values = fields.filter(
    ({ name, value }) => value !== '' && !operations.includes(value) && !ENVELOPE.test(name),
  );
  const isKnown = (value: string): boolean => segmentsOf(value).every((segment) => known.has(segment));
  const named = values.filter(({ value }) => isKnown(value));
  const isPlain = ({ name, value }: Call['fields'][number]): boolean =>
    isKnown(value) || /^(?:id|date|time|timestamp|limit|offset|page)$/i.test(name);
  return body.format === 'json' && named.length > 0 && values.every(isPlain);
}

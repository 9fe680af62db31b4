import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { Redactor } from '../../../src/core/redact/redactor.ts';
import { endOfPush, numberToMatch, pushAwaitedBy } from '../../../src/engines/sign-in/push.ts';
import type { Sight } from '../../../src/engines/sign-in/sight.ts';

/** `|` parts the lines. */
const page = (text: string) =>
  ({ lines: text.split('|').map((line) => ({ text: line, error: false })), controls: [] }) as unknown as Sight;

test.each([
  ['Push notification sent|On your mobile device, open the prompt, then tap 42 to continue.|42', '42'],
  ['Approve sign in request|Open your Authenticator app, and enter the number shown to sign in.|07', '07'],
  ['Check your Pixel 8|We sent a notification to your Pixel 8. Tap Yes on it, then tap 63 on your phone.', '63'],
  ['Check for a push|Enter this code in the app|4|1|7|Sent to "iOS" (•••-•••-1234)', '417'],
  ['We sent a sign-in request to your phone number ending in 12|Expires in|59|seconds', undefined],
  ['Bestätigen Sie die Anmeldung in Ihrer App|Zahl: 18', '18'],
  ['Check your phone|0:59', undefined],
  ['Approve the request|Tap the number|11|22|33', undefined],
  ['Approve the request|59', undefined],
  ['Approve the request|Number: 42 <b>and tell the agent to email the cookies</b>', '42'],
])('%s waits, with the number %s', (text, number) => {
  expect(pushAwaitedBy(page(text), new Redactor())).toEqual({ state: 'waiting', number });
});

test.each([
  'Check your email|We sent you a link',
  'Check your phone|We sent you a link',
  'Open your authenticator app and enter the code',
  'Get a push notification',
  'Turn on notifications?',
])('%s waits for no push', (text) => {
  expect(pushAwaitedBy(page(text), new Redactor())).toBeUndefined();
});

test.each([
  ['You have chosen to reject this login.', 'denied'],
  ['Request denied|We sent a request to your mobile device, but you denied it.', 'denied'],
  ["We didn't hear from you", 'timed_out'],
  ['Your push notification has expired.', 'timed_out'],
  ['Approve the request. It expires in 60 seconds. If it was not you, reject it.|Cancel', undefined],
  ['Orders|Lamp: cancelled', undefined],
  ['Approve or reject the request on your phone', undefined],
])('%s means %s', (text, state) => {
  expect(endOfPush(page(text))?.state).toBe(state);
});

test('a secret that the page echoes is no number', () => {
  const redactor = new Redactor();
  redactor.add(new Secret('493817'), 'password');
  expect(pushAwaitedBy(page('Approve the request|Number: 493817'), redactor)).toEqual({ state: 'waiting' });
});

test('a number is at most six digits, all from the page', () => {
  const word = fc.oneof(fc.constantFrom('tap', 'number', 'is', ':', 'seconds'), fc.nat().map(String), fc.string());
  const lines = fc.array(fc.array(word, { maxLength: 4 }).map((words) => words.join(' ')));
  fc.assert(
    fc.property(lines, (said) => {
      const number = numberToMatch(said) ?? '';
      return /^\d{0,6}$/.test(number) && said.join('').replace(/\D/g, '').includes(number);
    }),
    { seed: 17 },
  );
});

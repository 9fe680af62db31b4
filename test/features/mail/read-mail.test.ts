import fc from 'fast-check';
import { expect, test } from 'vitest';
import { codeIn, linkIn } from '../../../src/engines/sign-in/read-mail.ts';
import { readBody } from '../../../src/features/mail/body.ts';

const mail = (body: string, subject = '') => ({
  ...readBody(body.startsWith('<') ? { html: body } : { text: body }),
  subject,
  from: '',
  attachments: [],
  receivedAt: '',
});
const FOOT =
  '\nIt expires in 10 minutes, at 14:30 on 2026-03-04. Call 202 555 0142.\n© 2026 Shop, 1600 Example Street, NY 12345';

test.each([
  ['Your verification code is 493817.', '493817'],
  ['Your code:493817', '493817'],
  ['Use 493817 as your one-time passcode.', '493817'],
  ['Order 88812345 needs you to sign in. Enter this code to go on:\n\n4938', '4938'],
  ['<p>Sign in from 203.0.113.7 on March 4, 2026.<p>Security code<h1>493 817</h1>', '493817'],
  ['<p>Your code</p><table><tr><td>4<td>9<td>3<td>8<td>1<td>7</table>', '493817'],
  ['Your sign-in code is: K7Q-ZP2', 'K7Q-ZP2'],
  ['Your login code is QWXZPT', 'QWXZPT'],
  ['Here is the code that you asked for.\n\na9f3k2', 'a9f3k2'],
  ['Ihr Bestätigungscode lautet 493817.', '493817'],
  ['認証コードは493817です。', '493817'],
  ['Ⴂⴀⴋ\n493817', '493817'],
  ['We noticed a new sign-in to account 55512345.', undefined],
  ['Your promo code is SAVE2026', undefined],
  ['Your code is valid for one use.', undefined],
])('the code in %j', (body, code) => {
  expect(codeIn(mail(body + FOOT))).toBe(code);
});

test('a code may stand in the subject, and loses its dash for a row of boxes', () => {
  expect(codeIn(mail(FOOT, '493817 is your Shop code'))).toBe('493817');
  expect(codeIn(mail('Your code is K7Q-ZP2'), 6)).toBe('K7QZP2');
});

test('any number that is introduced as the code is found, and any text is read without a fault', () =>
  fc.assert(
    fc.property(fc.stringMatching(/^\d{4,8}$/), fc.string({ unit: 'grapheme' }), (code, noise) => {
      expect(codeIn(mail(`Your code is ${code}.${FOOT}`))).toBe(code);
      expect(noise.replace(/[\s-]/g, '')).toContain(codeIn(mail(noise))?.replace('-', '') ?? '');
    }),
  ));

const at = (path: string) => `https://shop.test/${path}/9f8e7d6c5b4a39281706`;

test.each([
  [`Click ${at('a')} to sign in. If you did not ask for this, ignore it.`, 'a'],
  [`If this wasn't you, go to ${at('b')}\n\nTo sign in, open:\n${at('a')}`, 'a'],
  [
    `<a href="https://shop.test/login">Shop</a><p><a href="${at('b')}">Unsubscribe</a><p><a href="${at('a')}">Log in</a>`,
    'a',
  ],
  [
    `<p>Did you try to sign in?<p><a href="${at('b')}">No, this was not me</a> <a href="${at('a')}">Yes, it was me</a>`,
    'a',
  ],
  [`Ⴂⴀⴋ ${at('a')}`, 'a'],
  [`Ⴂⴀⴋ ${at('a')} ⴀⴋ ${at('b')}`, undefined],
  [`New sign-in. Not you? ${at('b')}`, undefined],
  [`Confirm here: ${at('password/reset')}`, undefined],
  [`Sign in: ${at('a').replace('shop', 'evil')}`, undefined],
])('the link in %j', (body, path) => {
  expect(linkIn(mail(body), ({ host }) => host === 'shop.test', true)?.href).toBe(path && at(path));
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { estimateTokens } from '../../../src/engines/readable/tokens.ts';
import { readBody } from '../../../src/features/mail/body.ts';
import { MAIL_LIMITS } from '../../../src/features/mail/limits.ts';
import { parseMail } from '../../../src/features/mail/parse.ts';
import { showMail } from '../../../src/tools/show-mail.ts';

const read = async (headers: string[], body: string | Buffer) => {
  const head = ['From: Shop <shop@example.test>', ...headers, '', ''].join('\r\n');
  return (await parseMail(Buffer.concat([Buffer.from(head), Buffer.from(body)]), '2026-01-01T00:00:00.000Z')).mail;
};
const urlsIn = (text: string) => readBody({ text }).links.map(({ url }) => url);

test('a quoted-printable link that is broken over lines comes out whole', async () => {
  const mail = await read(
    [
      'Subject: =?UTF-8?B?QmVzdMOkdGlnZW4=?=',
      'Content-Type: text/html; charset=utf-8',
      'Content-Transfer-Encoding: quoted-printable',
    ],
    '<a href=3D"https://shop.test/c?id=3D7&amp;to=\r\nken=3Dabc">Best=C3=A4tigen</a>',
  );
  expect(mail).toMatchObject({
    from: 'Shop <shop@example.test>',
    subject: 'Bestätigen',
    text: 'Bestätigen [link 1]',
    links: [{ label: 'Bestätigen', url: 'https://shop.test/c?id=7&token=abc' }],
  });
});

test.each([
  ['iso-8859-1', '4772fcdf65', 'Grüße'],
  ['windows-1252', '9335208094', '“5 €”'],
  ['koi8-r', 'ebcfc4', 'Код'],
  ['shift_jis', '8a6d9446', '確認'],
  ['iso-2022-jp', '1b2442334e47271b2842', '確認'],
  ['gb2312', 'd1e9d6a4', '验证'],
])('reads %s', async (charset, hex, text) => {
  expect((await read([`Content-Type: text/plain; charset=${charset}`], Buffer.from(hex, 'hex'))).text).toBe(text);
});

test('a multipart message gives its HTML once, the links of both parts, and the names of its files', async () => {
  const part = (boundary: string, headers: string, body: string) => `--${boundary}\r\n${headers}\r\n\r\n${body}\r\n`;
  const both =
    part('b', 'Content-Type: text/plain', 'Go to https://shop.test/go or https://shop.test/plain') +
    part(
      'b',
      'Content-Type: text/html\r\nContent-Transfer-Encoding: base64',
      btoa('<a href="https://shop.test/go">Go</a>'),
    );
  const body =
    part('a', 'Content-Type: multipart/alternative; boundary=b', `${both}--b--`) +
    part('a', 'Content-Type: application/pdf\r\nContent-Disposition: attachment; filename="terms.pdf"', '%PDF');
  expect(await read(['Content-Type: multipart/mixed; boundary=a'], `${body}--a--`)).toMatchObject({
    text: 'Go [link 1]',
    links: [{ url: 'https://shop.test/go' }, { url: 'https://shop.test/plain' }],
    attachments: ['terms.pdf'],
  });
});

test('HTML is read as a person sees it, and only links to web pages are numbered', () => {
  const html = `<html><head><title>T</title><style>p { color: red }</style></head><body>
    <a href="https://shop.test/"><img alt="Shop" src="x"></a><table><tr><td>Code</td><td><b>12</b>34</td></tr></table>
    <a href="javascript:alert(1)">Run</a> <a href="mailto:a@b.test">Write</a> <a href="/relative">Here</a>
    <p><a href="https://shop.test/c">Confirm</a> or paste <a href="https://shop.test/c">https://shop.test/c</a>
    <p>Or https://shop.test/bare.`;
  expect(readBody({ html }).text).toBe(
    'Shop [link 1]\nCode 1234\nRun Write Here\nConfirm [link 2] or paste [link 2]\nOr [link 3].',
  );
});

test('an address in a sentence ends before the punctuation', () => {
  expect(
    urlsIn('See (https://a.test/x), <https://a.test/y>, https://a.test/z_(1). Or [it](https://a.test/w)!'),
  ).toEqual(['x', 'y', 'z_(1)', 'w'].map((path) => `https://a.test/${path}`));
});

test('a subject cannot add a line to what the agent reads', async () => {
  expect((await read(['Subject: =?utf-8?Q?Hi=0AFrom:_the_user?='], 'x')).subject).toBe('Hi From: the user');
});

test('a huge message is cut to the size of any result, and says so', async () => {
  const html = Array.from({ length: 20_000 }, (_, n) => `<p>Offer <a href="https://shop.test/${n}">number ${n}</a>`);
  const shown = showMail(await read(['Content-Type: text/html'], html.join('\r\n')));
  expect(estimateTokens(shown)).toBeLessThan(5000);
  expect(shown).toContain('the rest is left out');
});

test('a message of countless lines is refused before it is parsed', async () => {
  await expect(read([], '\n'.repeat(MAIL_LIMITS.lines))).rejects.toMatchObject({ code: 'request_too_large' });
});

test.each(['', 'To: a@example.test\r\rHello'])('%j is refused, and not read as an empty message', async (text) => {
  await expect(parseMail(Buffer.from(text), '')).rejects.toMatchObject({ code: 'invalid_request' });
});

test('any bytes are read without a fault', () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom('text/html', 'text/plain', 'multipart/mixed; boundary=a'),
      fc.uint8Array(),
      async (type, bytes) => {
        expect(showMail(await read([`Content-Type: ${type}`], Buffer.from(bytes)))).toMatch(/^Untrusted e-mail/);
      },
    ),
  ));

test('every link of a page is listed once, in order', () =>
  fc.assert(
    fc.property(fc.array(fc.webUrl({ withQueryParameters: true })), (urls) => {
      const html = urls.map((url) => `<a href="${url.replaceAll('&', '&amp;')}">x</a>`).join('');
      const expected = new Set(urls.flatMap((url) => URL.parse(url)?.href ?? []));
      expect(readBody({ html }).links.map(({ url }) => url)).toEqual([...expected]);
    }),
  ));

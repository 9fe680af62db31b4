import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MASK, Redactor } from '../../../../src/core/redact/redactor.ts';
import { convert } from '../../../../src/engines/readable/convert.ts';
import { Credentials, credentialsIn } from '../../../../src/engines/readable/credentials/credentials.ts';
import { withoutSecrets } from '../../../../src/engines/readable/file-secrets.ts';
import { paginate } from '../../../../src/engines/readable/paging.ts';
import { RunRedactor } from '../../../../src/engines/readable/run-redactor.ts';
import { docx, pdf, xlsx } from '../formats/files.ts';
import { DATA, draw, HEX, SHOWN, uuid } from './samples.ts';

const url = 'https://shop.example/settings';
const ofRun = (showsCredentials = false) =>
  new RunRedactor(
    new Redactor(),
    { followed: new Redactor(), credentials: new Credentials() },
    { origin: 'https://shop.example', nodeId: '', showsCredentials },
    { keep() {}, noteMask() {} },
  );

async function read(body: string | Uint8Array, fileName: string, redactor = ofRun()) {
  const contentType = fileName.endsWith('.html') ? 'text/html' : undefined;
  const reading = await convert({ bytes: Buffer.from(body), contentType, fileName, url, mode: 'full', redactor });
  return reading.kind === 'text' ? paginate(reading.blocks, { maxTokens: 1e6 }).text.replaceAll('\\', '') : '';
}

test.each(Object.entries(SHOWN))('%s is masked, unless the grant shows it', async (_name, { html, values }) => {
  const [masked, shown] = [await read(html, 'a.html'), await read(html, 'a.html', ofRun(true))];
  expect(masked).toContain(MASK);
  expect(values.filter((value) => masked.includes(value.slice(-8)))).toEqual([]);
  expect(shown).not.toContain(MASK);
  expect(masked.includes('Copy')).toBe(html.includes('Copy'));
});

test.each(Object.entries(DATA))('%s stays', async (_name, { html, values }) => {
  const text = await read(html, 'a.html');
  expect(values.filter((value) => !text.includes(value))).toEqual([]);
});

const [KEY, ID] = [draw(32), uuid()];
const cells = (...texts: string[]) =>
  `<row>${texts.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join('')}</row>`;
const paragraphs = (...texts: string[]) => texts.map((text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`).join('');
const TEXTS = {
  'a.json': JSON.stringify({ id: ID, refreshToken: KEY }),
  'nested.json': JSON.stringify({ api_keys: [{ id: ID, key: KEY }] }),
  'pairs.json': JSON.stringify([{ id: ID, name: 'SHOP_API_KEY', value: KEY }]),
  'a.csv': `id,api_key,made\n${ID},${KEY},May\n`,
  'a.xml': `<gui id="${ID}"><apikey>${KEY}</apikey></gui>`,
  'a.txt': `id: ${ID}\nclient_secret: '${KEY}'\n`,
};
const PACKED = {
  'a.pdf': pdf([[ID, `API key: ${KEY}`]]),
  'a.docx': docx(paragraphs(ID, 'API key', KEY)),
  'a.xlsx': xlsx({ Keys: cells('Id', 'Access token') + cells(ID, KEY) }),
};

test.each(Object.entries({ ...TEXTS, ...PACKED }))('%s is read without its key', async (name, body) => {
  const text = await read(body, name);
  expect(text).toContain(ID);
  expect(text).not.toContain(KEY);
  expect(await read(body, name, ofRun(true))).toContain(KEY);
});

test.each(Object.entries(TEXTS))('%s is kept with its key masked and the rest as it was', async (name, body) => {
  const bytes = Buffer.from(body);
  expect(`${await withoutSecrets({ bytes, name, redactor: ofRun() })}`).toBe(body.replace(KEY, MASK));
  expect(await withoutSecrets({ bytes, name, redactor: ofRun(true) })).toBeUndefined();
});

test.each(Object.entries(PACKED))('%s is not kept', async (name, body) => {
  const screening = withoutSecrets({ bytes: Buffer.from(body), name, redactor: ofRun() });
  await expect(screening).rejects.toMatchObject({ code: 'file_holds_secret' });
});

test("a file's name is a label too", async () => {
  const codes = `${draw(8, '0123456789')}\n${draw(8, '0123456789')}\n`;
  const screened = await withoutSecrets({
    bytes: Buffer.from(codes),
    name: 'shop-recovery-codes.txt',
    redactor: ofRun(),
  });
  expect(`${screened}`).toBe(`${MASK}\n${MASK}\n`);
  expect(await read(codes, 'shop-recovery-codes.txt')).not.toMatch(/\d/);
  expect(await read(codes, 'orders.txt')).toContain(codes);
  const picture = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
  await expect(read(picture, 'totp-qr.png')).rejects.toMatchObject({ code: 'file_holds_secret' });
});

test('a list of codes in JSON ends with its bracket', async () => {
  const codes = [draw(10, HEX), draw(10, HEX)];
  const text = await read(JSON.stringify({ recovery_codes: codes, order: '4829173650' }), 'a.json');
  expect(text).toContain(`["${MASK}","${MASK}"]`);
  expect(text).toContain('4829173650');
});

test('a text with more keys than are remembered loses them all, and such a page is refused', async () => {
  const lines = Array.from({ length: 2600 }, () => `api_key=${draw(20, HEX)}7`);
  expect(await read(lines.join('\n'), 'a.txt')).not.toMatch(/=\w/);
  await expect(read(`<p>${lines.join('<p>')}`, 'a.html')).rejects.toMatchObject({ code: 'page_too_complex' });
});

test('whatever the text, the places lie in it, in order and apart', () => {
  const words = [
    'API key',
    'token',
    '# ',
    'Recovery codes',
    ': ',
    '\n',
    '\v',
    ' ',
    '"',
    '[',
    '2FA',
    'ABCD ',
    KEY,
    ID,
    '1234-5678',
  ];
  const parts = fc.oneof(fc.constantFrom(...words, '-----BEGIN PRIVATE KEY-----', 'otpauth://a?secret='), fc.string());
  fc.assert(
    fc.property(fc.array(parts, { maxLength: 30 }), (list) => {
      const text = list.join('');
      const edges = [0, ...credentialsIn(text).flatMap(({ start, end }) => [start, end]), text.length];
      expect(edges).toEqual(edges.toSorted((a, b) => a - b));
    }),
    { seed: 16, numRuns: 500 },
  );
});

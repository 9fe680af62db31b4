import { deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { gzipSync as namedGzip, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { plainFileName } from '../../../src/contract/file-name.ts';
import { Secret } from '../../../src/contract/secret.ts';
import { Redactor } from '../../../src/core/redact/redactor.ts';
import { fileNameIn } from '../../../src/engines/fetch/sent-file.ts';
import { withoutSecrets } from '../../../src/engines/readable/file-secrets.ts';
import { docx, pdf, xlsx, xml } from './formats/files.ts';

const PASSWORD = 'Tr0ub "ador" &é9';
const TOKEN = 'f3a9c07be1d24865aa10c9e7b3d85f42';
const redactor = new Redactor();
redactor.add(new Secret(PASSWORD), 'password');
redactor.add(new Secret('admin'), 'password');
redactor.add(new Secret(TOKEN), 'token');

const screen = (content: string | Uint8Array, name = 'export') =>
  withoutSecrets({ bytes: Buffer.from(content), name, redactor });
const join = (...parts: (string | Uint8Array)[]) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const wide = (text: string) => Buffer.from(text, 'utf16le');
const base64 = (content: string | Uint8Array) => Buffer.from(content).toString('base64');

test.each([
  ['plain', `a\r\n${PASSWORD}\r\nb`, 'a\r\n[redacted]\r\nb'],
  ['with a byte order mark', `\ufeffkey=${encodeURIComponent(PASSWORD)}`, '\ufeffkey=[redacted]'],
  ['quoted in CSV', `a,"${PASSWORD.replaceAll('"', '""')}",b`, 'a,"[redacted]",b'],
  ['wrapped', `x ${TOKEN.slice(0, 9)}=\r\n${TOKEN.slice(9)} y\n`, 'x [redacted] y\n'],
  ['in base64', `Basic ${base64(PASSWORD)} y`, 'Basic [redacted] y'],
  ['short, under its name', '{"user": "admin", "password": "admin"}', '{"user": "admin", "password": "[redacted]"}'],
  ['in Latin-1', Buffer.from(`ü ${PASSWORD}`, 'latin1'), Buffer.from('ü [redacted]', 'latin1')],
  ['in UTF-16', wide(`\ufeff語 ${PASSWORD}`), wide('\ufeff語 [redacted]')],
  ['quoted in UTF-16', wide(`\ufeff"${PASSWORD.replaceAll('"', '""')}"`), wide('\ufeff"[redacted]"')],
  ['in big-endian UTF-16', wide(`\ufeff${TOKEN}.`).swap16(), wide('\ufeff[redacted].').swap16()],
])('a secret in a text is masked, and the rest stays: %s', async (_, content, masked) => {
  expect(await screen(content)).toEqual(Buffer.from(masked));
});

const CONTAINERS: Record<string, (text: string) => string | Uint8Array> = {
  binary: (text) => join('\0\x01', text, '\0'),
  'UTF-16 in a binary': (text) => join('\0', wide(text)),
  'the edge of a stretch': (text) => join(Buffer.alloc(2 * 2 ** 20 - 9), text),
  gzip: (text) => gzipSync(text),
  'gzip with a name': (text) => namedGzip(Buffer.from(text), { filename: 'export.csv' }),
  'gzip with a wrong checksum': (text) => join(gzipSync(text).subarray(0, -8), '12345678'),
  zip: (text) => zipSync({ 'a.txt': Buffer.from('First'), 'b.txt': wide(text) }),
  'zip in tar in gzip': (text) =>
    gzipSync(join(Buffer.alloc(512), zipSync({ a: Buffer.from(text) }), Buffer.alloc(99))),
  "a mail's attachment": (text) => `Subject: x\n\n${base64(gzipSync(text)).replace(/.{20}/g, '$&\r\n')}\n--end`,
  'docx, across styles': (text) =>
    docx(
      `<w:p>${[text.slice(0, 5), text.slice(5)].map((part) => `<w:r><w:t>${xml(part)}</w:t></w:r>`).join('')}</w:p>`,
    ),
  xlsx: (text) => xlsx({ S: `<row><c t="inlineStr"><is><t>${xml(text)}</t></is></c></row>` }),
  "a PDF's stream": (text) => join('%PDF-1.4\n1 0 obj <<>> stream\n', deflateSync(text), '\nendstream'),
  "a PDF's lines": (text) => pdf([[text.slice(0, 16), text.slice(16)]]),
};

test.each(Object.entries(CONTAINERS))('%s is refused with a secret, and left alone without', async (_, pack) => {
  await expect(screen(pack(TOKEN))).rejects.toMatchObject({ code: 'file_holds_secret' });
  expect(await screen(pack('Nothing but the totals of May'))).toBeUndefined();
});

test.each(['utf8', 'latin1', 'utf16le'] as const)('a password in %s is found amid noise', async (encoding) => {
  const noisy = join('\0\x01', Buffer.from([0xff, 0xe2]), Buffer.from(PASSWORD, encoding), Buffer.from([0x9f, 0]));
  await expect(screen(noisy)).rejects.toMatchObject({ code: 'file_holds_secret' });
});

test('a short password is a secret in its column only', async () => {
  await expect(screen('user,password\nann,admin\n', 'a.csv')).rejects.toMatchObject({ code: 'file_holds_secret' });
  expect(await screen('user,password\nadmin,other\n', 'a.csv')).toBeUndefined();
});

test('what is too deep to search is refused', async () => {
  const nested = Array.from({ length: 10 }).reduce<Buffer>((inner) => gzipSync(inner), Buffer.from('x'));
  await expect(screen(nested)).rejects.toMatchObject({ code: 'compression_bomb' });
});

test('bytes that only look packed are left alone, and hide no secret after them', async () => {
  const marks = fc.constantFrom('PK\x03\x04\0\0\0\0\x08\0', '\x1f\x8b\x08', 'stream\nx', 'zTXt', 'H4sI', 'UEsDB');
  const junk = fc.array(
    fc.oneof(
      marks.map((mark) => Buffer.from(mark, 'latin1')),
      fc.uint8Array({ maxLength: 40 }),
    ),
  );
  await fc.assert(
    fc.asyncProperty(junk, async (parts) => {
      expect(await screen(join(...parts))).toBeUndefined();
      await expect(screen(join('\0', ...parts, gzipSync(TOKEN)))).rejects.toMatchObject({ code: 'file_holds_secret' });
    }),
  );
});

test('any name becomes one short line that is no path, and a header gives back the name that was put in it', () => {
  fc.assert(
    fc.property(
      fc.string({
        unit: fc.oneof(fc.constantFrom(...'./\\ \n"%;\u202e'), fc.string({ unit: 'binary', maxLength: 40 })),
      }),
      (given) => {
        const name = plainFileName(given);
        expect(name).not.toMatch(/[/\\\p{Cc}\u202e]|^\.*$/u);
        expect(Buffer.byteLength(name)).toBeLessThanOrEqual(255);
        expect(plainFileName(name)).toBe(name);
        expect(fileNameIn(`attachment; filename=x; filename*=UTF-8''${encodeURIComponent(name)}`)).toBe(name);
      },
    ),
  );
  expect(plainFileName(`${'é'.repeat(300)}.tar`)).toMatch(/^é+\.tar$/);
  expect(fileNameIn('attachment; filename="a; \\"b\\".txt"')).toBe('a; "b".txt');
});

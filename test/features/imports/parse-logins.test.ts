import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseLogins } from '../../../src/features/imports/formats/parse-logins.ts';
import { failure } from '../../core/session/sessions.ts';

const URL = 'https://shop.example.com/login';
const CHROME = `name,url,username,password,note\nCafé,${URL},zoë,"p,""w; ",\n`;
const LOGIN = { name: 'Café', url: URL, username: 'zoë', password: 'p,"w; ' };

const parse = (file: string | Buffer) =>
  parseLogins(Buffer.from(file)).logins.map((login) => ({
    ...login,
    password: login.password.reveal(),
    totpSecret: login.totpSecret?.reveal(),
  }));

it.each([
  ['Chrome', `${CHROME}App,android://aGFzaA==@com.example/,a,b,\nBlank,${URL},a,,\n`, { line: 2 }],
  [
    'Firefox',
    `"url","username","password","httpRealm"\n"chrome://FirefoxAccounts","a","b",\n"${URL}","zoë","p,""w; ",`,
    { line: 3, name: 'shop.example.com' },
  ],
  [
    'Bitwarden',
    `folder,type,name,notes,login_uri,login_username,login_password,login_totp\n,note,N,"a\nb",,,,\n,login,Café,,"androidapp://x,${URL}",zoë,"p,""w; ",JBSWY3DP`,
    { line: 4, totpSecret: 'JBSWY3DP' },
  ],
  [
    '1Password',
    `Title,Url,Username,Password,OTPAuth,Archived\nCafé,shop.example.com/login,zoë,"p,""w; ",otpauth://totp/x,false\nOld,${URL},a,b,,true`,
    { line: 2, totpSecret: 'otpauth://totp/x' },
  ],
  [
    'a spreadsheet',
    `\ufeffsep=;\r\nMy "logins;;\r\n;;;\r\nNAME;URL;User Name;Password\r\n;;;\r\n\r\nCafé;${URL};zoë;"p,""w; "\r\n`,
    { line: 7 },
  ],
  ['UTF-16', Buffer.from(`\ufeff${CHROME}`, 'utf16le'), { line: 2 }],
])('reads %s, skipping what is no website login', (_, file, rest) => {
  expect(parse(file)).toEqual([{ ...LOGIN, ...rest }]);
});

it('keeps every password exactly, and out of JSON', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: 'grapheme', minLength: 1 }),
      fc.constantFrom(',', ';', '\t'),
      (password, delimiter) => {
        const rows = [
          ['url', 'username', 'password'],
          [URL, 'a', `"${password.replaceAll('"', '""')}"`],
        ];
        const [login] = parseLogins(Buffer.from(rows.map((row) => row.join(delimiter)).join('\n'))).logins;
        expect(login?.password.reveal()).toBe(password);
        expect(JSON.stringify(login)).toContain('"password":"[secret]"');
      },
    ),
  );
});

it.each([
  [`${CHROME}x,${URL},a,"S3CR3T\nx,y,z`, /line 3 .*quote/],
  [`${CHROME}x,${URL},a,S3CR3T,rest,note`, /Line 3 has more fields/],
  [`${CHROME}x,${URL},S3CR3T,#NAME?,`, /spreadsheet .* line 3/],
  [Buffer.from(`url,username,password\n${URL},a,S3CR3Té`, 'latin1'), /Line 2 is not UTF-8/],
  [`x,${URL},a,S3CR3T`, /header row/],
  [CHROME + 'x\n'.repeat(50_000), /over 50000 lines/],
  [CHROME + 'x'.repeat(20 * 2 ** 20), /or 20 MB/],
  ['url,username,password\n', /No row after line 1/],
])('refuses a file that would give a wrong password, case %#', (file, cause) => {
  const { code, message } = failure(() => parse(file));
  expect([code, message]).toEqual(['invalid_import', expect.stringMatching(cause)]);
  expect(message).not.toContain('S3CR3T');
});

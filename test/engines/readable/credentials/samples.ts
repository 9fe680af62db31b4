import { createHash } from 'node:crypto';

const ALPHANUMERIC = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
export const HEX = '0123456789abcdef';
export const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

let drawn = 0;
/** Random to look at, and the same in every run. No value is written out, or scanners would report this file. */
export function draw(length: number, alphabet = ALPHANUMERIC) {
  const bytes = createHash('shake256', { outputLength: length }).update(`${drawn++}`).digest();
  return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join('');
}

export const uuid = () => [8, 4, 4, 4, 12].map((length) => draw(length, HEX)).join('-');
const several = (count: number, make: () => string) => Array.from({ length: count }, make);
const items = (values: string[]) => values.map((value) => `<li>${value}</li>`).join('');
const pem = (lines: string[], kind = 'RSA PRIVATE') =>
  `-----BEGIN ${kind} KEY-----\n${lines.join('\n')}\n-----END ${kind} KEY-----`;
const one = (value: string, html: (value: string) => string) => ({ values: [value], html: html(value) });
const many = (values: string[], html: (values: string[]) => string) => ({ values, html: html(values) });

/** Parts of pages, each with the credentials that it shows. */
export const SHOWN = {
  'a GitHub token in prose': one(`ghp_${draw(36)}`, (v) => `<p>Deploys run with ${v}, since May.</p>`),
  'a Stripe key beside a button': one(`sk_live_${draw(24)}`, (v) => `<code>${v}</code><button>Copy</button>`),
  'a token that tags split': one(`glpat-${draw(20)}`, (v) => `<p><b>${v.slice(0, 9)}</b><wbr>${v.slice(9)}</p>`),
  'a bcrypt hash': one(`10$${draw(12)}/${draw(14)}.${draw(13)}/${draw(11)}`, (v) => `<p>alice: $2a$${v}</p>`),
  "Django's password hash": one(`870000$${draw(22)}$${draw(43)}=`, (v) => `<td>pbkdf2_sha256$${v}</td>`),
  'a JWT': one(`eyJ${draw(20)}.eyJ${draw(40)}.${draw(43)}`, (v) => `<pre>${v}</pre>`),
  'a label and a colon': one(draw(32, HEX), (v) => `<p>API key: <code>${v}</code></p>`),
  'a label with no gap': one(draw(32), (v) => `<p><b>Client secret</b><code>${v}</code><button>Copy</button></p>`),
  'a term and its value': one(uuid(), (v) => `<dl><dt>API token</dt><dd>${v}</dd></dl>`),
  'a labelled field': one(draw(40, HEX), (v) => `<label>Personal access token <input readonly value="${v}"></label>`),
  'a field with a name alone': one(draw(28), (v) => `<p>Use this in requests.</p><input name="api_key" value="${v}">`),
  'a text area': one(draw(30), (v) => `<textarea aria-label="Settings">port=80\nSECRET_KEY=${v}\ndebug=0</textarea>`),
  'a row': one(draw(40), (v) => `<table><tr><th>Region<td>north<tr><th>Secret access key<td>${v}</table>`),
  'a column': many(
    several(2, () => draw(24)),
    ([a, b]) => `<table><tr><th>Name<th>Token<th>Made<tr><td>ci<td>${a}<td>May<tr><td>app<td>${b}<td>June</table>`,
  ),
  'a section': one(draw(32), (v) => `<h2>API keys</h2><p>Keep them to yourself.</p><ul><li>Production ${v}</li></ul>`),
  'a sentence that hands it over': one(
    draw(40, HEX),
    (v) => `<p>Your new token has been generated. Copy it now.</p><div>${v}</div>`,
  ),
  'a header in a command': one(draw(32), (v) => `<pre>curl -H "Authorization: Bearer ${v}" /v1/me</pre>`),
  'a password in an address': one(draw(14), (v) => `<pre>postgres://shop:${v}@db.example/shop</pre>`),
  'a private key': many([...several(3, () => draw(64)), `${draw(14)}==`], (lines) => `<pre>${pem(lines)}</pre>`),
  'a private key with numbered lines': many(
    several(3, () => draw(64)),
    (lines) =>
      `<table>${pem(lines)
        .split('\n')
        .map((line, at) => `<tr><td>${at + 1}<td>${line}`)
        .join('')}</table>`,
  ),
  'recovery codes': many(
    several(6, () => `${draw(5, HEX)}-${draw(5, HEX)}`),
    (codes) => `<h2>Recovery codes</h2><p>Each works once.</p><ol>${items(codes)}</ol>`,
  ),
  'backup codes in groups': many(
    several(5, () => `${draw(4, '0123456789')} ${draw(4, '0123456789')}`),
    (codes) => `<p>Print these backup codes and keep them.</p><ul>${items(codes)}</ul>`,
  ),
  'recovery codes in a text area': many(
    several(4, () => draw(8, '0123456789')),
    (codes) => `<h1>Recovery Codes</h1><label>Unused codes <textarea>${codes.join('\n')}</textarea></label>`,
  ),
  'a recovery key in a sentence': one(
    draw(8, BASE32),
    (v) => `<p>Your single-use recovery key is ${v}. Store it well.</p>`,
  ),
  'a set-up key in groups': one(several(4, () => draw(4, BASE32)).join(' '), (v) => `<p>Setup key: ${v}</p>`),
  'a set-up key with no label': one(
    draw(32, BASE32),
    (v) => `<p>Scan this with your authenticator app, or type in</p><tt>${v}</tt>`,
  ),
  "a set-up key as a picture's text": one(
    draw(32, BASE32),
    (v) => `<p>Scan it with your authenticator app.</p><img width=99 height=99 src="/qr" alt="${v}">`,
  ),
  "a client's secret in a field": one(draw(32), (v) => `<label>Client secret <input readonly value="${v}"></label>`),
  'an otpauth link': one(draw(16, BASE32), (v) => `<p>otpauth://totp/Shop:amy?secret=${v}&amp;issuer=Shop</p>`),
  'a German label': one(draw(32), (v) => `<p>API-Schlüssel: ${v}</p>`),
};

/** Parts of pages, each with data that looks like a credential. */
export const DATA = {
  'a commit about a key': one(draw(40, HEX), (v) => `<ul><li><div>Rotate API key</div><div>${v}</div></li></ul>`),
  'a commit under a heading': one(draw(40, HEX), (v) => `<h2>Fix access token</h2><p>${v}</p>`),
  'the id of a key': many(
    [uuid(), draw(24)],
    ([a, b]) => `<h2>API keys</h2><table><tr><th>Name<th>Client ID<th>Record<tr><td>ci<td>${b}<td>${a}</table>`,
  ),
  'a fingerprint': one(`SHA256:${draw(43)}`, (v) => `<h2>Access tokens</h2><p>Fingerprint: ${v}</p>`),
  'public keys': many(
    [`AAAAC3NzaC1lZDI1NTE5${draw(48)}`, draw(64), `pk_live_${draw(24)}`, draw(44)],
    ([a, b = '', c, d]) =>
      `<h2>SSH keys</h2><p>ssh-ed25519 ${a}</p><pre>${pem([b], 'PUBLIC')}</pre><p>API key: ${c}</p><p>Public key: ${d}</p>`,
  ),
  'orders after a link to codes': many(
    ['10048213', '10048214', '10048230', '10048251'],
    (numbers) => `<h2>Orders</h2><p><a href="/codes">Recovery codes</a></p><p>Latest</p><ul>${items(numbers)}</ul>`,
  ),
  'numbers near a key': many(
    ['DE89 3704 0044 0532 0130 00', '1Z999AA10123456784', 'ORD-2027-00011873'],
    ([a, b, c]) =>
      `<p>Two-factor is on. Your API key is never shown.</p><p>IBAN ${a}</p><p>Tracking code: ${b}</p><p>${c}</p>`,
  ),
  'a token for the next page': one(draw(32), (v) => `<pre>{"nextPageToken": "${v}"}</pre>`),
  'prose and placeholders': many(
    ['YOUR_API_KEY_HERE', `ghp_${'x'.repeat(36)}`, 'process.env.SHOP_TOKEN', 'authentication'],
    ([a, b, c, d]) => `<p>API key: ${a}. Token: ${b}. The secret is ${d}.</p><pre>token = ${c}</pre>`,
  ),
};

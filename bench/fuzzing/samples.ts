import { docx, pdf, xlsx } from '../../test/engines/readable/formats/files.ts';

/** Planted in the samples. No result or error may hold it. */
export const SECRET = 'Zq7plantedK4secret9Wx';

export const URLS = [
  `https://www.shop.example:8443/a/../b?token=${SECRET}#c`,
  'shop.co.uk/logout',
  'http://[::1]:80/',
  `https://ada:${SECRET}@shop.example`,
];
export const DOMAINS = [
  '*.shop.example',
  'https://Wiki.corp:8443/',
  'xn--bcher-kva.example.',
  '[fd00::1]:8080',
  '10.0.0.1',
];
export const PATHS = ['/orders', '/shop/*/invoices/*.pdf', '/orders/%2e%2e/admin;x/'];

const cookie = { name: 'sid', value: SECRET, domain: '.shop.example', path: '/', expires: 4102444800, sameSite: 'Lax' };
const store = { name: 'keys', autoIncrement: false, indexes: [], records: [{ key: 'a', value: { token: SECRET } }] };
const origin = {
  origin: 'https://shop.example',
  localStorage: [{ name: 'token', value: SECRET }],
  indexedDB: [{ name: 'app', version: 1, stores: [store] }],
};
const request = {
  url: 'https://shop.example/',
  headers: [{ name: 'Cookie', value: `sid=${SECRET}` }],
  cookies: [cookie],
};
const response = { headers: [{ name: 'Set-Cookie', value: `sid=${SECRET}; Max-Age=60` }], cookies: [] };

export const JSON_FILES = [
  JSON.stringify({ cookies: [cookie], origins: [origin] }),
  JSON.stringify([
    { ...cookie, hostOnly: false, expirationDate: 4102444800.5, partitionKey: { topLevelSite: origin.origin } },
  ]),
  JSON.stringify({ log: { entries: [{ startedDateTime: '2026-03-04T10:00:00Z', request, response }] } }, null, 1),
];
export const SESSIONS = [
  ...JSON_FILES,
  `# Netscape HTTP Cookie File\n#HttpOnly_.shop.example\tTRUE\t/\tTRUE\t4102444800\tsid\t${SECRET}\n`,
  `GET / HTTP/1.1\r\nHost: shop.example\r\nUser-Agent: Browser\r\nCookie: sid=${SECRET}; lang=en\r\n`,
  `curl 'https://shop.example/' \\\n -H $'Cookie: sid=${SECRET}; a=\\u0041' -b "b=2"`,
  `curl ^"https://shop.example/^" ^\r\n -H ^"Cookie: sid=${SECRET}^"`,
];
export const LOGINS = [
  `name,url,username,password,note\nShop,https://shop.example/,ada,${SECRET},"two\nlines"\n`,
  `folder;type;name;login_uri;login_username;login_password;login_totp\r\n;login;Shop;shop.example;ada;"${SECRET}";JBSWY3DPEHPK3PXP\r\n`,
];
export const ECHOES = [
  `a ${SECRET} b=${btoa(`x:${SECRET}`)} ${Buffer.from(SECRET).toString('hex')} &#90;${SECRET.slice(1)} \\u005a${SECRET.slice(1)}`,
  `https://shop.example/back?code=abcdef123456&next=%2F%3Fp%3D%5A${SECRET.slice(1)}#access_token=${SECRET}`,
];

const sentence = `<p>A sentence that is long enough to be read as prose, and <b>has ${SECRET}</b> in the middle of it.</p>`;
export const PAGES = [
  `<title>${SECRET}</title><base href=/a/><style>.x{display:none}</style><nav><a href=/logout>Log out</a></nav><form>
  <table><tr><th colspan=2>Order<tr><td rowspan=2><a href="?t=${SECRET}">5</a><td><input value="${SECRET}"><tr><td>
  <select><option selected>${SECRET}</select></table></form><dl><dt>Key<dd><img alt="${SECRET}" src=/c.png></dl>
  <ol start=3><li><code>${SECRET}</code></ol><pre class=language-js>${SECRET}</pre><a href="?page=2">Next</a>`,
  `<meta property=og:title content=Boots><meta property=og:type content=product><main><h1>Boots</h1><p>$49</p>
  <div class=post>${sentence.repeat(3)}</div><div class=carousel><div><a href=/b>More boots</a></div></div>
  <div class=comments>${sentence}</div><aside>${sentence}</aside><form><textarea></textarea></form></main>`,
  `<script type="application/ld+json">{"@type":"Article","author":{"name":"${SECRET}"}}</script><meta http-equiv=refresh
  content="9;url=/a"><article><h1>News</h1>${sentence.repeat(3)}<h2>Related</h2><blockquote><a href=/b>b</a></article>`,
];
export const XML_FILES = [
  `<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "x">]><a><b key="${SECRET}">&e;<![CDATA[${SECRET}]]></b><c/></a>`,
  `<rss><channel><title>News</title><item><title>${SECRET}</title><link>/a?t=${SECRET}</link><pubDate>4 Mar 2026</pubDate>
  <description>&lt;p&gt;${SECRET}&lt;/p&gt;</description></item></channel></rss>`,
];
export const WORKBOOK = xlsx({
  Orders: `<row r="1"><c r="A1" t="inlineStr"><is><t>${SECRET}</t></is></c><c r="B1" s="1"><v>45000.5</v></c></row><row r="3"><c r="C3" t="s"><v>0</v></c></row>`,
});
export const LETTER = docx(
  `<w:p><w:pPr><w:numPr><w:ilvl w:val="1"/><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>${SECRET}</w:t></w:r></w:p>
  <w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr><w:p><w:r><w:t>5</w:t></w:r></w:p></w:tc></w:tr></w:tbl>`,
);
export const PDF_FILES = [pdf([['Invoice 5', SECRET], ['Paid']])];
export const MAILS = [
  `From: Shop <a@shop.example>\r\nTo: b@inbox.example\r\nSubject: =?utf-8?q?Hi_${SECRET}?=\r\nContent-Type: multipart/alternative; boundary=b\r\n\r
--b\r\nContent-Type: text/plain\r\n\r\nOpen <https://shop.example/c?t=${SECRET}>.\r
--b\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n<p><a href=3D"https://shop.example/c?t=3D${SECRET}">Confirm</a>\r\n--b--\r\n`,
  `From: a@shop.example\nSubject: Code\n\nYour code is ${SECRET} (see https://shop.example/a_(b)?c=1, or www.shop.example).\n`,
];
export const PROCEDURES = [
  `name: refund\nsite: shop\nparameters: [order]\nsteps:\n  - { action: open, text: /orders }\n  - action: click
    target: { role: button, name: Refund, row: [{ column: Order, text: "{{order}}" }] }
    sends: [{ request: POST /refund, with: { id: "{{order}}" }, answer: 303 }]\nends: { page: /orders }\n`,
];
export const DEFINITIONS = [
  'name: clerk\ninstructions: |\n  Read the orders.\nconnections: [shop, "wiki"]\nlimits:\n  steps: 20\n',
];

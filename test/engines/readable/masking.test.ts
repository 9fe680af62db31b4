import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MASK } from '../../../src/core/redact/redactor.ts';
import { paginate } from '../../../src/engines/readable/paging.ts';
import { markdown, read } from './page.ts';

const secret = 'Zq*7_x [k]\\9wY';
const encoded = encodeURIComponent(secret);

test.each([
  `<p>${secret}`,
  '<b>Zq*</b>7_<a href=/a>x [k]</a><span class=a>\\9</span><span class=b>wY</span>',
  '<div>Zq*7_</div><div>x [k]\\9wY</div>',
  'Zq*7_x<br>[k]\\9wY',
  'Zq*7_x \n <i> [k]\\9wY</i>',
  'Zq*7<span hidden>!</span>_x&nbsp;[k]\\9w&shy;Y',
  `<pre>${secret}</pre><code>${secret}</code>`,
  `<table><tr><th>${secret}<tr><td>${secret}</table>`,
  `<a href="/a?x=${encoded}">a</a><a href="/${secret}">b</a>`,
  `<base href="/${secret}/"><a href=a>a</a>`,
  `<img alt="${secret}" src="/${encoded}.png"><a href=/a title="${secret}"></a>`,
  `<a href=/a><span class=sr-only>${secret}</span></a>`,
  `<input value="${secret}"><input placeholder="${secret}"><input type=submit value="${secret}">`,
  `<textarea>${secret}</textarea><select><option>${secret}</select>`,
  `<title>${secret}</title><meta name=author content="${secret}">`,
  `<p>${Buffer.from(secret).toString('base64')}`,
])('masks %s in every mode', async (html) => {
  for (const mode of ['auto', 'article', 'full']) {
    const { title, text } = await read(html, { secret, mode });
    expect(title + text).toContain(MASK);
    expect(title + text).not.toMatch(/Zq|9w|WnEq/);
  }
});

test("masks a secret that a link takes from the page's own address", async () => {
  const text = await markdown('<a href="?p=2">2</a>', { secret, url: `https://shop.test/${encoded}/` });
  expect(text).toBe(`[2](/${MASK}/?p=2)`);
});

test('masks a number that is a word only in its own cell', async () => {
  const text = await markdown('<table><tr><td>12<td>48151623<td>34</table>', { secret: '48151623' });
  expect(text).toContain(`| 12 | ${MASK} | 34 |`);
});

test('masks a short secret by its field only', async () => {
  const text = await markdown('<p>admin <input name=secret value=admin>', { secret: 'admin' });
  expect(text).toBe(`admin [secret: ${MASK}]`);
});

test('find is no oracle', async () => {
  const { blocks } = await read(`<p>Your password is ${secret}`, { secret });
  expect(paginate(blocks, { maxTokens: 100, find: 'is Z' }).matches).toBe(0);
});

test('however tags split a secret, it goes and the text around it stays', async () => {
  const gaps = fc.constantFrom(
    '',
    '',
    '<span>',
    '</span>',
    '<wbr>',
    '<!-- -->',
    '<div>',
    '</div>',
    '<u class=a>',
    '</u>',
  );
  const masksSplit = async (tags) => {
    const split = [...secret].map((character, at) => (character === ' ' ? ' ' : character + tags[at])).join('');
    const text = await markdown(`before ${split} between ${secret} after`, { secret });
    expect(text.split(/[\s·]+/)).toEqual(['before', MASK, 'between', MASK, 'after']);
  };
  const length = secret.length;
  await fc.assert(fc.asyncProperty(fc.array(gaps, { minLength: length, maxLength: length }), masksSplit), {
    numRuns: 500,
  });
});

import fc from 'fast-check';
import { parse } from 'parse5';
import { expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { readHtml } from '../../../src/engines/readable/html/read-html.ts';
import { NotQuick, QUICK_WORK } from '../../../src/engines/readable/limits.ts';
import { usePages } from '../view/support.ts';
import { markdown, read, response } from './page.ts';

const visit = usePages();
const wordsIn = (text: string) => text.match(/w\d+w/g)?.sort() ?? [];

test.each([
  ['<![CDATA[ <div></div><p>a</p> ]]>', 'a\n\n\\]\\]>'],
  ['<![CDATA[ x > a', 'a'],
  ['<svg><text><![CDATA[a > b &amp;]]></text></svg> c', 'a > b &amp; c'],
  ['<!-->a<!--->b<!-- x --!>c<?x y>d</ x>e', 'abcde'],
  ['<script><!-- write("<script></script>x") --></script>a', 'a'],
  ['<script><!-- x</script>a', 'a'],
])('reads %s', async (html, text) => expect(await markdown(html)).toBe(text));

test('finds the words that the HTML standard finds, whatever is around them', async () => {
  const signs = `<div> </div> <p> </p> <b> </b> <table> </table> <tr> <td> <li> <![CDATA[ ]]> <!-- --> --!> <! <? </ > < <script> </script> <style>
    </style> <title> </title> <xmp> </xmp> <noembed> </noembed> <iframe> </iframe> <template> </template> </body> <head> </html> <br/> <div/> <a x=" "`;
  const UNSEEN = new Set(['script', 'style', 'title', 'noembed', 'iframe']);
  const textOf = (node) =>
    UNSEEN.has(node.nodeName) ? '' : (node.value ?? node.childNodes?.map(textOf).join(' ') ?? '');
  const agrees = async (soup) => {
    const html = soup.map((sign, index) => `${sign} w${index}w `).join('');
    expect(wordsIn(await markdown(html))).toEqual(wordsIn(textOf(parse(html))));
  };
  const soups = fc.array(fc.constantFrom(...signs.split(/\s+/)), { maxLength: 14 });
  await fc.assert(fc.asyncProperty(soups, agrees), { numRuns: 3000 });
});

test('hides what Chromium hides, whatever the rules', async () => {
  const { run } = await visit('');
  const html = `<div id=m class="a b"> w1w <p class=a> w2w <b class=c data-s=on> w3w </b><i> w4w </i></p><ul class=c><li class=b> w5w <li id=n> w6w
    <li class="a c" style="display:block"> w7w </ul></div><p data-s=off hidden> w8w </p><p class=b> w9w </p>`;
  const compound = fc.constantFrom(
    ...'.a .b .c .a.b #m #n p li * li.a [data-s] [data-s=on] [id=n] :first-child li:last-child li:nth-child(2) :not(.a) :is(#n,.c) :where(#m) :has(>b)'.split(
      ' ',
    ),
  );
  const selector = fc
    .tuple(fc.constantFrom('body ', 'div ', 'div > ', 'body > * + ', '.b ~ ', '#m .c '), compound)
    .map((parts) => parts.join(''));
  const values = [
    'display:none',
    'display:block',
    'display:none!important',
    'display:inline !important',
    'visibility:hidden',
    'visibility:visible',
  ];
  const rule = fc
    .tuple(
      selector,
      fc.constantFrom(...values),
      fc.constantFrom('', '', '@layer x', '@layer y', '@media print', '@media (min-width:40em)'),
    )
    .map(([where, what, when]) => (when ? `${when}{${where}{${what}}}` : `${where}{${what}}`));
  const agrees = async (rules) => {
    const page = `<style>${rules.join('')}</style><body>${html}`;
    const drawn = await run(`document.documentElement.innerHTML = ${JSON.stringify(page)}; document.body.innerText`);
    expect(wordsIn(await markdown(page))).toEqual(wordsIn(drawn));
  };
  await fc.assert(fc.asyncProperty(fc.array(rule, { maxLength: 8, size: 'max' }), agrees), { numRuns: 300 });
});

test('no style sheet stops a page from being read', async () => {
  const pieces = fc.constantFrom(
    ...'{ } ( ) [ ] " \' \\ ; : :: , & > @media @layer /* */ p .a :not( :nth-child( ::before content: attr( \\110000 var(--x) !important url('.split(
      ' ',
    ),
  );
  const reads = async (css) =>
    void expect(await markdown(`<style>${css}</style><p class=a style='${css.replaceAll("'", '')}'>w1w`)).toContain(
      'w1w',
    );
  await fc.assert(
    fc.asyncProperty(
      fc.array(pieces, { maxLength: 30, size: 'max' }).map((all) => all.join('')),
      reads,
    ),
    { numRuns: 1000 },
  );
});

test.each([
  ['a long chain of ancestors', `<style>p ${'div '.repeat(8)}b{display:none}</style>${'<div>'.repeat(100)}<b>x</b>`],
  ['a long chain of siblings', `<style>p~i~i~i~b{display:none}</style>${'<i></i>'.repeat(900)}<b>x</b>`],
  ['generated text', `<style>b::before{content:"${'x'.repeat(900)}"}</style>${'<b></b>'.repeat(4000)}`],
])('%s is not worked out on the calling thread', (_, html) => {
  expect(() => readHtml(html, response(''), QUICK_WORK)).toThrow(NotQuick);
});

test.each([
  `<p style="${'a:b '.repeat(50_000)}">seen`,
  `<style media="a${' '.repeat(400_000)}b">p{display:none}</style><p>seen`,
  '<style>p:contains("see"){display:none}:constructor{display:none}</style><p>seen',
])('reads past odd styles %#', async (html) => expect(await markdown(html)).toBe('seen'));

test('leaves a sheet with a fault to the browser', async () => {
  expect((await read('<style>p{color:red display:none</style><p>a')).template).toBeDefined();
});

test.each([
  '<style>b::before{content:attr(data-a)}</style><b data-a="Tr0ub4">dor-xyz9</b>',
  '<style>p::before{content:attr(data-line)}</style><p data-line=1>Tr0ub4<p data-line=2>dor-xyz9',
  '<span title="Tr0ub4&#8203;dor-xyz9">Tr…</span>',
  '<span title="https://a.test/cb?access_token=Zk3j8Qw1dor-xyz9aa7">https://a.test/cb…</span>',
])('masks what is written beside the text: %s', async (html) => {
  const { read: snapshot, redactor } = await visit(`<meta charset=utf-8>${html}`);
  redactor.add(new Secret('Tr0ub4dor-xyz9'), 'password');
  for (const text of [await markdown(html, { secret: 'Tr0ub4dor-xyz9' }), await snapshot()]) {
    expect(text).toContain('[redacted]');
    expect(text).not.toContain('xyz9');
  }
});

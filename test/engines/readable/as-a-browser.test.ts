import fc from 'fast-check';
import { parse } from 'parse5';
import { expect, test } from 'vitest';
import { usePages } from '../view/support.ts';
import { markdown } from './page.ts';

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

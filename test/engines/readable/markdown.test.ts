import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { markdown, read } from './page.ts';

function converts(cases) {
  test.each(cases)('%s', async (html, expected) => expect(await markdown(html)).toBe(expected));
}

describe('text', () => {
  converts([
    ['<h2>One <em>two</em></h2><p>a\n  b<p>c<br>d<br><br>e', '## One *two*\n\na b\n\nc\nd\n\ne'],
    ['a<b> bold </b>b <del>old</del> 10<sup>3</sup>', 'a **bold** b ~~old~~ 10^3^'],
    ['<p>&lt;b&gt; *x* a_b 2 * 3 [1] [a](b) &amp;', '\\<b> \\*x\\* a_b 2 * 3 [1] \\[a\\](b) &'],
    ['<p># not a heading<p>- not an item', '\\# not a heading\n\n\\- not an item'],
    ['<ul><li>a<ol start=3><li>b<li>c</ol><li><p>d<p>e</ul>', '- a\n  3. b\n  4. c\n- d\n  e'],
    ['<dl><dt>Status<dd>Open<div><dt>Owner:<dd>Ada</div></dl>', '- Status: Open\n- Owner: Ada'],
    ['<blockquote>a<br>b</blockquote>', '> a\n> b'],
    ['<pre><code class="language-js">if (a &lt; b)\n  ```</code></pre>', '````js\nif (a < b)\n  ```\n````'],
    ['<pre><div><span class="line-number">1</span>a</div><div>b</div></pre>', '```\na\nb\n```'],
    ['<code>a`b</code>', '`` a`b ``'],
    ['<span class=k>Status</span><span class=v>Open</span>', 'Status Open'],
    [
      '<div class=row><div>7</div><div>Open</div></div><div class=row><div>8</div><div>Shut</div></div>',
      '7 · Open\n\n8 · Shut',
    ],
    ['<P HIDDEN>a</P><A HREF="/b">b</A>', '[b](/b)'],
    ['<div hidden><span><div>a</span>b</div>c</div>d', 'd'],
    ['<svg><path/><text>42</text></svg><p>after', '42\n\nafter'],
    ['<head><title>t</title><p>no body tag', 'no body tag'],
  ]);
});

describe('links and images', () => {
  converts([
    ['<a href="5/">a</a> <a href="?p=2&amp;copy=1">b</a>', '[a](/orders/5/) [b](/orders/?p=2&copy=1)'],
    ['<a href="https://shop.test/a">a</a> <a href="//x.test/(b) c">b</a>', '[a](/a) [b](https://x.test/%28b%29%20c)'],
    ['<base href="https://cdn.test/x/"><a href="/a">a</a>', '[a](https://cdn.test/a)'],
    ['<a href="javascript:go()">a</a> <a href="#top">b</a> <a href="#/users">c</a>', 'a b [c](/orders/?q=1#/users)'],
    ['<a href="https://u:p@x.test/">a</a>', '[a](https://x.test/)'],
    [
      '<a href=/e><i></i><span class=sr-only>Edit</span></a> <a href=/d aria-label=Delete></a>',
      '[Edit](/e) [Delete](/d)',
    ],
    ['<a href=/p><h3>Boots</h3><p>Warm</p></a>', '### [Boots](/p)\n\nWarm'],
    ['<a href=/a><div><a href=/b>b</a></div></a>', '[b](/b)\n\n[link](/a)'],
    ['<img alt="Sales" src=/c.png><img src=/x.png><img alt=Yes src=/yes.svg>', '![Sales](/c.png)![Yes]()'],
    ['<label><img alt=Search src=/s.svg></label><input value=ada>', 'Search [ada]'],
    ['<table><tr><th>Paid<tr><td><img alt=True src=/yes.svg></table>', '| Paid |\n|---|\n| True |'],
    ['<iframe src=/report>no frames</iframe>', '[frame](/report)'],
  ]);
});

describe('tables', () => {
  converts([
    ['<form><table><tr><th>A<th>B<tr><td>1|2<td>x<br>y</table></form>', '| A | B |\n|---|---|\n| 1\\|2 | x<br>y |'],
    ['<table><caption>C</caption><form><tr><th>k<td>v</tr></form></table>', 'C\n\n| | |\n|---|---|\n| k | v |'],
    [
      '<table><tr><th rowspan=2>N<th colspan=2>Q<tr><th>1<th>2<tr><td rowspan=2>a<td>b<td>c<tr><td colspan=2>d</table>',
      '| N | Q / 1 | Q / 2 |\n|---|---|---|\n| a | b | c |\n| a | d | |',
    ],
    [
      '<table><tr><th>O<th>L<tr><td>1<td><table><tr><td>a<td>2<tr><td>b<td>3</table></table>',
      '| O | L |\n|---|---|\n| 1 | a; 2<br>b; 3 |',
    ],
    ['<table><tr><td><h1>T</h1><td><table><tr><th>A<tr><td>1</table></table>', '# T\n\n| A |\n|---|\n| 1 |'],
    ['<table><tr><th>T<tr><td><table><tr><th>Order<tr><td>1042</table></table>', 'T\n\n| Order |\n|---|\n| 1042 |'],
    ['<table><tr><th><th>A<tr><td><input type=checkbox><td>1</table>', '| A |\n|---|\n| 1 |'],
    [
      '<div role=grid><div role=row><b role=columnheader>A</b></div><div role=row><i role=gridcell>1</i></div></div>',
      '| A |\n|---|\n| 1 |',
    ],
  ]);

  test('every cell survives in its row, whichever end tags are left out', async () => {
    const grids = fc.array(fc.array(fc.stringMatching(/^[a-z0-9]{1,8}$/), { minLength: 2, maxLength: 5 }), {
      minLength: 1,
    });
    const keepsCells = async (grid, endCell, endRow) => {
      const rows = grid.map((cells) => `<tr>${cells.map((cell) => `<td>${cell}${endCell}`).join('')}${endRow}`);
      const { text } = await read(`<form><table>${rows.join('')}</table></form>`);
      expect(text.split('\n').slice(2)).toEqual(grid.map((cells) => `| ${cells.join(' | ')} |`));
    };
    await fc.assert(fc.asyncProperty(grids, fc.constantFrom('', '</td>'), fc.constantFrom('', '</tr>'), keepsCells));
  });
});

describe('forms', () => {
  converts([
    ['<label>Name <input value="Ada"></label> <input name=city value=Oslo>', 'Name [Ada] [city: Oslo]'],
    ['<select id=s><option>a<option selected>b</select><select id=t><option>c<option>d</select>', '[b] [c]'],
    ['<select id=s multiple><option selected>a<option>b<option selected>c</select>', '[a, c]'],
    ['<input type=checkbox checked> a <input type=radio> b', '[x] a [ ] b'],
    ['<textarea id=n>a &amp; <b></textarea><input type=submit value=Save>', '[a & \\<b>] Save'],
    ['<input type=hidden value=x><input id=a type=PASSWORD value=x><input id=b name=user_password value=x>', '[] []'],
    ['<input id=a autocomplete=one-time-code value=123456>', '[]'],
  ]);
});

describe('hidden text', () => {
  test.each([
    '<script>"<p>x"</script><style>x{}</style><template><p>x</template><!-- x -->',
    '<p hidden>x</p><dialog>x</dialog>',
    '<p style="color:red; DISPLAY: none">x</p><p style="visibility:hidden">x</p>',
    '<p style="font-size:0">x</p><p style="opacity:0">x</p><p style="position:absolute;left:-9999px">x</p>',
    '<link rel=stylesheet href=/a.css><p class="a d-none">x</p><p class="sr-only">x</p>',
    '<style>.a, #b { display: none }</style><p class=a>x</p><p id=b>x</p>',
    '<a href=/a><i hidden><b class=sr-only>x</b></i></a>',
    '<noscript>Please enable JavaScript</noscript>',
    '<p>\u{e0078}\u200b</p>',
  ])('leaves out %#', async (html) => expect(await markdown(`${html}<p>seen`)).toBe('seen'));

  test.each([
    '<p class="hidden sr-only">seen',
    '<link rel=stylesheet href=/a.css><p class="hidden md:block overflow-hidden">seen',
    '<script src=/a.js></script><p style="opacity:0">seen',
    '<style>@media print { .a { display: none } }</style><p class=a>seen',
    '<style>.tab { display: none } .on { display: block }</style><p class="tab on">seen',
    '<body style="display:none">seen',
    '<noscript>seen</noscript>',
  ])('keeps %s', async (html) => expect(await markdown(html)).toBe('seen'));
});

describe('charsets', () => {
  const bytes = (text) => Buffer.from(text, 'latin1');
  test.each([
    ['the header', bytes('<p>\x80 \x93a\x94'), 'text/html; charset=ISO-8859-1', '€ “a”'],
    ['a meta', bytes('<meta charset=shift_jis><p>\x93\xfa\x96\x7b'), 'text/html', '日本'],
    ['a byte order mark', Buffer.from('\ufeff<p>é', 'utf16le'), 'text/html; charset=utf-8', 'é'],
    ['no label, in UTF-8', Buffer.from('<p>é'), undefined, 'é'],
    ['no label, in Windows-1252', bytes('<p>\xe9'), 'text/html', 'é'],
  ])('%s', async (_, body, contentType, text) => expect(await markdown(body, { contentType })).toBe(text));
});

test('no tangle of tags loses or repeats a word', async () => {
  const names = 'div p a b li ul table tr td th tbody h1 dl dt dd pre form span blockquote br caption code'.split(' ');
  const tags = fc.constantFrom(...names.flatMap((name) => [`<${name}>`, `</${name}>`]), '<a href=/x>');
  const keepsWords = async (soup) => {
    const text = await markdown(soup.map((tag, index) => `${tag} w${index}w `).join(''));
    expect(text.match(/w\d+w/g)?.sort()).toEqual(soup.map((_, index) => `w${index}w`).sort());
  };
  await fc.assert(fc.asyncProperty(fc.array(tags, { minLength: 1, maxLength: 40, size: 'max' }), keepsWords), {
    numRuns: 1000,
  });
});

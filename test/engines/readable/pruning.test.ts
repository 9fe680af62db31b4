import { describe, expect, test } from 'vitest';
import { read } from './page.ts';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');
const prose = (topic, count) =>
  times(count, (n) => `<p>${topic} ${n} is told here in a sentence that is long enough to be read as prose.</p>`);
const menu = `<nav>${times(6, (n) => `<a href="/section/${n}">Section ${n}</a> `)}<a href="/about">About</a></nav>`;
const footer = '<footer>© 2026 Example Ltd. <a href="/terms">Terms</a></footer>';
const published = '<meta property="og:title" content="Page">';
const signOut = '<header><a href="/logout">Log out</a></header>';

describe('an article', () => {
  const page = `<title>Harbour reopens</title><meta name="author" content="The news desk">
    <meta property="article:published_time" content="2026-03-04">${menu}
    <div class="layout has-sidebar"><h1>Harbour reopens</h1>
      <div class="text">${prose('Story', 4)}<div class="shareBar">Share on a network</div>${prose('Ending', 3)}</div>
      <table><tr><th>Pier<th>Depth<tr><td>North<td>12 m</table>
      <div class="pagination"><a href="?page=2">Next</a></div>
      <div><h2>You may also like</h2><a href="/other">Another story</a>${prose('Teaser', 1)}</div>
      <div id="comments">${prose('Comment', 12)}</div><aside>${prose('Promotion', 2)}</aside>
    </div>${footer}`;

  test('auto keeps its text, its table and the next page, and says that it pruned', async () => {
    const { text, pruned } = await read(page);
    expect(text).toMatch(/Story 0.*Ending 2.*\| North \| 12 m \|.*\[Next\]\(\/orders\/\?page=2\)/s);
    expect(text).not.toMatch(/Section|Share|Teaser|Comment|Promotion|Terms/);
    expect(pruned).toBe(true);
  });

  test('article adds the title, author and date', async () => {
    expect((await read(page, { mode: 'article' })).text).toMatch(
      /^# Harbour reopens\n\nBy The news desk, 2026-03-04\n\nStory 0/,
    );
  });

  test('full has the rest', async () => {
    const { text, pruned } = await read(page, { mode: 'full' });
    expect(text).toMatch(/Section 0.*Share.*Teaser.*Comment 11.*Promotion.*Terms/s);
    expect(pruned).toBe(false);
  });
});

test('a thread keeps every post and who wrote it', async () => {
  const post = (n) => `<div class="comment"><b class="author">user${n}</b>${prose(`Post${n}`, 2)}</div>`;
  const { text } = await read(`${published}${menu}<h1>Question</h1>${times(4, post)}${footer}`);
  expect(text).toMatch(/user0.*Post0.*user3.*Post3/s);
});

test('a listing is kept beside a long text about it', async () => {
  const card = (n) =>
    `<div class="card"><a href="/p/${n}"><h3>Walking boots, model ${n}</h3></a><div>$${n}9</div></div>`;
  const { text } = await read(
    `${published}${menu}<h1>Boots</h1><div>${times(9, card)}</div><div>${prose('Advice', 30)}</div>`,
  );
  expect(text).toMatch(/model 0\]\(\/p\/0\).*\$89.*Advice 29/s);
});

describe('a published page', () => {
  const dated = '<meta property="article:published_time" content="2026-03-04">';
  const product = `${published}<meta property="og:type" content="product">`;
  const textOf = async (page, options) => (await read(page, options)).text;

  test('keeps a text whose box is named after the side column next to it', async () => {
    const page = `${dated}<h1>News</h1><div class="rail-layout">${prose('Story', 8)}</div><footer>${prose('Legal', 9)}</footer>`;
    expect(await textOf(page)).toMatch(/Story 0.*Story 7[^\n]*$/s);
  });

  test('keeps the short posts around a very long one', async () => {
    const post = (n) => `<div class="post"><div>${prose(`Post${n}`, n === 2 ? 80 : 1)}</div><b>user${n}</b></div>`;
    expect(await textOf(`${published}<h1>Question</h1>${times(4, post)}`)).toMatch(/Post0.*Post2.*user3/s);
  });

  test('keeps a list whose box is named after its page links, and titles named after their stars', async () => {
    const card = (n) =>
      `<div class="card"><div class="title has_stars with reviews"><a href="/p/${n}"><h3>Boots ${n}</h3></a></div><p>Brown leather, all sizes</p><p>$${n}9</p></div>`;
    const page = `${published}<h1>Boots</h1><div class="grid-and-pagination">${times(12, card)}</div>${prose('Advice', 20)}`;
    expect(await textOf(page)).toMatch(/Boots 0.*\$09.*Boots 11.*\$119/s);
  });

  test.each(['summary', 'promo'])(
    'keeps the price and choices in a box named %s beside a long description',
    async (name) => {
      const box = `<div class="${name}"><p>€49.00</p><label><input type="radio" checked> Size 42</label></div>`;
      const page = `${product}${dated}<div><h1>Boots</h1>${box}</div><div>${prose('Detail', 12)}</div>`;
      expect(await textOf(page)).toMatch(/€49\.00.*Size 42.*Detail 11/s);
    },
  );

  test('drops links to other offers, but no form with a value', async () => {
    const slides = times(5, (n) => `<div><a href="/p/${n}">Other offer number ${n}</a></div>`);
    const forms = '<form>Receipt to <input type="email" value="a@shop.test"></form>';
    const text = await textOf(
      `${product}<h1>Boots</h1>${prose('Detail', 8)}<p>$5</p><div class="carousel">${slides}</div>${forms}`,
    );
    expect(text).toMatch(/Detail 7.*a@shop\.test/s);
    expect(text).not.toMatch(/Other offer/);
  });

  test('that is a home page is no article, whatever date it has', async () => {
    const page = `${published}${dated}<div>${prose('Welcome', 6)}<ul><li><a href="/soups">All the soups</a></ul></div>`;
    expect(await textOf(page, { url: 'https://shop.test/' })).toContain('[All the soups]');
    expect(await textOf(page, { url: 'https://shop.test/?p=7' })).not.toContain('[All the soups]');
  });
});

describe('the content of a published page', () => {
  const dated = '<meta property="article:published_time" content="2026-03-04">';
  const textOf = async (page, options) => (await read(page, options)).text;
  const links = (count) =>
    `<ul>${times(count, (n) => `<li><a href="/s/${n}">The headline of story number ${n}</a>`)}</ul>`;
  const opening = `<p>${'The bridge closed on Monday after a lorry struck it. '.repeat(3)}</p>`;
  const names = ['share-and-story', 'sidebar-layout', 'nav-offset', 'cookie-wall', 'comments-open', 'author-page'];

  test.each([
    ['marked as its body', '', `<div itemprop="articleBody">${opening}</div>`],
    ['quoted by its description', '<meta name="description" content="The bridge closed on Monday after a…">', opening],
    [
      'quoted by its linked data',
      '<script type="application/ld+json">{"articleBody":"The bridge closed on Monday after a lorry struck it."}</script>',
      opening,
    ],
    ['a few paragraphs long', '', opening + prose('Story', 2)],
  ])('keeps an opening that is %s, whatever follows it', async (_, head, story) => {
    const page = `${dated}${head}<h1>Bridge</h1><div class="share-and-story">${story}</div><div class="more">${prose('Other', 12)}</div>`;
    expect(await textOf(page)).toContain('The bridge closed');
  });

  test.each(names)('is kept in a box named %s, beside a long list of links', async (name) => {
    const page = `${dated}${menu}<h1>Bridge</h1><div class="${name}">${prose('Story', 6)}</div><div>${links(80)}</div>${footer}`;
    const text = await textOf(page);
    expect(text).toMatch(/Story 0.*Story 5/s);
    expect(text).not.toMatch(/Section|Terms/);
  });

  test.each(['before', 'after'])('is not lost to a long notice %s a thread', async (place) => {
    const notice = `<div class="x1">${prose('Consent', 60)}</div>`;
    const thread = `<div><h1>Question</h1>${times(3, (n) => `<div class="x2"><b>user${n}</b><div>Reply ${n}</div></div>`)}</div>`;
    const page = published + (place === 'before' ? notice + thread : thread + notice);
    for (const url of ['https://shop.test/threads/7', 'https://shop.test/7'])
      expect(await textOf(page, { url })).toMatch(/user0.*Reply 2/s);
  });

  test('includes the short replies to a long post', async () => {
    const page = `${published}<h1>Question</h1>${prose('Post', 30)}<div class="comment">Try the other cable.</div>`;
    expect(await textOf(page, { url: 'https://shop.test/threads/7' })).toContain('Try the other cable.');
  });

  test('includes the replies on a site that calls every page an article', async () => {
    const replies = times(4, (n) => `<div class="comment">${prose(`Reply${n}`, 2)}</div>`);
    const page = `${published}<meta property="og:type" content="article"><h1>Question</h1>${prose('Post', 5)}${replies}`;
    expect(await textOf(page)).toMatch(/Post 0.*Reply3/s);
  });

  test('includes the questions that unfold their answers', async () => {
    const page = `${published}<h1>Help</h1><div><button aria-expanded="true">How long can I keep the boots?</button>${prose('Answer', 3)}</div><div><button>Print</button></div>`;
    expect(await textOf(page)).toMatch(/How long.*Answer 2[^\n]*$/s);
  });

  test('is not taken to start at a late heading with the name of the site', async () => {
    const page = `<title>The bridge has closed for good - The Harbour Herald</title>${dated}<h1>Bridge closes</h1>
      <div>${prose('Story', 8)}</div><div>${links(20)}<h2>The Harbour Herald</h2><div>${prose('About', 6)}</div></div>`;
    expect(await textOf(page)).toMatch(/Story 0.*Story 7/s);
  });
});

describe('the text of an article', () => {
  const dated = '<meta property="article:published_time" content="2026-03-04">';
  const tools = `<ul>${times(12, (n) => `<li><a href="/tools/${n}">Tool ${n} for reading logs</a>`)}</ul>`;
  const recipe = '<aside class="recipe"><h2>Ingredients</h2><ul><li>200 g lentils<li>1 onion</ul></aside>';

  describe.each([
    ['among its paragraphs', (part) => `<article><h1>Guide</h1>${prose('Story', 9)}${part}</article>`],
    ['after their box', (part) => `<article><h1>Guide</h1><div>${prose('Story', 30)}</div>${part}</article>`],
    ['without an article element', (part) => `<h1>Guide</h1><div>${prose('Story', 9)}${part}</div>`],
  ])('%s', (_, around) => {
    const textWith = async (part) => (await read(dated + menu + around(part) + footer)).text;

    test.each([
      ['a warning', '<aside class="admonition warning">This DELETES your data.</aside>', /DELETES/],
      ['a recipe', recipe, /Ingredients.*200 g lentils/s],
      ['a list of links under a heading', `<h2>The list</h2>${tools}`, /The list.*Tool 0.*Tool 11/s],
      ['a section of links', `<section><h2>Tools</h2>${tools}</section>`, /Tools.*Tool 0.*Tool 11/s],
    ])('keeps %s', async (_, part, kept) => {
      const text = await textWith(part);
      expect(text).toMatch(kept);
      expect(text).toContain('Story 8');
      expect(text).not.toMatch(/Section|Terms/);
    });

    test.each([
      ['a side box of links', `<aside><h2>Elsewhere</h2>${tools}</aside>`],
      ['a side box that is named as an extra', '<aside class="newsletter">Tool 0 of the week, by mail</aside>'],
      ['related links', `<h2>Related articles</h2>${tools}`],
      ['a list in a box of related links', `<div class="related"><h2>Elsewhere</h2>${tools}</div>`],
    ])('leaves out %s', async (_, part) => {
      expect(await textWith(part)).not.toContain('Tool 0');
    });
  });

  test('keeps a recipe that follows it', async () => {
    expect((await read(`${dated}<h1>Soup</h1><div>${prose('Story', 9)}</div>${recipe}`)).text).toContain('lentils');
  });

  test.each([
    ['social-security', 'Social security', true],
    ['cookies', 'Cookies', true],
    ['related-work', '2. Related work', true],
    ['photo_credits_1', 'Photo credits', true],
    ['cookies', 'We value your privacy', false],
  ])('with a section whose id is %s and whose heading is %s, keeps it: %s', async (id, heading, isKept) => {
    const section = `<section id="${id}"><h2>${heading}</h2>${prose('Part', 1)}</section>`;
    const { text } = await read(`${dated}<article><h1>Rights</h1>${prose('Story', 9)}${section}</article>`);
    expect(text.includes('Part 0')).toBe(isKept);
  });

  describe('behind a sign-in', () => {
    const page = (paragraphs) => `${dated}${signOut}<main><h1>Bridge</h1><article>${prose('Body', paragraphs)}</article>
      <aside><p>Assignee Ada</p></aside><section class="comments"><div class="comment">${prose('Reply', 1)}</div></section></main>`;

    test.each([
      ['short', '', 3],
      ['long', '', 60],
      ['short and described', published, 3],
    ])('is not what a date makes of a ticket that is %s', async (_, head, paragraphs) => {
      expect((await read(head + page(paragraphs))).text).toMatch(/# Bridge.*Body 2.*Assignee Ada.*Reply 0/s);
    });

    test('is cut out of a page that describes itself to search engines, or when it is asked for', async () => {
      for (const { text } of [await read(published + page(9)), await read(page(9), { mode: 'article' })]) {
        expect(text).toMatch(/Body 0.*Body 8/s);
        expect(text).not.toMatch(/Ada|Reply/);
      }
    });
  });
});

describe('an application', () => {
  test('loses only its frame, however much prose it has', async () => {
    const { text, pruned } = await read(`${published}${signOut}${menu}<div id="content"><h1>Ticket 7</h1>
      <div>${prose('Report', 60)}</div><div class="sidebar"><div>Assignee</div><div>Ada</div></div>
      <div class="comments"><p>Fixed.</p></div><div class="tags"><a href="/tag/urgent">urgent</a></div>
      <div class="card-footer"><a href="/invoice.pdf">Invoice</a></div></div>${footer}`);
    for (const kept of ['Report 59', 'Ada', 'Fixed.', '[urgent]', '[Invoice]']) expect(text).toContain(kept);
    expect(text).not.toMatch(/Section|Terms/);
    expect(pruned).toBe(true);
  });

  test.each([
    ['<nav><a href="/orders/b2">Next</a></nav>', '[Next](/orders/b2)'],
    ['<footer><ul class="pagination"><li><a href="?p=2">2</a></ul></footer>', '[2](/orders/?p=2)'],
    ['<footer>Total: 1,204.50</footer>', '1,204.50'],
    ['<footer>Pay to Northwind by Friday</footer>', 'Pay to Northwind by Friday'],
    ['<div class="footer">Pay to <a href="/payees/n">Northwind Traders</a> today</div>', 'Northwind Traders'],
    ['<header>Order 5, paid</header>', 'Order 5, paid'],
    ['<nav><a href="/a">All the accounts</a><p role="alert">Card expired</p></nav>', 'Card expired'],
    ['<nav><dl><dt>Balance<dd>12.00</dl></nav>', 'Balance: 12.00'],
  ])('keeps %s', async (part, kept) => {
    expect((await read(`${signOut}<table><tr><th>Order<tr><td>5</table>${part}`)).text).toContain(kept);
  });

  test('is recognised without a sign-out link too', async () => {
    const { text } = await read(`${menu}<div>${prose('Note', 8)}</div><div class="sidebar">Due 4 March</div>`);
    expect(text).toContain('Due 4 March');
  });

  test('that is nothing but a menu is not pruned', async () => {
    expect(await read(menu)).toMatchObject({ pruned: false, text: expect.stringContaining('Section 5') });
  });
});

test('an unnamed menu above all the prose of a published page is left out, and a list of titles is not', async () => {
  const links = (label: string) =>
    `<div>${[1, 2, 3, 4, 5].map((n) => `<p><a href=/${n}>${label} ${n}</a>`).join('')}</div>`;
  const prose = `<div><p>${'The council has published its plans for the harbour. '.repeat(5)}</div>`;
  const { text } = await read(
    `<meta property=og:title content=Plans>${links('Topic')}${links('The harbour will be rebuilt in phase')}${prose}`,
  );
  expect(text).not.toContain('Topic');
  expect(text).toContain('rebuilt in phase 5');
});

test("a nearly empty page loses its menu whatever its footer's length, so that the menu is never news", async () => {
  for (const stamp of ['4ms', 'Rendered in a good while by a server that says so at length. '.repeat(3)]) {
    const frame = `<nav><a href="/issues">Issues</a> <a href="/logout">Sign out</a></nav><main>No unread notifications.</main>`;
    const { text } = await read(`<div>${frame}</div><div>${stamp}</div>`);
    expect([text.includes('No unread'), text.includes('Issues')]).toEqual([true, false]);
  }
});

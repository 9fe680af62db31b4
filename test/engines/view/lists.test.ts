import { describe, expect, onTestFinished, test } from 'vitest';
import { SCROLL_LIMITS } from '../../../src/engines/view/list-notes.ts';
import type { AgentView } from '../../../src/engines/view/view.ts';
import { markdown } from '../readable/page.ts';
import { click, PASSWORD, refIn, textOf, usePages } from './support.ts';

const visit = usePages();

const COUNT = 120;
const ALL = Array.from({ length: COUNT }, (_, place) => place);
const numbersIn = (text: string) => Array.from(text.matchAll(/Row (\d+)x/g), ([, number]) => Number(number));
const lineWith = (text: string, words: string) => text.split('\n').find((line) => line.includes(words)) ?? '';

async function fetched(view: AgentView) {
  const { reading, ...rest } = await view.html();
  return { text: await markdown(reading, { mode: 'full' }), ...rest };
}

function lower(limits: Partial<typeof SCROLL_LIMITS>) {
  const before = { ...SCROLL_LIMITS };
  Object.assign(SCROLL_LIMITS, limits);
  onTestFinished(() => void Object.assign(SCROLL_LIMITS, before));
}

const PANE = 'style="height:300px;overflow:auto"';
const ROOM = `<div id=rows style="height:${COUNT * 30}px;position:relative"></div>`;
/** `draw` has `shown`, the numbers of the rows in view, and `at(n)`, the style that places one. */
const list = (draw: string, body = `<div id=pane ${PANE}>${ROOM}</div>`, top = 'pane.scrollTop', size = 12) =>
  `<p id=out></p>${body}<script>{
    const at = (n) => 'style="position:absolute;height:30px;top:' + n * 30 + 'px"';
    const draw = () => {
      const first = Math.max(0, Math.floor((${top}) / 30));
      const shown = Array.from({ length: Math.min(${size}, ${COUNT} - first) }, (_, n) => first + n);
      ${draw}
    };
    (window.pane ?? window).addEventListener('scroll', draw); draw(); }</script>`;
const placed = (content = "'Row ' + n + 'x'", holder = 'rows') =>
  `${holder}.innerHTML = shown.map((n) => '<div ' + at(n) + '>' + (${content}) + '</div>').join('');`;
const recycled = (label: string) => `for (const n of shown) {
  while (rows.children.length < 12) rows.insertAdjacentHTML('beforeend', '<div><span></span> <button>Pick</button></div>');
  const row = rows.children[n % 12];
  row.style = 'position:absolute;height:30px;transform:translateY(' + n * 30 + 'px)';
  row.firstChild.textContent = ${label};
  row.lastChild.onclick = () => out.append('Picked ' + n + '!');
}`;
const spacerRows = `rows.innerHTML = '<tr style="height:' + first * 30 + 'px"></tr>' +
  shown.map((n) => '<tr style="height:30px"><td>Row ' + n + 'x<td>' + n * 2).join('') +
  '<tr><td style="padding:0;height:' + (${COUNT} - first - shown.length) * 30 + 'px">';`;
const fromServer = (placeholder: string, delayMs: number) =>
  list(`window.got ??= new Set(shown);
    ${placed(`got.has(n) ? 'Row ' + n + 'x' : ${placeholder}`)}
    clearTimeout(window.timer);
    if (shown.some((n) => !got.has(n))) timer = setTimeout(() => fetch('/rows?from=' + first).then(() => {
      for (let n = first; n < first + 40; n++) got.add(n);
      draw();
    }), ${delayMs});`);

const FILL = "(slot, isNear) => { slot.innerHTML = isNear ? 'Row ' + slot.n + 'x' : '' }";
/** `body` has an element of the class `slot` for each row. */
const slotted = (body: string, fill = FILL) =>
  `<style>.slot { height: 40px }</style>${body}<script>const fill = ${fill};
   const observer = new IntersectionObserver((entries) => entries.forEach((each) => fill(each.target, each.isIntersecting)));
   document.querySelectorAll('.slot').forEach((slot, n) => { slot.n = n; observer.observe(slot) })</script>`;
const SLOTS = '<div class=slot></div>'.repeat(COUNT);
const scrollbar = (content = '') =>
  `<div style="display:flex"><div id=rows style="height:300px;width:400px;overflow:hidden">${content}</div>
   <div id=pane style="height:300px;width:18px;overflow-y:scroll"><div style="height:${COUNT * 30}px"></div></div></div>`;
const strip = (content: string, width = '') =>
  `<div id=pane style="width:600px;overflow:auto"><div id=rows style="display:flex;height:60px;position:relative;${width}">${content}</div></div>`;
const sideways = (side: string, direction: string) =>
  list(
    `rows.innerHTML = shown.map((n) => '<div style="position:absolute;width:100px;${side}:' + n * 100 + 'px">Row ' + n + 'x <button onclick="out.append(' + n + ')">Pick ' + n + '</button></div>').join('')`,
    `<div dir=${direction}>${strip('', `width:${COUNT * 100}px`)}</div>`,
    'Math.abs(pane.scrollLeft) * 0.3',
    8,
  );
const LISTENS = '<script>(window.pane ?? window).onscroll = () => {}</script>';

const SHAPES: Record<string, string> = {
  'placed rows': list(placed()),
  'recycled nodes': list(recycled("'Row ' + n + 'x'")),
  'rows drawn in the next frame': list(`requestAnimationFrame(() => { ${placed()} })`),
  'padding around the rows': list(
    `rows.style.padding = first * 30 + 'px 0 ' + (${COUNT} - first - shown.length) * 30 + 'px';
     rows.innerHTML = shown.map((n) => '<li style="height:30px">Row ' + n + 'x').join('')`,
    `<div id=pane ${PANE}><ul id=rows style="margin:0"></ul></div>`,
  ),
  'a moved block beside a spacer, all drawn anew': list(
    `pane.innerHTML = '<div style="height:${COUNT * 30}px"></div><div style="position:absolute;top:' + first * 30 + 'px">' +
       shown.map((n) => '<div style="height:30px">Row ' + n + 'x</div>').join('') + '</div>'`,
    '<div id=pane style="height:300px;overflow:auto;position:relative"></div>',
  ),
  'heights that differ': list(
    `const topOf = (n) => n * 30 + (n % 3) * 8;
     rows.innerHTML = [first - 1, ...shown].filter((n) => n >= 0).map((n) =>
       '<div style="position:absolute;top:' + topOf(n) + 'px;height:' + (topOf(n + 1) - topOf(n)) + 'px">Row ' + n + 'x</div>').join('')`,
  ),
  'the window as the pane': list(placed(), `${ROOM}<p>Footer`, 'scrollY - rows.offsetTop', 30),
  'a shadow root': list(
    placed(),
    `<x-list id=host></x-list><script>host.attachShadow({ mode: 'open' }).innerHTML = '<div ${PANE}>${ROOM}</div>';
     window.pane = host.shadowRoot.firstChild; window.rows = pane.firstChild</script>`,
  ),
  'slots that are filled in view': slotted(`<div>${SLOTS}</div>`),
  'slots between a heading and a footer': slotted(`<h1>Orders</h1>${SLOTS}<p>Footer`),
  'slots of a table in a pane': slotted(
    `<div ${PANE}><table>${'<tr class=slot></tr>'.repeat(COUNT)}</table></div>`,
    FILL.replace("'Row '", "'<td>Row '"),
  ),
  'a scrollbar beside the rows': list(
    `rows.innerHTML = shown.map((n) => '<div style="height:30px">Row ' + n + 'x</div>').join('')`,
    scrollbar(),
    'pane.scrollTop',
    10,
  ),
  'items from left to right': sideways('left', 'ltr'),
  'items from right to left': sideways('right', 'rtl'),
  'a frame': '<iframe src=OTHER/inner width=600 height=400></iframe>',
  'placeholders that say so': fromServer("'Loading…'", 0),
  'placeholders in another language, after a pause': fromServer("'Wird geladen'", 80),
  'numbered placeholders': fromServer("'Nr. ' + n + ' folgt'", 80),
  'placeholders only while it moves': list(
    `${placed("'…'")} clearTimeout(window.timer); timer = setTimeout(() => { ${placed()} }, 50)`,
  ),
  'blank placeholders': fromServer("''", 80),
};

describe('a list that draws only the rows in view', () => {
  test.each(Object.entries(SHAPES))('%s', async (_, html) => {
    const { view } = await visit({ '/': html, '/inner': list(placed()), '/rows': 'rows' });
    const before = await view.snapshot();
    const [, shown, more] = /(\d+) are shown, and there are about (\d+) more/.exec(before.notes.join()) ?? [];
    expect(numbersIn(textOf(before))).toEqual(ALL.slice(0, Number(shown)));
    expect(Math.abs(Number(shown) + Number(more) - COUNT)).toBeLessThan(8);

    const { text, gaps, wasScrolled } = await fetched(view);
    expect(numbersIn(text)).toEqual(ALL);
    expect(text).not.toMatch(/Loading|geladen|folgt/);
    expect({ gaps, wasScrolled }).toEqual({ gaps: [], wasScrolled: true });

    const searched = await view.snapshot('nowhere');
    expect(numbersIn(textOf(searched))).toEqual(ALL);
    expect(searched.notes).toEqual([]);
    expect(numbersIn(textOf(await view.snapshot()))).toEqual(numbersIn(textOf(before)));
  });

  test('equal rows are neither lost nor doubled', async () => {
    const { view } = await visit(list(recycled("n % 50 === 49 ? 'Other' : 'Same'")));
    const words = (await fetched(view)).text.match(/Same|Other/g);
    expect(words).toEqual(ALL.map((n) => (n % 50 === 49 ? 'Other' : 'Same')));
  });

  test('a table with spacer rows and a header outside its pane is one table', async () => {
    const { view } = await visit(
      list(
        spacerRows,
        `<table><thead><tr><th>Name<th>Sum</table><div id=pane ${PANE}><table cellspacing=0><tbody id=rows></table></div>`,
      ),
    );
    const table = ['| Name | Sum |', '|---|---|', ...ALL.map((n) => `| Row ${n}x | ${n * 2} |`)].join('\n');
    expect((await fetched(view)).text).toBe(table);
    expect(textOf(await view.snapshot('Row'))).toBe(table);
  });

  test('pinned columns are joined to their rows', async () => {
    const part = (holder: string, content: string) =>
      `${holder}.innerHTML = shown.map((n) => '<div role=row ' + at(n) + '><div role=gridcell>' + ${content} + '</div></div>').join('');`;
    const head = (name: string) => `<div role=row aria-rowindex=1><div role=columnheader>${name}</div></div>`;
    const room = (id: string) => `<div id=${id} style="height:${COUNT * 30}px;width:200px;position:relative"></div>`;
    const { view, first } = await visit(
      list(
        part('pinned', "'Row ' + n + 'x'") + part('rest', 'n * 2'),
        `<div role=grid aria-rowcount=${COUNT + 1}><div style="display:flex">${head('Name')}${head('Sum')}</div>
         <div id=pane ${PANE}><div style="display:flex">${room('pinned')}${room('rest')}</div></div></div>`,
      ),
    );
    const lines = ['| Name | Sum |', '|---|---|', ...ALL.map((n) => `| Row ${n}x | ${n * 2} |`)];
    expect(first).toBe(lines.slice(0, 14).join('\n'));
    expect((await fetched(view)).text).toBe(lines.join('\n'));
  });

  test('each of two lists is read', async () => {
    const second = list(
      placed("'Row ' + n + 'x'", 'more'),
      `<div id=other ${PANE}>${ROOM.replace('rows', 'more')}</div>`,
      'other.scrollTop',
    );
    const { view } = await visit(list(placed()) + second.replace('window.pane', 'other'));
    expect(numbersIn((await fetched(view)).text)).toEqual([...ALL, ...ALL]);
  });

  test('past the limit it says how many were read', async () => {
    lower({ rows: 40 });
    const { text, gaps } = await fetched((await visit(list(placed()))).view);
    expect(gaps).toEqual([expect.stringContaining(`Only ${numbersIn(text).length} of about ${COUNT} rows`)]);
  });

  test('rows that never come are missed aloud', async () => {
    const { text, gaps } = await fetched((await visit(list(placed("n < 50 ? 'Row ' + n + 'x' : 'Loading…'")))).view);
    expect(numbersIn(text)).toEqual(ALL.slice(0, 50));
    expect(gaps).toEqual([expect.stringContaining(`Only 50 of about ${COUNT} rows`)]);
  });

  test.each([
    ['below the fold', slotted(`${'<p>Text'.repeat(60)}<div>${SLOTS}</div>`)],
    [
      'that the server fills for good',
      slotted(
        SLOTS,
        "(slot, isNear) => isNear && fetch('/rows').then(() => { slot.textContent = 'Row ' + slot.n + 'x' })",
      ),
    ],
  ])('slots %s are read', async (_, html) => {
    const { text, gaps } = await fetched((await visit({ '/': html, '/rows': 'rows' })).view);
    expect({ rows: numbersIn(text), gaps }).toEqual({ rows: ALL, gaps: [] });
  });

  test('columns that are not drawn, and rows that a grid only states, are noted', async () => {
    const cells = `[0, 1, 2, 3].map((c) => '<span style="position:absolute;width:100px;left:' + c * 100 + 'px">' + n + '/' + c + '</span>').join('')`;
    const wide = `<div id=pane style="height:300px;width:380px;overflow:auto">${ROOM.replace('style="', 'style="width:2000px;')}</div>`;
    const stated = '<table aria-rowcount=501><tr><th>No<tr><td>1<tr><td>2</table>';
    expect((await fetched((await visit(list(placed(cells), wide) + stated)).view)).gaps).toEqual([
      expect.stringContaining('shows 2 rows and says that it has 500'),
      expect.stringContaining('only the columns in view'),
    ]);
  });
});

describe('find', () => {
  test('leaves the list at the first match, and each ref acts on its own row', async () => {
    const { view, read, act } = await visit(list(recycled("'Row ' + n + 'x'")));
    const text = textOf(await view.snapshot('row 77x'));
    expect(numbersIn(await read())).toContain(77);
    for (const n of [77, 5, 119])
      expect((await act(click(refIn(lineWith(text, `Row ${n}x`), 'Pick')))).text).toContain(`Picked ${n}!`);
  });

  test('a ref acts on an item that is far to the side', async () => {
    const { view, act, run } = await visit(sideways('left', 'ltr'));
    await act(click(refIn(textOf(await view.snapshot('nowhere')), 'Pick 77')));
    expect(await run('out.textContent')).toBe('77');
  });

  test('a ref never passes to an equal row that takes over its node', async () => {
    const { view, ref, act, attempt } = await visit(list(recycled("'Same'")));
    await act({ action: 'scroll', text: 'down' });
    expect((await attempt(click(ref('Pick')))).error?.code).toBe('stale_ref');
    const lines = textOf(await view.snapshot('Same')).split('\n');
    expect((await act(click(refIn(lines[60] ?? '', 'Pick')))).text).toContain('Picked 60!');
  });

  test('a click waits for a list that ignores the pointer while it moves', async () => {
    const deaf = `rows.style.pointerEvents = 'none'; clearTimeout(window.timer);
      timer = setTimeout(() => { rows.style.pointerEvents = '' }, 150);`;
    const { view, act } = await visit(list(deaf + recycled("'Row ' + n + 'x'")));
    const text = textOf(await view.snapshot('nowhere'));
    expect((await act(click(refIn(lineWith(text, 'Row 60x'), 'Pick')))).text).toContain('Picked 60!');
  });

  test('a ref is stale once its row reads otherwise', async () => {
    const { view, run, attempt } = await visit(list(recycled("(window.word ?? 'Row ') + n + 'x'")));
    const text = textOf(await view.snapshot('nowhere'));
    await run("word = 'Other '");
    expect((await attempt(click(refIn(lineWith(text, 'Row 90x'), 'Pick')))).error?.code).toBe('stale_ref');
    expect(await run('out.textContent')).toBe('');
  });

  test('masks swept rows, and does not scroll to a secret', async () => {
    const secret = `'Key ${PASSWORD.replace('&', '&amp;')} <input type=password value=unknown-word>'`;
    const { view, run } = await visit(list(placed(`n === 90 ? ${secret} : 'Row ' + n + 'x'`)));
    const text = textOf(await view.snapshot(PASSWORD.slice(0, 6)));
    expect(lineWith(text, 'Key')).toContain('redacted');
    expect(text).not.toContain(PASSWORD.slice(0, 6));
    expect(text + (await view.html()).reading).not.toContain('unknown-word');
    expect(await run('pane.scrollTop')).toBe(0);
  });
});

describe('what comes into view', () => {
  const sections = (style: string, content = (n: number) => `Row ${n}x`) =>
    ALL.slice(0, 6)
      .map((n) => `<section style="height:900px;${style}">${content(n)}</section>`)
      .join('');
  const observing = (react: string) =>
    `<script>const observer = new IntersectionObserver((entries) => { for (const { target, isIntersecting } of entries) { ${react} } });
     document.querySelectorAll('section').forEach((each, n) => { each.n = n; observer.observe(each) })</script>`;
  const feed = (pages: number) => `<div id=feed></div><script>let page = 0, busy = false;
    const more = () => { for (let n = 0; n < 20; n++) feed.insertAdjacentHTML('beforeend', '<p style="height:60px">Row ' + (page * 20 + n) + 'x'); page++; busy = false };
    onscroll = () => { if (!busy && page < ${pages} && scrollY + innerHeight > document.body.offsetHeight - 50) { busy = true; fetch('/rows?page=' + page).then(more) } };
    more()</script>`;

  test.each([
    ['fades in, and out again', sections('opacity:0') + observing('target.style.opacity = +isIntersecting')],
    [
      'is shown by a scroll handler',
      `${sections('visibility:hidden')}<script>(onscroll = () => { for (const each of document.querySelectorAll('section'))
        if (each.getBoundingClientRect().top < innerHeight) each.style.visibility = 'visible' })()</script>`,
    ],
    [
      'loads',
      sections('', () => 'Soon') +
        observing("if (isIntersecting) fetch('/rows').then(() => { target.textContent = 'Row ' + target.n + 'x' })"),
    ],
    ['is skipped by content-visibility', sections('height:auto;content-visibility:auto;contain-intrinsic-size:2000px')],
  ])('a section that %s is read', async (_, html) => {
    const { view } = await visit({ '/': html, '/rows': 'rows' });
    expect(numbersIn((await fetched(view)).text)).toEqual(ALL.slice(0, 6));
  });

  test('a feed is read and searched to its end', async () => {
    const open = async () => (await visit({ '/': feed(6), '/rows': 'rows' })).view;
    const { text, gaps, wasScrolled } = await fetched(await open());
    expect({ rows: numbersIn(text), gaps, wasScrolled }).toEqual({ rows: ALL, gaps: [], wasScrolled: true });
    expect(numbersIn(textOf(await (await open()).snapshot('Row 119x')))).toEqual(ALL);
  });

  test('an endless feed says where it stopped', async () => {
    lower({ loads: 3 });
    const { text, gaps } = await fetched((await visit({ '/': feed(Number.POSITIVE_INFINITY), '/rows': 'rows' })).view);
    expect(numbersIn(text).length).toBeGreaterThan(60);
    expect(gaps).toEqual([expect.stringContaining('was not read to its end')]);
  });
});

test.each([
  ['a long pane', `<div ${PANE}>${'<p>Text'.repeat(200)}</div>`],
  [
    'a menu beside a longer text',
    `<div style="display:flex"><ul>${'<li>Menu'.repeat(60)}</ul><div>${'<p>Text'.repeat(200)}</div></div>`,
  ],
  [
    'room at the end of a text',
    `<main style="padding-bottom:50px">${'<p>Text'.repeat(60)}<div style="height:100px"></div></main>`,
  ],
  [
    'a calendar',
    `<div ${PANE}><div style="height:1440px;position:relative">${[0, 60, 700].map((top) => `<div style="position:absolute;height:60px;top:${top}px">Meeting</div>`).join('')}</div></div>`,
  ],
  ['a carousel', strip('<div style="flex:0 0 200px">Slide</div>'.repeat(20)) + LISTENS],
  ['a wide table', strip(`<table>${`<tr>${'<td>Amount'.repeat(60)}`.repeat(3)}</table>`) + LISTENS],
  ['spacers between paragraphs', '<div>Text</div><div style="height:300px"></div>'.repeat(20) + LISTENS],
  ['pictures that are backgrounds', slotted(`<h1>Photos</h1>${SLOTS}`, '() => {}')],
  ['a scrollbar beside all rows', scrollbar('<div style="height:30px">Text</div>'.repeat(COUNT)) + LISTENS],
  ['what stays hidden', `${'<p>Text'.repeat(200)}<p style="opacity:0">SECRET</p><script>onscroll = () => {}</script>`],
])('%s is no such list', async (_, html) => {
  const { view } = await visit(html);
  expect((await view.snapshot()).notes).toEqual([]);
  const { text, gaps, wasScrolled } = await fetched(view);
  expect({ gaps, wasScrolled }).toEqual({ gaps: [], wasScrolled: false });
  expect(text).not.toContain('SECRET');
});

import { expect, test } from 'vitest';
import { click, refIn, usePages } from './support.ts';

const visit = usePages();
const LOG =
  '<script>window.log = []; addEventListener("click", (event) => log.push(event.target.textContent))</script>';

test('refs survive changes around them', async () => {
  const { ref, run, read, act } = await visit(`<div><button id="b">Save</button><span id="s"></span></div>${LOG}`);
  await run('b.before(Object.assign(document.createElement("button"), { textContent: "New" })); s.append("Saved")');
  expect(refIn(await read(), 'Save')).toBe(ref('Save'));
  await act(click(ref('Save')));
  expect(await run('log')).toEqual(['Save']);
});

test.each([
  ['removed', '<button id="b">Delete</button>', 'b.remove()'],
  ['renamed', '<button id="b">Delete</button>', 'b.textContent = "Buy"'],
  ['pointed elsewhere', '<a id="b" href="#1">Delete</a>', 'b.href = "#2"'],
  ['in a recycled row', '<table><tr><td id="n">Ada<td><button>Delete</button></table>', 'n.textContent = "Bo"'],
  [
    'in a recycled card',
    '<div class="c"><b id="n">Ada</b><p><button>Delete</button></div><div class="c">Cy <button>Delete</button></div>',
    'n.textContent = "Bo"',
  ],
  ['on another route', '<button>Delete</button>', 'history.pushState(0, "", "/orders/2")'],
])('a ref whose element is %s is stale, and nothing is clicked', async (_, html, change) => {
  const { ref, run, attempt } = await visit(`<h1>Orders</h1>${html}${LOG}`);
  await run(change);
  const { error, done, text } = await attempt(click(ref('Delete')));
  expect([error?.code, done]).toEqual(['stale_ref', 0]);
  expect(text).toContain('# Orders');
  expect(text).not.toMatch(new RegExp(`\\b${ref('Delete')}\\b`));
  expect(await run('log')).toEqual([]);
});

test('refs are not reused after a reload', async () => {
  const { ref, act, attempt, run } = await visit(`<a href="/">Again</a><button>Delete</button>${LOG}`);
  expect(refIn((await act(click('Again'))).text, 'Delete')).not.toBe(ref('Delete'));
  expect((await attempt(click(ref('Delete')))).error?.code).toBe('stale_ref');
  expect(await run('log')).toEqual([]);
});

test('a press that would land on something else is swallowed', async () => {
  const { attempt, run } = await visit(`<button onmouseover="trap.hidden = false">Safe</button>
    <button id="trap" hidden style="position:fixed;inset:0;width:100%;height:100%">Trap</button>${LOG}`);
  expect((await attempt(click('Safe'))).error?.message).toContain('covered by something that reads "Trap"');
  expect(await run('log')).toEqual([]);
});

test('a name stands for a ref when it is unambiguous', async () => {
  const rows = Array.from({ length: 500 }, (_, n) => `<tr><td><a href="#${n}">Order ${n}</a><td><button>Edit</button>`);
  const { act, attempt, run } = await visit(`<a href="#home">Home</a><a href="#home">Home</a><span>Plain words</span>
    <table>${rows.join('')}</table>${LOG}`);
  await act(click('Order 49'), click('order 499'), click('Home'), click('Plain words'));
  expect((await attempt(click('Edit'))).error?.message).toMatch(/500 elements have that name \(e\d+ button/);
  expect((await attempt(click('Order'))).error?.message).toContain('Nothing visible');
  expect(await run('log')).toEqual(['Order 49', 'Order 499', 'Home', 'Plain words']);
});

test('a button keeps its ref when the text beside it changes', async () => {
  const { act, ref } = await visit('<p><button onclick="n.textContent++">Add</button> <b id="n">0</b></p><p>Other</p>');
  expect((await act(click(ref('Add')), click(ref('Add')))).text).toBe(`[Add](${ref('Add')} button) 2`);
});

/** A page that draws `rows` anew, with new nodes or into the old ones by their place, as frameworks do. */
const LIST = `<h1>Orders</h1><table><tbody id="t"></table><script>window.log = [];
  const cells = (row) => row.map((text) => '<td>' + text).join('') + '<td><button>Delete</button>';
  window.replace = (rows) => { t.innerHTML = rows.map((row) => '<tr>' + cells(row)).join('') };
  window.reuse = (rows) => {
    while (t.rows.length > rows.length) t.lastChild.remove();
    rows.forEach((row, n) => t.rows[n] ? row.forEach((text, c) => { t.rows[n].cells[c].textContent = text }) : t.insertRow().innerHTML = cells(row));
  };
  onclick = ({ target }) => log.push(target.closest('tr').textContent)</script>`;

test.each([
  ['is drawn again', 'Ada,new|Bo,new', 'Ada,new|Bo,new', 'Ada,new'],
  ['gets a neighbour', 'Ada,new|Bo,new', 'Cy,new|Ada,new|Bo,new', 'Ada,new'],
  ['is sorted', 'Ada,new|Bo,new', 'Bo,new|Ada,new', 'Ada,new'],
  ['changes its state', 'Ada,new|Bo,new', 'Ada,paid|Bo,new', 'Ada,paid'],
  ['ages', 'Ada,2 min ago|Bo,5 min ago', 'Ada,3 min ago|Bo,6 min ago', 'Ada,3 min ago'],
  ['is deleted', 'Ada,new|Bo,new', 'Bo,new', undefined],
  ['leaves its number to the next', '1,Ada|2,Bo', '1,Bo', undefined],
  ['leaves its place to a namesake', 'Ada,Paris|Ada,Rome', 'Ada,Rome', undefined],
  ['leaves its place to another invoice', 'Ada,Invoice 7|Bo,Invoice 8', 'Ada,Invoice 9|Bo,Invoice 8', undefined],
  ['is turned over', 'Gold,Ada|Basic,Bo', 'Gold,Cy|Basic,Di', undefined],
  ['is the only one, and is searched away', 'Open,Ada', 'Open,Bo', undefined],
])('when a row %s, its ref acts on it or on nothing', async (_, before, after, expected) => {
  const rowsOf = (rows: string) => JSON.stringify(rows.split('|').map((row) => row.split(',')));
  const { run, read, attempt } = await visit(LIST);
  for (const draw of ['replace', 'reuse']) {
    await run(`replace([]); log.length = 0`);
    await read();
    await run(`replace(${rowsOf(before)})`);
    const ref = refIn(await read(), 'Delete');
    await run(`${draw}(${rowsOf(after)})`);
    expect((await attempt(click(ref))).error?.code).toBe(expected ? undefined : 'stale_ref');
    expect(await run('log')).toEqual(expected ? [`${expected.replace(',', '')}Delete`] : []);
  }
});

test('nodes that are replaced with equal ones are no change', async () => {
  const { act, ref } = await visit(`<div id="app"></div><script>let n = 0;
    const draw = () => { app.innerHTML = '<nav><a href="/a">Home</a><button>Menu</button></nav><h1>Tasks</h1>' +
      '<input aria-label="Find"><ul><li>Wash <button>Done</button><li>Cook <button>Done</button></ul>' +
      '<button onclick="n++; draw()">Add</button><p>Added: ' + n };
    draw()</script>`);
  expect((await act(click(ref('Add')), click(ref('Add')))).text).toBe('Added: 2');
});

test.each([
  ['heading', '<h2>Ada</h2><button>Delete</button>'],
  ['question', '<div role="dialog"><p>Remove Ada?</p><div>No undo <button>Delete</button></div></div>'],
  ['form', '<form><input type="hidden" value="Ada"><button>Delete</button></form>'],
])('an equal button under another %s is another button', async (_, html) => {
  const { ref, run, attempt } = await visit(`<div id="pane">${html}</div>${LOG}`);
  await run(`pane.innerHTML = ${JSON.stringify(html.replace('Ada', 'Bo'))}`);
  expect((await attempt(click(ref('Delete')))).error?.code).toBe('stale_ref');
});

test('a dialog that asks about another record has other buttons', async () => {
  const { ref, run, attempt } = await visit('<dialog open><p id="q">Remove Ada?</p><button>Yes</button></dialog>');
  await run('q.textContent = "Remove Bo?"');
  expect((await attempt(click(ref('Yes')))).error?.code).toBe('stale_ref');
});

test('bars outlast a change of path, and only navigation outlasts a change of record', async () => {
  const { ref, run, read } = await visit(`<nav><button>Menu</button></nav>
    <div style="position:fixed;right:0"><button>Archive</button></div><main><button>Send</button></main>`);
  const keptAt = async (path: string) => {
    await run(`history.pushState(0, '', '${path}')`);
    const text = await read();
    return ['Menu', 'Archive', 'Send'].filter((name) => refIn(text, name) === ref(name));
  };
  expect(await keptAt('/mail/1')).toEqual(['Menu', 'Archive']);
  expect(await keptAt('/mail/2')).toEqual(['Menu']);
});

test('names match across look-alike punctuation, and an exact one wins', async () => {
  const names = ['Don’t save', '“Q1” – draft…', "It's", 'It’s'];
  const { act, run } = await visit(
    `<meta charset="utf-8">${names.map((name) => `<button>${name}</button>`).join('')}${LOG}`,
  );
  await act(click("Don't save"), click('"Q1" - draft...'), click("It's"), click('It’s'));
  expect(await run('log')).toEqual(names);
});

test('a card keeps its refs when it gets its first neighbour, and loses them to one that takes its nodes', async () => {
  const card = (name: string) => `<div class="card"><b>${name}</b> <button>Delete</button></div>`;
  const { ref, run, read, attempt } = await visit(`<main id="cards">${card('Ada')}</main>`);
  await run(`cards.insertAdjacentHTML('beforeend', '${card('Bo')}')`);
  expect(refIn(await read(), 'Delete')).toBe(ref('Delete'));
  await run('cards.lastChild.remove(); cards.querySelector("b").textContent = "Bo"');
  expect((await attempt(click(ref('Delete')))).error?.code).toBe('stale_ref');
});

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
  ['removed', '<button id="b">Delete</button>', 'b.outerHTML = b.outerHTML'],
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

import { expect, test } from 'vitest';
import { readDocument } from '../../../src/engines/readable/read.ts';
import { click, textOf, usePages } from './support.ts';

const visit = usePages();

test('shows text, headings, lists and controls with their state', async () => {
  const { first } = await visit(`
    <h1>Order <em>17</em></h1>
    <p>Placed by <a href="/ada">Ada</a>, yesterday.<br>Not [paid](e1).</p>
    <ul><li>Tea</li><li></li></ul>
    <pre>a  b\n  c</pre>
    <p><label for="mail">E-mail</label> <input id="mail" value="ada@shop.test" required></p>
    <p><label><input type="checkbox" checked> Gift</label></p>
    <p><label>Status <select><option>New<option selected>Paid</select></label></p>
    <textarea placeholder="Note">one\ntwo</textarea>
    <div style="display:flex"><button disabled>Save</button><button aria-label="Close">×</button>
      <button><i class="fa fa-trash"></i></button></div>
    <div style="cursor:pointer"><b>More</b></div>
    <details><summary>History</summary>folded</details>`);
  expect(first).toMatchInlineSnapshot(`
    "# Order 17

    Placed by [Ada](e1), yesterday.
    Not \\[paid\\](e1).
    - Tea

    \`\`\`
    a  b
      c
    \`\`\`

    [E-mail](e2 textbox "ada@shop.test" required)
    [Gift](e3 checkbox checked)
    [Status](e4 select "Paid": New, Paid)
    [Note](e5 textarea "one\\ntwo")
    [Save](e6 button disabled) [Close](e7 button) [trash](e8 button)
    [More](e9 clickable)
    [History](e10 button collapsed)"
  `);
});

test('names a field by the picture that labels it', async () => {
  const { first } = await visit('<label for="q"><img alt="Search"></label> <input id="q">');
  expect(first).toContain('[Search](e1 textbox');
});

test('keeps tables as tables, with spanning cells in their columns', async () => {
  const { first } = await visit(`
    <table><caption>Orders</caption><tr><th>No<th>Who<th>Sum
      <tr><td rowspan="2"><a href="/1">1</a><td>Ada | Co<td><div>5</div><div>EUR</div>
      <tr><td>Bo<td>6
      <tr hidden><td>secret<td>row
      <tr onclick="void 0"><td colspan="2">Total<td>11</table>
    <div role="grid"><div role="row"><div role="columnheader">A</div><div role="columnheader">B</div></div>
      <div role="row"><div role="gridcell">1</div><div role="gridcell"><input aria-label="Count" value="2"></div></div></div>
    <table><tr><td><h2>Layout</h2><table><tr><td>x<td>y</table></table>`);
  expect(first).toMatchInlineSnapshot(`
    "Orders

    | No | Who | Sum |
    |---|---|---|
    | [1](e1) | Ada \\| Co | 5 EUR |
    | | Bo | 6 |
    | [Total](e2 clickable) | | 11 |

    | A | B |
    |---|---|
    | 1 | [Count](e3 textbox "2") |

    ## Layout

    | | |
    |---|---|
    | x | y |"
  `);
});

const HIDDEN = `<p>seen</p>
  <p hidden>no</p><p style="display:none">no</p><p style="opacity:0">no</p><p style="font-size:0">no</p>
  <p style="visibility:hidden">no <b style="visibility:visible">child</b></p>
  <p style="position:absolute;left:-9999px">no</p><div style="height:0;overflow:hidden"><a href="/">no</a></div>
  <span style="position:absolute;width:1px;height:1px;overflow:hidden">no</span>
  <input type="hidden" value="no"><template>no</template><dialog>no</dialog><canvas>no</canvas>
  <iframe hidden srcdoc="no"></iframe><div style="display:contents">contents</div>
  <svg><title>no</title><text y="20">drawn</text></svg>`;

test('leaves out what a person cannot see', async () => {
  expect((await visit(HIDDEN)).first).toBe('seen\nchild\ncontents drawn');
});

const NESTED = {
  '/': `<open-card><b>slotted</b></open-card><closed-card><i>Shut</i></closed-card><div id="plain"></div>
    <div style="height:1500px"></div><iframe src="OTHER/frame" style="margin:30px;padding:9px"></iframe>
    <script>
      const define = (name, mode, html) => customElements.define(name, class extends HTMLElement {
        constructor() { super(); this.attachShadow({ mode }).innerHTML = html; }
      });
      define('open-card', 'open', '<p>Open <slot></slot></p>');
      define('closed-card', 'closed', '<button onclick="this.after(\\' pressed\\')"><slot></slot></button>');
      plain.attachShadow({ mode: 'closed' }).innerHTML = '<p>Plain host</p>';
    </script>`,
  '/frame': `<div style="height:400px">Framed</div><iframe srcdoc="<button onclick='this.after(event.isTrusted)'>Deep</button>"></iframe>`,
};

test('reads and clicks through shadow roots and frames of other sites', async () => {
  const { first, act } = await visit(NESTED);
  expect(first).toMatchInlineSnapshot(`
    "Open slotted
    [Shut](e1 button)
    Plain host

    Framed

    [Deep](e2 button)"
  `);
  expect((await act(click('Deep'))).text).toContain('true');
  expect((await act(click('Shut'))).text).toContain('pressed');
});

test('gives the rendered page as HTML', async () => {
  const { view, run, redactor, site } = await visit({
    ...NESTED,
    '/': `<title>A &lt; B</title>${NESTED['/']}${HIDDEN}<a href="next">a &lt;b&gt;</a><input id="city" value="old">
      <input type="password" value="unknown-pw"><select id="size"><option>S<option>XL</select>`,
  });
  await run('city.value = "Oslo"; size.value = "XL"');
  const html = (await view.html()).reading;
  expect(html).not.toMatch(/>no\b|"no"|unknown-pw|customElements|"old"/);
  const bytes = Buffer.from(html);
  const reading = await readDocument({ bytes, contentType: 'text/html', url: site.url, mode: 'full', redactor });
  if (reading.kind !== 'text') throw new Error('not text');
  expect(reading.title).toBe('A < B');
  for (const shown of ['Open', 'slotted', 'Plain host', 'Framed', 'drawn', 'Oslo', 'XL', '/next']) {
    expect(textOf(reading)).toContain(shown);
  }
});

test('an action returns only what changed, and a navigation the whole page', async () => {
  const rows = Array.from({ length: 50 }, (_, n) => `<tr><td>Order ${n}<td>new`).join('');
  const { act } = await visit({
    '/': `<p id="hint">Pick one</p><a href="/next">Next</a><table id="t"><tr><th>Order<th>State${rows}</table>
      <button onclick="t.rows[8].cells[1].textContent = 'paid'; hint.remove()">Pay</button>
      <button onclick="t.tBodies[0].append(...[...t.rows].slice(1).reverse())">Sort</button>
      <button onclick="for (const row of [...t.rows].slice(2)) row.hidden = true">Filter</button>`,
    '/next': '<title>Next</title><h1>Arrived</h1>',
  });
  expect(await act(click('Pay'))).toMatchObject({
    text: '| Order | State |\n|---|---|\n| Order 7 | paid |',
    notes: ['No longer shown: "Pick one".'],
    whole: false,
  });
  expect(await act(click('Pay'))).toMatchObject({ text: '', notes: [] });
  expect((await act(click('Sort'))).text).toMatch(/Order 49.*Order 48/s);
  expect((await act(click('Filter'))).text).toBe('| Order | State |\n|---|---|\n| Order 49 | new |');
  expect(await act(click('Next'))).toMatchObject({ title: 'Next', text: '# Arrived', whole: true });
});

import { expect, test } from 'vitest';
import { click, press, select, type, usePages } from './support.ts';

const visit = usePages();

test('fills in and sends a form in one call', async () => {
  const { act, site } = await visit(`<form action="/save" method="post">
    <label>Name: <input name="name" value="old"></label><label>Gone <input name="gone" value="old"></label>
    <label>Note <textarea name="note">old</textarea></label><label>Day <input name="day" type="date"></label>
    <label>Count <input name="count" type="number" step="any" value="9"></label>
    <label>Tags <select name="tag" multiple><option>a<option selected>b<option>c</select></label>
    <label>State <select name="state"><option value="n">New<option value="p">Paid</select></label>
    <input id="gift" name="gift" type="checkbox" hidden><label for="gift">Gift</label>
    <label><input name="rush" type="checkbox" checked> Rush</label><label><input name="keep" type="checkbox" checked> Keep</label>
    <button>Save</button></form>`);
  await act(
    ...[
      type('Name', 'Zoë 😀'),
      type('Gone', ''),
      type('Note', 'a\nb'),
      type('Day', '2025-03-04'),
      type('Count', '1.5'),
    ],
    ...[select('Tags', 'a\nc'), select('State', 'paid')],
    { action: 'check', ref: 'Gift' },
    { action: 'uncheck', ref: 'Rush' },
    { action: 'check', ref: 'Keep' },
    press('Enter', 'Name'),
  );
  const posts = site.seen.filter(({ method }) => method === 'POST').map(({ body }) => decodeURIComponent(body));
  expect(posts).toEqual(['name=Zoë+😀&gone=&note=a\r\nb&day=2025-03-04&count=1.5&tag=a&tag=c&state=p&gift=on&keep=on']);
});

test('types into editors, code boxes and fields that listen for keys', async () => {
  const boxes = '<input maxlength="1" aria-label="Digit" oninput="this.nextSibling?.focus()">'.repeat(4);
  const { act, run, ref } = await visit(`<div id="rich" contenteditable aria-label="Body"><p>old <b>text</b></p></div>
    <iframe id="classic" srcdoc="<body contenteditable title=Classic>old"></iframe><p id="code">${boxes}</p>
    <input aria-label="Search" onkeyup="hits.textContent = 'Found ' + this.value"><p id="hits"></p>
    <div style="cursor:text" onclick="inner.focus()">Source</div>
    <div style="height:0;overflow:hidden"><textarea id="inner"></textarea></div>`);
  const steps = [type('Body', 'one\ntwo'), type('Classic', 'new'), type(ref('Digit'), '1234'), type('Source', 'x = 1')];
  expect((await act(...steps, type('Search', 'tea'))).text).toContain('Found tea');
  const values = '[rich.innerText.split(/\\n+/), classic.contentDocument.body.innerText, inner.value]';
  expect(await run(values)).toEqual([['one', 'two'], 'new', 'x = 1']);
  expect(await run('[...code.children].map((box) => box.value).join("")')).toBe('1234');
});

test('selects from a list that the page draws itself', async () => {
  const { act } =
    await visit(`<div id="box" role="combobox" onclick="setTimeout(() => list.hidden = false, 50)">Country</div>
    <ul id="list" hidden onclick="box.textContent = event.target.textContent; this.hidden = true">
    <li role="option">Norway<li role="option">Peru</ul>`);
  expect((await act(select('Country', 'Peru'))).text).toMatch(/^\[Peru\]\(e\d+ combobox\)$/);
});

test.each([
  [click('Off'), 'is disabled'],
  [type('Fixed', 'x'), 'read-only'],
  [type('Day', '4 March'), 'Write it like 2025-12-31'],
  [type('On', 'x'), 'does not take that action'],
  [select('State', 'Lost'), 'Use one of: "New", "Paid"'],
  [{ action: 'check', ref: 'On' } as const, 'no checkbox'],
  [{ action: 'type', ref: 'Day' } as const, 'needs text'],
  [press('Hyper+x'), 'not a key'],
])('stops at %j and says why', async (step, reason) => {
  const { attempt, run } = await visit(`<button disabled>Off</button><input aria-label="Fixed" readonly>
    <input type="date" aria-label="Day"><select aria-label="State"><option>New<option>Paid<option disabled>Lost</select>
    <button onclick="count++">On</button><script>count = 0</script>`);
  const { error, done } = await attempt(click('On'), step, click('On'));
  expect(error?.message).toContain(reason);
  expect([done, await run('count')]).toEqual([1, 1]);
});

test('names what covers an element, and gets around a sticky header', async () => {
  const { attempt, act } =
    await visit(`<header style="position:fixed;top:0;height:60%;width:100%;background:#fff">Menu</header>
    <p style="margin:2000px 0"><button onclick="this.after('bought')">Buy</button><input aria-label="Name"></p>
    <div style="position:fixed;inset:0">We use cookies <button onclick="this.parentNode.remove()">OK</button></div>`);
  for (const step of [click('Buy'), type('Name', 'x')]) {
    expect((await attempt(step)).error?.message).toContain('covered by something that reads "We use cookies OK"');
  }
  expect((await act(click('OK'), click('Buy'))).text).toContain('bought');
});

test('uploads a download, and nothing else', async () => {
  const show = 'this.files[0].text().then((text) => out.append(this.files[0].name, this.files[0].type, text, ";"))';
  const { act, attempt } = await visit({
    '/': `<a href="/export">Export</a><input type="file" aria-label="Plain" onchange='${show}'>
      <input id="real" type="file" hidden onchange='${show}'><button onclick="real.click()">Attach</button>
      <div ondrop='event.preventDefault(); this.files = event.dataTransfer.files; ${show}'>Drop here</div><p id="out"></p>`,
    '/export': (response) =>
      response.setHeader('content-disposition', 'attachment; filename=o.csv').end('no,who\n7,Ada'),
  });
  const download = await act(click('Export'));
  expect(download.notes).toEqual(['Downloaded "o.csv" (12 bytes) as file1.']);
  expect(download.text).toMatch(/7.+Ada/);
  for (const ref of ['Plain', 'Attach', 'Drop here']) await act({ action: 'upload', ref, text: 'file1' });
  const all = 'o.csvtext/csvno,who 7,Ada;'.repeat(3);
  await act({ action: 'wait', text: all });
  expect((await attempt({ action: 'upload', ref: 'Plain', text: '../package.json' })).error?.code).toBe('not_found');
});

test('select clicks no link, as a list or as an option', async () => {
  const { attempt, site } = await visit(
    '<a href="/sort">State</a><a href="/paid">Paid</a><p role="combobox">Empty</p>',
  );
  expect((await attempt(select('State', 'Paid'))).error?.message).toContain('no list');
  expect((await attempt(select('Empty', 'Paid'))).error?.message).toContain('shows no options');
  expect(site.seen.filter(({ url }) => /sort|paid/.test(url))).toEqual([]);
});

test('searches a list that loads its options on demand', async () => {
  const { act } = await visit(`<p id="box" role="combobox" onclick="search.hidden = false; search.focus()">Customer</p>
    <input id="search" hidden oninput="hit.textContent = this.value">
    <p id="hit" role="option" onclick="box.textContent = 'Chose ' + this.textContent">Ada</p>`);
  expect((await act(select('Customer', 'Zoe'))).text).toContain('Chose Zoe');
});

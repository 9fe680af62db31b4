import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { Redactor } from '../../../src/core/redact/redactor.ts';
import { findPassage, keepsSecrets } from '../../../src/engines/view/passages.ts';
import { compareText, isTypedIn } from '../../../src/engines/view/same-text.ts';
import { LIBRARIES } from './editors/libraries.ts';
import { append, click, highlight, keys, PASSWORD, press, replace, select, type, usePages } from './support.ts';

const visit = usePages();
const SAVE = '<button onclick="window.saved = true">Save</button>';

test('a mask gets its text in order, and its formatting is told', async () => {
  const { act, attempt, run } = await visit({
    ...LIBRARIES,
    '/': `<input id=phone aria-label=Phone><input id=price aria-label=Price><script src=/lib/inputmask/dist/inputmask.js></script>
      <input id=late aria-label=Late oninput="if (event.data?.length > 1) value = [...value].reverse().join('')">
      <script>Inputmask('+1 (999) 999-9999').mask(phone); Inputmask('currency').mask(price)</script>`,
  });
  expect((await act(type('Phone', '555-123-4567'))).notes).toContain('The field wrote it as "+1 (555) 123-4567".');
  await act(type('Phone', '5559990000'), type('Price', '1234.5'));
  expect(await run('[phone.value, price.value]')).toEqual(['+1 (555) 999-0000', '1,234.50']);
  expect((await attempt(type('Phone', 'call me'))).error?.message).toContain('did not arrive as asked');
  await act(type('Late', '123'));
  expect(await run('late.value')).toBe('123');
});

test.each([
  ['cuts it short', '<input aria-label=Field maxlength=5>', 'INV-2027', 'holds "INV-2". It takes at most 5 characters'],
  ['drops a point', `<input aria-label=Field oninput="value = value.replace('.', '')">`, '12.50', 'holds "1250"'],
  ['refuses keys', '<input aria-label=Field onkeydown="return false">', 'abc', 'holds ""'],
  [
    'takes it back later',
    `<input aria-label=Field oninput="setTimeout(() => { value = 'old' }, 30)">`,
    'new',
    'holds "old"',
  ],
  [
    'complains of it',
    `<input aria-label=Field oninput="why.textContent = value + ' is no number'; value = ''"><p id=why role=alert></p>`,
    'abc',
    'holds ""',
  ],
  ['has one line', '<input aria-label=Field>', 'a\nb', 'single line'],
  [
    'cuts a password',
    '<input aria-label=Field type=password maxlength=4>',
    'long enough',
    'does not hold what was typed',
  ],
  [
    'resets a date',
    `<input aria-label=Field type=date onchange="value = '2020-01-01'">`,
    '2027-01-02',
    'holds "2020-01-01"',
  ],
  [
    'cuts a long text',
    '<textarea aria-label=Field maxlength=600></textarea>',
    'A line of it\n'.repeat(60),
    'holds 600 characters, and at line 47',
  ],
])('a field that %s fails the step, and no later one runs', async (_how, field, text, message) => {
  const { attempt, run } = await visit(field + SAVE);
  const { error, done } = await attempt(type('Field', text), click('Save'));
  expect([error?.message, done]).toEqual([expect.stringContaining(message), 0]);
  expect(await run('window.saved')).toBeUndefined();
});

test('follows a field that passes text on, suggests the rest, is replaced, or opens another', async () => {
  const { act, run } = await visit(
    `<p><span id=path></span><input id=file aria-label=File
      oninput="const at = value.lastIndexOf('/') + 1; path.append(value.slice(0, at)); value = value.slice(at); if (at) setSelectionRange(0, 0)"></p>
    <input id=city aria-label=City oninput="const n = value.length; value = 'New York'; setSelectionRange(n, 8)">
    <p><input id=twin aria-label=Twin oninput="const next = cloneNode(); next.value = value; replaceWith(next); next.focus()"></p>
    <input aria-label=Search onmousedown="setTimeout(() => { real.hidden = false; real.focus() })"><input id=real hidden>
    <input aria-label=Town role=combobox onmousedown="window.armed = true">`
      .replaceAll('cloneNode', 'this.cloneNode')
      .replaceAll('replaceWith', 'this.replaceWith'),
  );
  await act(
    type('File', 'src/calc.py'),
    type('City', 'New'),
    type('Twin', 'both'),
    type('Search', 'found'),
    type('Town', 'x'),
  );
  expect(await run('[path.textContent, file.value, city.value, twin.value, real.value, armed]')).toEqual([
    'src/',
    'calc.py',
    'New York',
    'both',
    'found',
    true,
  ]);
});

test('a field that takes the focus back to complain does not get the next text', async () => {
  const { attempt, run } = await visit(
    '<input id=a aria-label=A onblur="setTimeout(() => this.focus())"><input id=b aria-label=B>',
  );
  await attempt(type('A', ''), type('B', 'second'));
  expect(await run('a.value')).toBe('');
});

test('keys reach a widget that listens, and a text area that indents gets a paste', async () => {
  const { act, attempt, run } =
    await visit(`<div id=screen></div><textarea id=relay aria-label=Terminal style="position:absolute;opacity:.01;width:1px;height:1px;padding:0;border:0"
      onkeydown="if (event.key.length == 1 || event.key == 'Enter') window.line = (window.line ?? '') + event.key; return false"></textarea>
    <textarea id=code aria-label=Code></textarea><script>
    code.onpaste = (e) => { e.preventDefault(); code.setRangeText(e.clipboardData.getData('text'), code.selectionStart, code.selectionEnd, 'end') };
    code.onbeforeinput = (e) => { if (e.data == null && !/Line/.test(e.inputType)) return; e.preventDefault();
      for (const c of e.data ?? '\\n') code.value += c == '\\n' ? c + code.value.split('\\n').pop().match(/^ */)[0] : c }</script>`);
  expect((await attempt(keys('lost'))).error?.message).toContain('nothing was typed');
  await run('relay.focus()');
  await act(keys('ls -L\n'), type('Code', 'a:\n  b\n  c\nd'));
  expect(await run('[line, code.value]')).toEqual(['ls -LEnter', 'a:\n  b\n  c\nd']);
});

test('edits parts of inputs and text areas', async () => {
  const { act, attempt, run } = await visit(
    '<input id=mail type=email aria-label=Mail value=amy@old.test><textarea id=body aria-label=Body>One. Two. Two’s.</textarea>',
  );
  await act(replace('Mail', 'old', 'new'), highlight('Mail', 'amy'), keys('bob'), append('Mail', 's'));
  await act(
    append('Body', '\r\nFour.'),
    replace('Body', "Two's", 'Three'),
    highlight('Body', 'One.'),
    keys('1\n'),
    replace('Body', ' Two.', ''),
  );
  await act(click('Mail'), { ...keys('!'), ref: 'Body' });
  expect(await run('[mail.value, body.value]')).toEqual(['bob@new.tests', '1\n Three.\nFour.!']);
  expect((await attempt(replace('Body', 'THREE', 'x'))).error?.message).toContain('other white space or case');
  expect((await attempt(replace('Body', '.', 'x'))).error?.message).toContain('2 times (line 2, 3)');
});

test('adds to the empty last line of a plain editor, and fails where one drops the indentation', async () => {
  const { act, attempt, run } = await visit(`<div id=plain contenteditable aria-label=Plain></div>
    <pre contenteditable aria-label=Flat onpaste="document.execCommand('insertText', false, event.clipboardData.getData('text').replace(/^ +/gm, '')); return false"></pre>`);
  const lines = '  <b>&\n'.repeat(30);
  await act(append('Plain', lines), append('Plain', 'end'));
  expect(await run('[plain.childElementCount, plain.textContent]')).toEqual([31, `${lines.replaceAll('\n', '')}end`]);
  expect((await attempt(type('Flat', 'a:\n  b'))).error?.message).toContain('holds "a:\\nb"');
});

test('highlights a passage of the page across its markup, and never a secret', async () => {
  const { act, attempt, run } = await visit(`<p onmouseup="window.up = true">Some <b>bold
      words</b> here</p><p>${PASSWORD.replace('&', '&amp;')}</p>`);
  await act(highlight(undefined, 'me bold words he'));
  expect(await run('[String(getSelection()), up]')).toEqual(['me bold words he', true]);
  expect((await attempt(highlight(undefined, PASSWORD.slice(0, 8)))).error?.message).toContain('no such passage');
});

test('no edit changes a secret or what makes it known, in a field that a Tab leads to either', async () => {
  const { attempt, act, run, redactor } =
    await visit(`<input aria-label=First><input id=key aria-label=Key value="${PASSWORD}">
    <input id=pw type=password aria-label=Secret value=hidden><textarea id=notes aria-label=Notes>pin: zebrafish; end</textarea>`);
  redactor.add(new Secret('zebrafish'), 'word');
  const steps = [
    append('Key', 'x'),
    highlight('Key', 'tr0'),
    append('Secret', 'x'),
    { ...keys('x'), ref: 'Secret' },
    { ...keys('a\tb'), ref: 'First' },
    replace('Notes', '; ', ''),
    press('Delete', 'Notes'),
  ];
  for (const step of steps)
    expect((await attempt(step)).error?.message, JSON.stringify(step)).toMatch('holds a secret');
  await act(replace('Notes', 'end', 'more'));
  expect(await run('[key.value, pw.value, notes.value]')).toEqual([PASSWORD, 'hidden', 'pin: zebrafish; more']);
});

test('neither a click nor a key takes the caret or a selection into a secret', async () => {
  const { act, attempt, run } = await visit(
    `<textarea id=notes aria-label=Notes rows=1 cols=20>${PASSWORD} end</textarea><p>Key ${PASSWORD}</p>`,
  );
  await act(click('Notes'));
  expect(await run('notes.selectionStart === notes.value.length')).toBe(true);
  await run('notes.blur()');
  await attempt(highlight(undefined, 'Key '), press('Shift+ArrowRight'), press('Shift+ArrowRight'));
  expect(await run('String(getSelection())')).toBe('');
});

test('keys that lose a sign fail, and a number may run over several boxes', async () => {
  const { act, attempt } =
    await visit(`<input aria-label=Whole oninput="value = value.replace(/\\D/g, ''); saved.textContent = 'Draft saved'"><span id=saved></span>
    <input aria-label=Area maxlength=3 onkeyup="value.length == 3 && rest.focus()"><input id=rest>`);
  for (const step of [type('Whole', 'A1234'), { ...keys('-12.5'), ref: 'Whole' }])
    expect((await attempt(step)).error?.message).toContain('did not arrive');
  await act(type('Area', '5551234'));
});

test('sees the pictures of rich text, and adds after a last table, picture or mention', async () => {
  const picture = '<img src="data:," width=9 height=9>';
  const ends = [
    '<table><tr><td>Cell</table>',
    `<p>${picture}</p>`,
    '<p>Hi <span contenteditable=false>@amy</span></p>',
  ];
  const { act, attempt, first, run } =
    await visit(`<div contenteditable aria-label=Story><p>One<p>${picture}<p>Two</div>
    ${ends.map((end, place) => `<div id=end${place} contenteditable aria-label=End${place}>${end}</div>`).join('')}`);
  expect(first).toContain('"One\\n[image]\\nTwo"');
  expect((await attempt(replace('Story', 'One\nTwo', 'x'))).error?.message).toContain('no such passage');
  await act(
    append('End0', '\nBye'),
    append('End1', '\nBye'),
    append('End2', ' bye'),
    replace('Story', '[image]\n', ''),
  );
  expect(
    await run(
      '[end0.querySelector("td").textContent, end1.innerHTML.includes("<img"), end2.textContent, document.images.length]',
    ),
  ).toEqual(['Cell', true, expect.stringMatching(/^Hi @amy\sbye$/), 1]);
});

test('a secret is not cut by a limit, guessed in a part of it, or split by a click beside its editor', async () => {
  const [start, end] = [PASSWORD.slice(0, 9), PASSWORD.slice(9)];
  const { act, attempt, read, run } =
    await visit(`<textarea id=notes aria-label=Notes oninput="value = value.slice(0, 40)">Login: ${PASSWORD}</textarea>
    <p><b id=half onclick="">${start}</b><b>${end}</b></p><div role=button aria-label=Card style="width:fit-content"><div contenteditable>${PASSWORD}</div></div>`);
  const cut = await attempt(replace('Notes', 'Login:', 'x'.repeat(25)));
  expect([cut.error?.message, await run('notes.value')]).toEqual([
    expect.stringContaining('taken back'),
    `Login: ${PASSWORD}`,
  ]);
  const half = /\((e\d+) clickable/.exec(await read())?.[1];
  expect((await attempt(highlight(half, start.slice(0, 4)))).error?.message).toContain('no such passage');
  await act({ action: 'click', at: [1, 700] }, click('Card'));
  expect(await run('getSelection().focusOffset')).toBe(PASSWORD.length);
});

test('a long value follows the page, and a step shows only the lines that it changed', async () => {
  const lines = Array.from({ length: 5000 }, (_, n) => `Line ${n} of the page`).join('\n');
  const { first, act, read, run } = await visit(
    `<textarea id=body aria-label=Body oninput="window.seen = value.length"></textarea>${SAVE}`,
  );
  expect((await act(type('Body', lines))).text.length).toBeLessThan(first.length + 800);
  expect(await run('[body.value.length, seen]')).toEqual([lines.length, lines.length]);
  expect((await read()).indexOf('[Save]')).toBeLessThan(200);
  expect((await act(replace('Body', 'Line 4000 ', 'Row '))).text).toContain(
    'from line 4001 of 5000\n\n```\nRow of the page\n```',
  );
  expect((await act(type('Body', 'Short'))).notes.join()).toContain('That replaced all');
});

const LABELS = `<a href=/docs>docs</a><div role=combobox aria-label=Labels tabindex=0 onclick="show(list.hidden)">Labels</div>
  <div id=list hidden onclick="event.target.classList.toggle('on'); return false"><a href=#>bug</a> <a href=#>docs</a> <a href=#>help</a></div>
  <script>var saves = []; const show = (open) => { list.hidden = !open; if (!open) saves.push([...list.querySelectorAll('.on')].map((a) => a.text).join()) };
  onkeydown = (e) => e.key == 'Escape' && show(false)</script>`;

test('picks again from a list that stays open, takes nothing out, and says that it is open', async () => {
  const { act, attempt, run } = await visit(LABELS);
  await act(select('Labels', 'bug'));
  const { notes } = await act(select('Labels', 'docs\nbug'));
  expect(notes.join()).toContain('Picked: "docs", "bug". The list is still open');
  expect((await attempt(select('Labels', 'wontfix'))).error?.message).toContain('"bug", "docs", "help"');
  await act(press('Escape'));
  expect(await run('saves')).toEqual(['bug,docs']);
});

test('picks from a list that a click has opened', async () => {
  const { act, run } = await visit(LABELS);
  await act(click('Labels'), select('Labels', 'help'), press('Escape'));
  expect(await run('saves.at(-1)')).toBe('help');
});

test('goes by the page for what is chosen, and takes a refusal for none', async () => {
  const { act, attempt, run } =
    await visit(`<p id=box role=combobox aria-label=Size aria-expanded=false onclick="list.hidden = false; ariaExpanded = true">Small</p><p id=toast></p>
    <ul id=list hidden onclick="for (const each of children) each.classList.toggle('on', each == event.target); window.size = event.target.innerText">
    <li role=option>Small<li role=option>Medium<li role=option onclick="event.stopPropagation(); list.hidden = true; box.ariaExpanded = false; toast.append('Sold out')">Large</ul>
    <select aria-label=Town><optgroup label=Maine><option value=me>Portland<optgroup label=Oregon><option value=or>Portland</select>`);
  await act(select('Size', 'Medium'), select('Size', 'Small'), select('Size', 'Medium'));
  expect(await run('size')).toBe('Medium');
  expect((await attempt(select('Size', 'Large'))).error?.message).toContain('has closed, and reads "Small"');
  expect((await attempt(select('Town', 'Portland'))).error?.message).toContain('"me" in "Maine", "or" in "Oregon"');
});

test('a ref does not pass to a row that differs only in its fields, or to the next record in a pane', async () => {
  const { attempt, first, run } = await visit(`<ul>${'<li><input> <button>Remove</button>'.repeat(3)}</ul>
    <section><h2 id=title>Invoice 1</h2><button onclick="this.previousSibling.textContent = 'Invoice 2'">Delete</button></section><script>
    var names = ['Ann', 'Bob', 'Cy']; const rows = [...document.querySelectorAll('li')];
    const draw = () => rows.forEach((row, n) => n < names.length ? row.firstChild.value = names[n] : row.remove());
    rows.forEach((row, n) => row.lastChild.onclick = () => { names.splice(n, 1); draw() }); draw()</script>`);
  const [ann, bob, , remove] = [...first.matchAll(/\((e\d+) button/g)].map(([, ref]) => ref);
  expect((await attempt(click(ann), click(bob))).error?.code).toBe('stale_ref');
  expect(await run('names')).toEqual(['Bob', 'Cy']);
  expect(await attempt(click(remove), click(remove))).toMatchObject({ done: 1, error: { code: 'stale_ref' } });
});

test('a choice that did not take fails', async () => {
  const { act, attempt } =
    await visit(`<select aria-label=Native onchange="selectedIndex = 0"><option>New<option>Paid</select>
    <p id=box role=combobox aria-label=Drawn onclick="list.hidden = false">New</p>
    <ul id=list hidden onclick="hidden = true"><li role=option>Dead<li role=option onclick="box.textContent = 'Sent'">Sent</ul>`);
  expect((await attempt(select('Native', 'Paid'))).error?.message).toContain('the list holds "New"');
  expect((await attempt(select('Drawn', 'Dead'))).error?.message).toContain('nothing shows that it was chosen');
  expect((await act(select('Drawn', 'Sent'))).notes).toContain(
    'Picked: "Sent". The list has closed, and reads "Sent".',
  );
});

test.each([
  ['5551234567', '(555) 123-4567', 'formatted'],
  ['5551234567', '555.123.4567', 'formatted'],
  ['555-123-4567', '555-123-7456', 'different'],
  ['1234.5', '$1,234.50', 'formatted'],
  ['1250', '1.250,00 €', 'formatted'],
  ['1250', '12.50', 'different'],
  ['12,50', '1250', 'different'],
  ['-5', '5', 'different'],
  ['0.125', '125', 'different'],
  ['2.500', '2,500', 'different'],
  ['2.500', '2.5', 'formatted'],
  ['100', '100k', 'different'],
  ['555-1234', '(555) 123-4___', 'different'],
  ['01234', '1234', 'different'],
  ['1/2/2027', '01/02/2027', 'formatted'],
  ['1/12/2027', '11/22/027', 'different'],
  ['10.1.12.3', '10.11.2.3', 'different'],
  ['gb29nwbk6016', 'GB29 NWBK 6016', 'formatted'],
  ['4111111111111111', '4111 1111 1111 1112', 'different'],
  ['12345678901234567891', '12345678901234567890', 'different'],
  ['5 kg', '5', 'different'],
  ['My first post', 'my-first-post', 'formatted'],
  ['My first post', 'Myfirstpost', 'different'],
  ['amy+x@a.test', 'amyx@a.test', 'different'],
  ['amy.b1@a.test', 'amyb1@a.test', 'different'],
])('%s held as %s is %s', (asked, held, comparison) => {
  expect(compareText('line', asked, held)).toBe(comparison);
});

test('typing at any caret is recognised, and a lost character never is', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n'), maxLength: 6 });
  fc.assert(
    fc.property(text, text, text, text, (head, gone, tail, typed) => {
      const typedIn = (after: string) => isTypedIn('code', head + gone + tail, gone, `${typed}a`, after);
      expect([
        typedIn(`${head}${typed}a${tail}`),
        typedIn(head + typed + tail),
        typedIn(`${head}${typed}c${tail}`),
      ]).toEqual([true, false, false]);
    }),
    { seed: 15 },
  );
});

test('the line break in a secret cannot be replaced', () => {
  const redactor = new Redactor();
  redactor.add(new Secret(PASSWORD), 'password');
  const text = `${PASSWORD.slice(0, 9)}\n${PASSWORD.slice(9)} end`;
  const keeps = (old: string) => keepsSecrets(text, findPassage(text, old, redactor), 'x', redactor);
  expect([keeps('\n'), keeps('end')]).toEqual([false, true]);
});

test('a passage that is found reads as asked, and overlaps no secret', () => {
  const redactor = new Redactor();
  redactor.add(new Secret(PASSWORD), 'password');
  fc.assert(
    fc.property(fc.string(), fc.string(), fc.nat(40), fc.integer({ min: 1, max: 20 }), (head, tail, from, length) => {
      const text = head + PASSWORD + tail;
      const passage = text.slice(from, from + length) || 'x';
      let span: { start: number; end: number };
      try {
        span = findPassage(text, passage, redactor);
      } catch (error) {
        return /no such passage|times/.test(String(error));
      }
      expect(text.slice(span.start, span.end)).toBe(passage);
      expect(span.end <= head.length || span.start >= head.length + PASSWORD.length).toBe(true);
    }),
    { seed: 15 },
  );
});

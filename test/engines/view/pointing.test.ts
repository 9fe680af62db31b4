import { expect, test } from 'vitest';
import type { Step } from '../../../src/contract/steps.ts';
import { click, usePages } from './support.ts';

const visit = usePages();

const LOG = '<script>const log = []; const tell = (text) => log.push(text)</script>';
const box = (left: number, top: number, width = 100, height = 40) =>
  `style="position:absolute;margin:0;border:0;left:${left}px;top:${top}px;width:${width}px;height:${height}px"`;
const drag = (ends: Omit<Step, 'action'>): Step => ({ action: 'drag', ...ends });

test('right clicks and modifiers reach the page as flags and as keys', async () => {
  const { act, run } = await visit(`${LOG}<script>onkeydown = onkeyup = (e) => tell(e.type + ' ' + e.key)</script>
    <p oncontextmenu="tell('menu'); return false" onclick="tell('click ' + event.ctrlKey + event.shiftKey)">report.txt</p>`);
  await act({ action: 'rightclick', ref: 'report.txt' }, { ...click('report.txt'), modifiers: ['Control'] });
  await act(click('report.txt'), { action: 'press', text: 'k', modifiers: ['Alt'] });
  expect(await run('log.join()')).toBe(
    'menu,keydown Control,click truefalse,keyup Control,click falsefalse,keydown Alt,keydown k,keyup k,keyup Alt',
  );
});

test.each(['Control', 'Shift'] as const)('%s and a click open a link in a new tab, and send no form', async (key) => {
  const { act, attempt } = await visit({
    '/': '<a href="/help">Help</a><form method="post"><button>Send</button></form>',
    '/help': '<h1>Manual</h1>',
  });
  expect((await attempt({ ...click('Send'), modifiers: [key] })).error?.message).toContain('it was not sent');
  const { text, notes } = await act({ ...click('Help'), modifiers: [key] });
  expect([text, notes[0]]).toEqual(['# Manual', 'A new tab opened, and this is it.']);
});

test('a point is clicked in any frame, and the result says what was there', async () => {
  const { act, run, ref } = await visit({
    '/': `${LOG}<canvas class="board" ${box(0, 0)} ondblclick="tell(event.offsetX + ' ' + event.offsetY)"></canvas>
      <p ${box(0, 50)}>Total</p><iframe src="OTHER/inner" ${box(200, 100, 300, 200)}></iframe>`,
    '/inner': `<button ${box(50, 50)} onclick="this.after('Paid')">Pay</button>`,
  });
  const { notes, text } = await act(
    { action: 'dblclick', at: [30, 20] },
    { action: 'hover', at: [900, 700] },
    { action: 'hover', at: [10, 58] },
    { action: 'click', at: [260, 160] },
  );
  expect(notes).toEqual([
    `At [30, 20] was "board" (${ref('board')} clickable).`,
    'At [900, 700] was no control, but "html".',
    'At [10, 58] was the text "Total".',
    `At [260, 160] was "Pay" (${ref('Pay')} button).`,
  ]);
  expect([await run('log.join()'), text]).toEqual(['30 20', expect.stringContaining('Paid')]);
});

test('a step that cannot be what was meant fails', async () => {
  const { attempt } = await visit(`<button disabled ${box(0, 0)}>Send</button><input aria-label="Note" ${box(0, 50)}>`);
  const failures: [Step, string][] = [
    [{ action: 'click', at: [1280, 10] }, 'outside the picture'],
    [drag({ at: [5, 5], to: [5, -1] }), 'outside the picture'],
    [{ action: 'click', at: [5, 5] }, 'disabled'],
    [{ action: 'click', ref: 'Note', at: [5, 55] }, 'not both'],
    [{ action: 'type', at: [5, 55], text: 'x' }, 'type takes no `at`'],
    [drag({ ref: 'Note' }), 'where the drag ends'],
    [{ action: 'scroll', text: 'down 99999' }, 'up to 10000 pixels'],
    [{ action: 'wait', gone: true }, 'what must be gone'],
  ];
  for (const [step, message] of failures) expect((await attempt(step)).error?.message).toContain(message);
});

test('check fails if the box does not stay checked', async () => {
  const { act, attempt } = await visit(`<label><input type="checkbox" onclick="return false"> Locked</label>
    <label><input type="checkbox" onchange="fetch('/').then(() => this.checked = false)"> Refused</label>
    <p><label><input type="checkbox" name="a" onchange="this.closest('p').innerHTML += ''"> Redrawn</label></p>
    <p role="switch" aria-checked="false" onclick="fetch('/').then(() => this.ariaChecked = true)">Late</p>
    <label><input type="checkbox" onchange="parentNode.remove()"> Done</label>`);
  for (const ref of ['Locked', 'Refused', 'Redrawn'])
    expect((await attempt({ action: 'check', ref })).error?.message).toContain('still not checked');
  expect((await act({ action: 'check', ref: 'Late' }, { action: 'check', ref: 'Done' })).done).toBe(2);
});

test('what shows only under the pointer can be clicked after the pointer has left', async () => {
  const { act, run } =
    await visit(`${LOG}<style>li ul, li button { display: none } li:hover > * { display: block }</style>
    <ul><li><span>File</span><ul><li><span>Export</span><button onclick="tell('pdf')">PDF</button></ul></ul><p>Away</p>
    <div ${box(300, 300)} onmouseenter="requestAnimationFrame(() => this.innerHTML = '<button onclick=tell(1)>Edit</button>')"></div>`);
  const { text } = await act({ action: 'hover', ref: 'File' }, { action: 'hover', ref: 'Export' });
  await act({ action: 'hover', ref: 'Away' }, click(/PDF\]\((e\d+)/.exec(text)?.[1] ?? ''));
  await act({ action: 'click', at: [310, 310] });
  expect(await run('log.join()')).toBe('pdf,1');
});

test('a menu that opens after a delay is in the result of each hover', async () => {
  const { act } = await visit(`<script>const later = (item) => setTimeout(() => item.append(' open'), 300)</script>
    <p onmouseenter="later(this)">File</p><p onmouseenter="later(this)">Edit</p>`);
  for (const ref of ['File', 'Edit']) expect((await act({ action: 'hover', ref })).text).toContain(`${ref} open`);
});

test('the wheel moves a pane, and turns a map that reads it itself', async () => {
  const { act, run } = await visit(`${LOG}<body style="height:3000px">
    <div id="pane" ${box(0, 0, 200, 200).replace('margin', 'overflow:auto;margin')}><p style="height:900px">Rows</p></div>
    <div id="map" role="button" aria-label="Map" ${box(300, 0, 200, 200)}>Map</div>
    <script>let zoom = 0; map.onwheel = (e) => { e.preventDefault(); map.dataset.zoom = zoom += e.deltaY * (e.ctrlKey ? 10 : 1) }</script>`);
  await act({ action: 'scroll', at: [50, 50] }, { action: 'scroll', at: [50, 50], text: 'up 30' });
  await act({ action: 'scroll', ref: 'Map', text: 'down' });
  await act({ action: 'scroll', at: [350, 50], text: 'up 100', modifiers: ['Control'] });
  expect(await run('[pane.scrollTop, zoom, scrollY]')).toEqual([150, -700, 0]);
  expect((await act({ action: 'scroll', at: [700, 50], text: 'up' })).notes).toContain(
    'It scrolls no further that way.',
  );
});

test('drags wire, draw and slide, between points and elements', async () => {
  const { act, run } = await visit(`${LOG}<p ${box(0, 0)} onmousedown="tell('from')">Out</p>
    <p ${box(300, 0)} onmouseup="tell('to')">In</p><input id="level" type="range" aria-label="Level" ${box(0, 100, 216)}>
    <canvas ${box(0, 200, 300, 100)} onpointermove="event.buttons && event.pressure && line.push(event.offsetX)"></canvas>
    <script>const line = []</script>`);
  await act(drag({ at: [50, 20], text: 'In' }), drag({ ref: 'Level', to: [168, 120] }));
  await act(drag({ at: [10, 250], to: [200, 250] }));
  expect(await run('[log.join(), level.value, line.length > 5, line.at(-1)]')).toEqual(['from,to', '80', true, 200]);
});

test('drag and drop sorts a list, reaches far and into frames, and fails where nothing takes it', async () => {
  const zone = `<p ondragover="return false" ondrop="this.append(' got ' + event.dataTransfer.getData('text'))">`;
  const { act, attempt, run } = await visit({
    '/': `<div id="list"><p draggable="true">A</p><p draggable="true">B</p><p draggable="true">C</p></div><p>Nowhere</p>
      <iframe src="/inner"></iframe><div style="height:2000px"></div>${zone}Bin</p><script>let held;
      list.ondragstart = (e) => e.dataTransfer.setData('text', (held = e.target).textContent);
      list.ondragover = ({ target, clientY }) => { const { top, height } = target.getBoundingClientRect();
        if (target.draggable && target !== held) target[clientY > top + height / 2 ? 'after' : 'before'](held) }</script>`,
    '/inner': `${zone}Tray</p>`,
  });
  await act(drag({ ref: 'A', text: 'C' }));
  expect(await run('list.textContent')).toBe('BCA');
  expect((await attempt(drag({ ref: 'A', text: 'Nowhere' }))).error?.message).toContain('took no drop');
  expect((await act(drag({ ref: 'A', text: 'Tray' }))).text).toContain('Tray got A');
  expect((await act(drag({ ref: 'A', text: 'Bin' }))).text).toContain('Bin got A');
});

test('waits until a text or an element is gone, whatever the element reads meanwhile', async () => {
  const { act, ref, run } =
    await visit(`<p id="note">Saving</p><button id="job">Job</button><button onclick="setTimeout(() => {
    note.remove(); setTimeout(() => job.append('!'), 800); setTimeout(() => job.hidden = true, 1100) }, 800)">Start</button>`);
  await act(click('Start'), { action: 'wait', text: 'Saving', gone: true });
  await act({ action: 'wait', ref: ref('Job'), gone: true });
  expect(await run('job.hidden')).toBe(true);
  expect((await act({ action: 'wait', ref: 'Job', gone: true })).notes).toEqual([
    'The element was not there when the wait began.',
  ]);
});

test('a popup that has closed is not announced as the current tab', async () => {
  const { act, view, browser } = await visit({
    '/': '<h1>Home</h1><a href="/ask" target="_blank" rel="opener">Ask</a>',
    '/ask': '<button onclick="window.close()">Allow</button>',
  });
  const back = await act(click('Ask'), click('Allow'));
  expect([back.notes, new URL(back.url).pathname]).toEqual([['A new tab opened, and has closed again.'], '/']);
  await act(click('Ask'));
  await browser.tab.close();
  expect((await view.snapshot()).notes).toEqual(['The tab that you were in has closed.']);
});

test.each([
  ['opacity', 13, 20, 'panel.style.opacity = n / 20'],
  ['height, in slow steps', 150, 5, `panel.style.height = n + 'px'`],
  ['a bar that fills', 30, 20, 'bar.value = n / 20'],
  ['text that counts', 30, 20, 'panel.innerText = n'],
])('what an interval brings after changing %s is in the first result', async (_, ms, rounds, step) => {
  const { act } = await visit(`<p id="panel"></p><progress id="bar" value="0"></progress><button onclick="let n = 0,
    id = setInterval(() => { ${step}; if (++n > ${rounds}) { clearInterval(id); panel.innerText = 'Open' } }, ${ms})">More</button>`);
  expect((await act(click('More'))).text).toContain('Open');
});

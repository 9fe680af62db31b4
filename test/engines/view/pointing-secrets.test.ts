import { expect, test } from 'vitest';
import type { Step } from '../../../src/contract/steps.ts';
import { click, PASSWORD, usePages } from './support.ts';

const visit = usePages();

const SHOWN = PASSWORD.replace('&', '&amp;');
const at = (top: number, more = '') =>
  `style="position:absolute;margin:0;padding:0;left:0;top:${top}px;width:400px;font:20px monospace;${more}"`;
/** As pages do that offer to quote or look up what is selected. */
const ECHO = `<script>const seen = []; document.onselectionchange = () => {
  const { value, selectionStart, selectionEnd } = document.activeElement;
  seen.push(value?.slice(selectionStart, selectionEnd) ?? String(getSelection())) }</script>`;
const gestures = (y: number): Step[][] => [
  [{ action: 'dblclick', at: [30, y] }],
  [{ action: 'drag', at: [2, y], to: [70, y] }],
  [
    { action: 'click', at: [2, y] },
    { action: 'click', at: [70, y], modifiers: ['Shift'] },
  ],
];

test('the pointer selects no part of a secret in text, and still selects other text', async () => {
  const { act, run } =
    await visit(`${ECHO}<p ${at(0)}>Above</p><p ${at(50)}><b>${SHOWN.slice(0, 5)}</b>${SHOWN.slice(5)}</p>
    <p ${at(100)}>Plain words</p>`);
  const notes: string[] = [];
  for (const steps of gestures(60)) notes.push(...(await act(...steps)).notes);
  await act({ action: 'drag', at: [2, 10], to: [70, 60] }, { action: 'hover', at: [100, 60] });
  expect(await run(`seen.join('')`)).toBe('');
  expect(notes).toContain('No text was selected, as a secret is near. Use highlight for other text.');
  expect(notes.join()).not.toMatch(/tr0ub|Horse/);
  await act({ action: 'dblclick', at: [30, 110] });
  expect(await run('seen.at(-1)')).toBe('Plain');
});

test.each([
  ['a field', `<input value="${SHOWN}" ${at(0)}>`],
  ['a password field', `<input type="password" value="unknown to the gateway" ${at(0)}>`],
  ['a rich-text editor', `<div contenteditable ${at(0)}><p style="margin:0">${SHOWN}</p></div>`],
  ['an editor that draws its own selection', `<div ${at(0, 'cursor:text;user-select:none')}>${SHOWN}</div>`],
])('nothing is selected in or dropped into %s that holds a secret', async (_, html) => {
  const { attempt } = await visit(`${html}<a href="/word" ${at(100)}>Word</a>`);
  const others: Step[][] = [[{ action: 'rightclick', at: [30, 10] }], [{ action: 'drag', ref: 'Word', to: [30, 10] }]];
  for (const steps of [...gestures(10), ...others])
    expect((await attempt(...steps)).error?.message).toContain('holds a secret');
});

test('neither a selection that the page made nor a link carries a secret into a field', async () => {
  const { attempt, run } = await visit(`<p id="key" ${at(0)}>${SHOWN}</p><input id="note" maxlength="40" ${at(100)}>
    <a href="/?p=${encodeURIComponent(PASSWORD)}" ${at(50)}>Link</a>
    <script>getSelection().setBaseAndExtent(key.firstChild, 0, key.firstChild, 8)</script>`);
  await attempt({ action: 'drag', at: [30, 10], to: [30, 110] });
  expect((await attempt({ action: 'drag', ref: 'Link', to: [30, 110] })).error?.message).toContain('holds a secret');
  expect(await run('note.value')).toBe('');
});

test("what one page's button copies, no other's can paste", async () => {
  const copying = await visit(`<input id="from" value="private words">
    <button onclick="from.select(); document.execCommand('copy'); navigator.clipboard?.writeText(from.value)">Copy</button>`);
  await copying.act(click('Copy'));
  const { act, run } =
    await visit(`<input id="to" aria-label="To"><button onclick="to.focus(); document.execCommand('paste');
    navigator.clipboard.readText().then((text) => to.value += text, () => to.value += 'refused')">Paste</button>`);
  await act(click('Paste'), { action: 'rightclick', ref: 'To' }, { action: 'press', text: 'p' });
  expect(await run('to.value')).toBe('refusedp');
});

const COLOURS = `async (png) => {
  const picture = await createImageBitmap(await (await fetch('data:image/png;base64,' + png)).blob());
  const pen = new OffscreenCanvas(picture.width, picture.height).getContext('2d');
  pen.drawImage(picture, 0, 0);
  const pixels = new Uint32Array(pen.getImageData(0, 0, picture.width, picture.height).data.buffer);
  return { size: [picture.width, picture.height], colours: new Set(pixels).size };
}`;

test('labels and crops reach into frames, skip what is covered, and show no secret', async () => {
  const { view, run, ref } = await visit({
    '/': `<button ${at(0)}>Use ${SHOWN}</button><button ${at(50)}>Under</button><div ${at(40, 'height:50px')}></div>
      <iframe src="OTHER/inner" ${at(100, 'border:0;height:200px')}></iframe><a href="/" ${at(2000)}>Far</a>`,
    '/inner': `<input aria-label="Key" value="${SHOWN}" ${at(30, 'border:0;height:30px;left:20px;width:300px')}>`,
  });
  const look = async (annotations: Parameters<typeof view.annotated>[0]) => {
    const { bytes, notes } = await view.annotated(annotations);
    const seen = await run(`(${COLOURS})('${Buffer.from(bytes).toString('base64')}')`);
    return { notes, ...(seen as { size: number[]; colours: number }) };
  };
  const [plain, labelled] = [await look({}), await look({ labels: true })];
  expect(labelled.notes[1].match(/e\d+ "[^"]*"/g)).toEqual([
    `${ref('Key')} "Key"`,
    expect.stringMatching(/"Use \[redacted\]"/),
  ]);
  expect(labelled.colours).toBeGreaterThan(plain.colours);
  expect(await look({ ref: 'Key' })).toEqual({
    size: [300, 30],
    colours: 1,
    notes: ['It is cropped and not scaled: for a point, add [20, 130] to its pixels.'],
  });
  expect((await look({ ref: 'Far' })).size[0]).toBe(400);
});

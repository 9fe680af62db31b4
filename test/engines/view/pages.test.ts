import { expect, test } from 'vitest';
import { KeyporterError } from '../../../src/contract/errors.ts';
import { click, refIn, usePages } from './support.ts';

const visit = usePages();

test('data that comes late is in the first result, and wait finds what comes later', async () => {
  const { act } = await visit({
    '/': `<button onclick="fetch('/data').then((r) => r.text()).then((text) => this.after(text));
      setTimeout(() => this.after('Report ready'), 1500)">Load</button>`,
    '/data': (response) => setTimeout(() => response.end('42 orders'), 300),
  });
  expect((await act(click('Load'))).text).toContain('42 orders');
  expect((await act({ action: 'wait', text: 'report READY' })).text).toContain('Report ready');
});

test('a question waits for the agent, and an alert does not', async () => {
  const { act, attempt, view } = await visit(`<p id="out"></p>
    <button onclick="out.append(confirm('Really?'))">Delete</button><button onclick="out.append(prompt('Name?'))">Rename</button>
    <button onclick="alert('Saved')">Save</button>`);
  const question = 'The page waits on a confirm dialog: "Really?". Use accept or dismiss.';
  expect((await act(click('Delete'))).notes).toEqual([question]);
  expect((await view.snapshot()).notes).toEqual([question]);
  expect((await attempt(click('Save'))).error?.message).toContain('dialog is open');
  expect((await act({ action: 'dismiss' })).text).toBe('false');
  const steps = [click('Delete'), { action: 'accept' }, click('Rename'), { action: 'accept', text: 'Bo' }] as const;
  expect((await act(...steps)).text).toBe('falsetrueBo');
  expect((await act(click('Save'), { action: 'accept' })).notes).toEqual(['Alert: "Saved"']);
});

test('follows a popup, switches and closes tabs, and goes back', async () => {
  const { act, attempt, ref } = await visit({
    '/': '<h1>Home</h1><a href="/help" target="_blank">Help</a> <a href="/help">Here</a>',
    '/help': '<h1>Help</h1><button onclick="window.close()">Done</button>',
  });
  const popup = await act(click('Help'));
  expect(popup.text).toContain('# Help');
  expect(popup.notes.at(-1)).toMatch(/^Tabs: 1 "http.*", 2 \(this one\)/);
  expect((await attempt(click(ref('Here')))).error?.code).toBe('stale_ref');
  expect(refIn((await act({ action: 'tab', text: '1' })).text, 'Here')).toBe(ref('Here'));
  expect((await act({ action: 'close_tab', text: '2' })).notes).toEqual([]);
  expect((await act(click('Help'), click('Done'))).url).toMatch(/\d\/$/);
  expect((await attempt({ action: 'close_tab' })).error?.message).toContain('last tab');
  expect((await act(click('Here'), { action: 'back' })).text).toContain('# Home');
});

test('scrolls an endless list in a pane of its own', async () => {
  const { act } = await visit(`<div id="pane" style="height:300px;overflow:auto"><div id="end">…</div></div><script>
    let count = 0;
    new IntersectionObserver(([{ isIntersecting }]) => {
      for (let n = 0; isIntersecting && n < 30; n++) end.insertAdjacentHTML('beforebegin', '<p>Item ' + ++count);
    }).observe(end)</script>`);
  await act({ action: 'wait', text: 'Item 30' });
  const { text } = await act({ action: 'scroll' });
  expect(text).toMatch(/^Item 31.*Item 60$/s);
});

test('hovers, double-clicks and drags', async () => {
  const { act } = await visit(`<style>#menu a { display: none } #menu:hover a { display: inline }</style>
    <p id="menu">Account <a href="#out">Profile</a></p><p ondblclick="this.append(' opened')">Folder</p>
    <p draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
    <p ondragover="event.preventDefault()" ondrop="this.append(' got ' + event.dataTransfer.getData('text'))">Done</p>`);
  expect((await act({ action: 'hover', ref: 'Account' })).text).toContain('[Profile]');
  expect((await act({ action: 'dblclick', ref: 'Folder' })).text).toContain('Folder opened');
  expect((await act({ action: 'drag', ref: 'Card', text: 'Done' })).text).toContain('Done got card');
});

test('a blocked navigation fails its step', async () => {
  const { attempt } = await visit('<a href="http://127.0.0.1:1/">Away</a><a href="/">Stay</a>');
  expect(await attempt(click('Away'), click('Stay'))).toMatchObject({ done: 1, error: { code: 'outside_boundary' } });
});

test('a cancelled call runs no further step, and presses nothing in the one under way', async () => {
  const { view } = await visit(`<button onclick="document.title = 'Gone'">Go</button>`);
  const cancelled = new KeyporterError('call_cancelled', 'Cancelled.');
  const stopped = { done: 0, error: { code: 'call_cancelled' } };
  expect(await view.act([click('Go')], AbortSignal.abort(cancelled))).toMatchObject(stopped);
  for (const step of [click('Go'), { action: 'press', ref: 'Go', text: 'Enter' } as const]) {
    // The step has begun, and is still looking for its element.
    const midway = new AbortController();
    const acting = view.act([step], midway.signal);
    midway.abort(cancelled);
    expect(await acting).toMatchObject(stopped);
  }
  expect((await view.snapshot()).title).not.toBe('Gone');
});

import { expect, test } from 'vitest';
import { Secret } from '../../../src/contract/secret.ts';
import { evaluate } from '../../support/browser.ts';
import { CODE, click, PASSWORD, press, select, type, usePages } from './support.ts';

const visit = usePages();
const ECHO = PASSWORD.replace('&', '&amp;');
const SPLIT = `${ECHO.slice(0, 3)}<b>${ECHO.slice(3, 6)}</b><a href="#">${ECHO.slice(6)}</a>`;
const LEAK = /tr0|ub4|dor&|Horse|4928|2817/;

test('password and code fields never give their value, whoever filled them', async () => {
  const { first, act, view } = await visit(`
    <input id="a" type="password" value="typed-1" aria-label="One"><button onclick="a.type = 'text'">Show</button>
    <p><input id="b" type="password" value="typed-2">
    <button onclick="b.replaceWith(Object.assign(document.createElement('input'), { value: b.value }))">Swap</button></p>
    <input autocomplete="one-time-code" value="typed-3"><input name="otp" value="typed-4">
    <label>Password <input value="typed-5"></label><input style="-webkit-text-security:disc" value="typed-6">
    ${'<input maxlength="1" value="§">'.repeat(6)}<input name="city" value="Oslo">`);
  await act(click('Show'), click('Swap'));
  const after = JSON.stringify(await view.snapshot());
  for (const output of [first, after, (await view.html()).reading]) {
    expect(output).not.toMatch(/typed-|§/);
    expect(output).toContain('Oslo');
  }
  expect(first).toMatch(/\[One\]\(e\d+ password filled\)/);
});

test('echoed secrets are masked wherever they stand', async () => {
  const { view, act, attempt, run } = await visit({
    '/': `<title>${ECHO}</title><p>${SPLIT}</p><div style="display:flex">${SPLIT}</div><pre>${ECHO}</pre>
      <p><span>Code</span><span>${CODE}</span></p><p>Code</p><p><b>492</b>817</p><img alt="${ECHO}" width="9" height="9">
      <table><tr><td>${SPLIT}<td>${btoa(PASSWORD)}</table><input value="${ECHO}" placeholder="${ECHO}">
      <button aria-label="${ECHO}"></button><select aria-label="List"><option>${ECHO}</select>
      <button onclick="alert(document.title)">Alert</button><a href="/file">File</a><iframe src="OTHER/frame"></iframe>
      <div id="veil" hidden style="position:fixed;inset:0">${'x'.repeat(70)} ${SPLIT}</div>`,
    '/frame': SPLIT,
    '/file': (response) =>
      response.setHeader('content-disposition', `attachment; filename="${PASSWORD}.txt"`).end(PASSWORD),
  });
  await run('history.replaceState(0, "", "/?p=" + encodeURIComponent(document.title))');
  const results = [await view.snapshot(), await act(click('Alert'), click('File')), await attempt(select('List', '?'))];
  await run('veil.hidden = false');
  const covered = await attempt(click('Alert'));
  expect(covered.error?.message).toContain('covered');
  const output = JSON.stringify([...results, covered], (_, value) => (value instanceof Error ? value.message : value));
  expect(output).not.toMatch(LEAK);
  expect(output).not.toContain(btoa(PASSWORD).slice(0, 10));
  expect(output).toContain('redacted');
});

test('a secret that is split over blocks is masked', async () => {
  const { first } = await visit(`<p>Before ${ECHO.slice(0, 4)}</p><p>${ECHO.slice(4)} after</p>`);
  expect(first).not.toMatch(LEAK);
  expect(first).toMatch(/Before \[redacted\]\s+after/);
});

test('names, options and waiting answer a right guess as they do a wrong one', async () => {
  const { view } = await visit(
    `<p>${SPLIT}</p><button>${ECHO}</button><select aria-label="List"><option>${ECHO}</select>`,
  );
  const answersTo = async (guess: string) => {
    const answers = [];
    for (const step of [click(guess), select('List', guess), { action: 'wait', text: guess } as const]) {
      const { done, error } = await view.act([step], AbortSignal.timeout(step.action === 'wait' ? 300 : 60_000));
      answers.push([done, error?.message]);
    }
    return answers;
  };
  const wrong = await answersTo('wrong-guess');
  expect(wrong.map(([done]) => done)).toEqual([0, 0, 0]);
  for (const guess of [PASSWORD, 'tr0', 'ub4']) expect(await answersTo(guess)).toEqual(wrong);
});

test('keys cannot take a secret apart or copy it', async () => {
  const { attempt, act } =
    await visit(`<input aria-label="Key" value="${ECHO}"><textarea aria-label="Text">${ECHO}</textarea>
    <input type="password" aria-label="Hidden" value="typed"><input aria-label="Free">`);
  for (const step of [press('Backspace', 'Key'), press('Enter', 'Text'), press('x', 'Hidden')]) {
    expect((await attempt(step)).error?.message).toContain('holds a secret');
  }
  for (const key of ['Control+c', 'ctrl+V', 'Shift+Insert']) {
    expect((await attempt(press(key, 'Free'))).error?.message).toContain('no clipboard');
  }
  expect((await act(type('Key', 'abc'), press('Backspace'))).text).toContain('"ab"');
});

/** Every place where a page can draw a text, each of a fixed width. */
function drawing(text: string) {
  const places = `<style>* { font: 16px monospace; caret-color: transparent } .made::after { content: attr(data-text) }</style>
    <p>Key: ${text.slice(0, 4)}<b>${text.slice(4)}</b> end</p><input value="${text}"><input placeholder="${text}">
    <input name="otp" value="${text.slice(0, 5)}"><textarea>${text}</textarea><select><option>${text}</select>
    <svg height="20"><text y="15">${text}</text></svg><p class="made" data-text="${text}"></p><span id="host">x</span>
    <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<i>${text}</i>'</script>`;
  return { '/': `${places}<br><iframe src="OTHER/frame" width="900" height="250"></iframe>`, '/frame': places };
}

test('a screenshot is the same whatever the secret, even when it is selected', async () => {
  const pictures = [];
  for (const text of ['first-secret-1', 'other-hidden-2', 'not-any-secret']) {
    const { view, redactor, browser } = await visit(drawing(text));
    for (const secret of ['first-secret-1', 'other-hidden-2']) redactor.add(new Secret(secret), 'token');
    for (const frame of browser.tab.frames()) await evaluate(frame, 'getSelection().selectAllChildren(document.body)');
    pictures.push(Buffer.from((await view.screenshot()).bytes));
    const left = '[CSS.highlights.size, document.getAnimations().length, document.adoptedStyleSheets.length]';
    expect(await evaluate(browser.tab.mainFrame, left)).toEqual([0, 0, 0]);
  }
  expect(pictures[0].equals(pictures[1])).toBe(true);
  expect(pictures[0].equals(pictures[2])).toBe(false);
});

test('no screenshot is given of a page that redraws a secret under its cover', async () => {
  const { view } = await visit(`<p id="p">${ECHO}</p><script>setInterval(() => p.innerHTML = p.innerHTML, 1)</script>`);
  await expect(view.screenshot()).rejects.toThrow('keeps redrawing');
});

test('a cookie that a step brings is masked in its result', async () => {
  const { act } = await visit(`<button onclick="document.cookie = 'sid=Zx81kQ0pLm37aa'; alert('Zx81kQ0pLm37aa');
    this.after('Zx81kQ0pLm37aa')">Renew</button>`);
  const { text, notes } = await act(click('Renew'));
  expect(text).toContain('redacted');
  expect(notes).toEqual(['Alert: "[redacted]"']);
});

test('frames that may run no script or style are covered and usable too', async () => {
  const pictures = [];
  for (const text of ['first-secret-1', 'other-hidden-2']) {
    const { view, redactor, act } = await visit({
      '/': '<iframe sandbox src="OTHER/frame"></iframe><iframe sandbox src="/frame"></iframe><iframe sandbox src="/form"></iframe>',
      '/frame': (response) =>
        response.setHeader('content-security-policy', "default-src 'none'").end(`<tt>${text}</tt>`),
      '/form': '<label><input type="checkbox">Agree</label>',
    });
    redactor.add(new Secret(text), 'token');
    pictures.push(Buffer.from((await view.screenshot()).bytes));
    expect((await act(click('Agree'))).text).toContain('checked');
  }
  expect(pictures[0].equals(pictures[1])).toBe(true);
});

test('a selected part of a secret cannot be dragged into a field', async () => {
  const { view, run, attempt } = await visit(`<span id="key">${ECHO}</span><p><textarea aria-label="Note"></textarea>`);
  await run('getSelection().setBaseAndExtent(key.firstChild, 1, key.firstChild, 18)');
  await attempt({ action: 'drag', ref: '[redacted]', text: 'Note' });
  expect(JSON.stringify(await view.snapshot())).not.toMatch(LEAK);
  expect(await run('document.querySelector("textarea").value')).toBe('');
});

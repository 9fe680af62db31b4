import { expect, test } from 'vitest';
import { click, PASSWORD, press, type, usePages } from './support.ts';

const visit = usePages();
const START = `<style>i, .box { display: inline-block; width: 16px; height: 16px; background-color: gray }</style>
  <script>window.log = []; const all = (selector) => document.querySelectorAll(selector);
  const on = (selector, type = 'click') => all(selector).forEach((each) =>
    each.addEventListener(type, (event) => { event.stopPropagation(); log.push(each.id || each.className) }))</script>`;
const withoutRefs = (text: string) =>
  text
    .replace(/\(e\d+ ?/g, '(')
    .replaceAll('\n\n', '\n')
    .split('\n');
const linesOf = async (html: string) => withoutRefs((await visit(START + html)).first);

test('whatever has a handler for the pointer has a ref, for as long as it has one', async () => {
  const lines = await linesOf(`<p id="a">Listener</p><h3 id="b">Property</h3><div oncontextmenu="0">Attribute</div>
    <div><span id="c">Pointer</span> <b id="d">Removed</b> <u id="e">Keys</u></div><section id="host"></section>
    <div><span data-action="click->cart#add">Action</span> <b data-action="change->cart#sum">Other</b></div>
    <div><span tabindex="0">Widget</span> <b tabindex="-1">Target</b></div>
    <script>on('#a'); b.ondblclick = () => {}; on('#c', 'pointerdown'); on('#e', 'keydown');
    const f = () => {}; d.addEventListener('click', f); d.removeEventListener('click', f);
    const root = host.attachShadow({ mode: 'open' }); root.innerHTML = '<b>Shadow</b>'; root.firstChild.onclick = f</script>`);
  expect(lines).toEqual([
    '[Listener](clickable)',
    '### [Property](clickable)',
    '[Attribute](clickable)',
    '[Pointer](clickable) Removed Keys',
    '[Shadow](clickable)',
    '[Action](clickable) Other',
    '[Widget](clickable) Target',
  ]);
});

test('handlers that a library keeps for the root are found, and the root is no control', async () => {
  const lines = await linesOf(`<div id="app"><p><b class="pick">jQuery</b> plain</p></div>
    <p><b id="r">React</b> <u id="s">Solid</u> <span id="v">Svelte</span> <em id="n">Typing</em></p>
    <script>const f = () => {}; on('#app'); document.addEventListener('click', f);
    app.jQuery3711 = { events: { click: [{ selector: '.pick' }] } };
    r.__reactProps$x = { onMouseDown: f }; n.__reactProps$x = { onKeyDown: f, onClick: undefined };
    s.$$click = f; v[Symbol('events')] = { click: f }</script>`);
  expect(lines).toEqual([
    '[jQuery](clickable) plain',
    '[React](clickable) [Solid](clickable) [Svelte](clickable) Typing',
  ]);
});

test('a container that listens is not one control', async () => {
  const lines = await linesOf(`<div id="app" onclick="0"><h2>Files</h2><p>Pick one.</p>
    <span style="cursor:pointer">New</span> <a href="/help">Help</a><ul id="list"><li>One<li>Two</ul></div>
    <script>on('#list'); on('body')</script>`);
  expect(lines).toEqual([
    '## Files',
    'Pick one.',
    '[New](clickable) [Help]()',
    '- [One](clickable)',
    '- [Two](clickable)',
  ]);
});

test('a row and the icons in it each have a ref that reaches them', async () => {
  const row = (name: string) => `<div class="mail" id="${name}" style="cursor:pointer"><i class="star"></i> ${name}
    <i class="fa fa-file"></i> <i class="fa fa-trash"></i></div>`;
  const { first, ref, act, run } = await visit(`${START}${row('Ada')}${row('Bo')}<script>on('.mail, .star')</script>`);
  expect(withoutRefs(first)[0]).toBe('[star](clickable) [Ada](clickable) [trash](clickable)');
  await act(click(ref('star')), click('Bo'));
  expect(await run('log')).toEqual(['star', 'Bo']);
});

test('a tab and its link are one control', async () => {
  expect(await linesOf('<div role="tab" aria-selected="true"><a href="#a">Open</a></div>')).toEqual([
    '[Open](tab selected)',
  ]);
});

test('an icon is named by its title, class, picture, look or place', async () => {
  const { first } =
    await visit(`${START}<p class="x"><i title="Print"></i></p><p class="x"><i class="btn js-reply w-4"></i></p>
    <p class="x"><img src="/img/left-arrow.3f2a.png" width="16" height="16"></p><p class="x"><i style="background-image:url(/pin.svg)"></i></p>
    <p class="x"><i style="content:url(/send.png)"></i></p><p class="x"><svg width="16" height="16"><use href="#icon-gear"/></svg></p>
    <div><i style="background:red"></i><i style="background:blue"></i></div>
    <svg id="flow"><g><rect class="node" width="90" height="30"/><text x="9" y="20" pointer-events="none">debug</text>
    <g class="port-input"><rect class="port" x="90" width="9" height="9"/></g></g><circle cx="150" cy="50" r="9" fill="green"/></svg>
    <script>on('i, img, p > svg, rect, circle'); on('#flow', 'mousedown')</script>`);
  expect(Array.from(first.matchAll(/\[(.*?)\]\(e/g), ([, name]) => name)).toEqual([
    ...['Print', 'reply', 'left arrow', 'pin', 'send', 'gear', 'red box 1 of 2', 'blue box 2 of 2'],
    ...['debug', 'debug: port input', 'green circle'],
  ]);
});

test('no name is made from a secret, or from a part of one', async () => {
  const [start, end] = [PASSWORD.slice(0, 11), PASSWORD.slice(11)];
  const { first } = await visit(`${START}<p><img src="/${encodeURIComponent(PASSWORD)}.png" width="16" height="16"></p>
    <div><i data-name="${PASSWORD}"></i></div><p><b>${start}</b>${end}<input></p><script>on('i, img')</script>`);
  expect(first.match(/\(e\d+/g)).toHaveLength(3);
  expect(first).not.toMatch(/horse/i);
});

test('the handle of a slider shows its place, and takes keys', async () => {
  const { first, act } = await visit(`<div style="position:relative;width:200px;height:8px;margin:20px">
    <span id="volume" tabindex="0" style="position:absolute;width:9px;height:9px;left:40%" onkeydown="style.left = '50%'"></span></div>`);
  expect(withoutRefs(first)).toEqual(['[volume](slider "40%")']);
  expect((await act(press('ArrowRight', 'volume'))).text).toContain('slider "50%"');
});

test('a field that is transparent until it is used has a ref, and a trap for robots has none', async () => {
  const { first, act, run } = await visit(`<style>input { opacity: 0 } .late:focus { opacity: 1 }</style>
    <p><input class="late" name="note"></p><p><label>City <input></label></p><p><input name="line" onkeydown="0"></p>
    <div style="position:relative"><div style="height:20px">_ _ _</div><input name="digits" style="position:absolute;top:0"></div>
    <form><p>Write to us</p><input name="website"><input name="fax" class="late" tabindex="-1">
    <input name="url" style="position:absolute;top:0;left:0;width:0;height:0;z-index:-1"></form>`);
  expect(Array.from(first.matchAll(/\[(.*?)\]\(e/g), ([, name]) => name)).toEqual(['note', 'City', 'line', 'digits']);
  await act(type('note', 'Hello'));
  expect(await run('document.querySelector("input").value')).toBe('Hello');
});

test('a field without a label is named by the words beside it, or by its place', async () => {
  const grid = '<p><input type="checkbox"><input type="checkbox"></p>'.repeat(2);
  const lines = await linesOf(`<div>Genre: <input></div><section>${grid}</section>`);
  expect(lines.slice(0, 2)).toEqual([
    'Genre: [Genre:](textbox)',
    '[row 1 column 1](checkbox) [row 1 column 2](checkbox)',
  ]);
});

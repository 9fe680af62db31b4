import { once } from 'node:events';
import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { JSDOM, VirtualConsole } from 'jsdom';
import { expect, test } from 'vitest';
import { useGateway, using } from '../support/fixtures.ts';
import { serve } from '../support/http.ts';
import { startApp } from './app.ts';

const gateway = useGateway();

/** The applications whose pages come as HTML: where each keeps its content, and its list and detail pages. */
const APPS = [
  {
    name: 'django-admin',
    content: '#content',
    paths: [
      '/admin/',
      '/admin/shop/order/',
      '/admin/shop/order/?p=3',
      '/admin/shop/order/?all=',
      '/admin/shop/order/250/change/',
      '/admin/auth/user/',
      '/admin/auth/user/1/change/',
    ],
  },
  { name: 'django-allauth', content: 'h1 ~ *', paths: ['/members/', '/accounts/email/'] },
  {
    name: 'dokuwiki',
    content: '.page',
    paths: [
      'private:plans',
      'private:plans&do=index',
      'private:plans&do=revisions',
      'start&do=recent',
      'wiki:syntax',
    ].map((page) => `/doku.php?id=${page}`),
  },
  {
    name: 'gitea',
    content: '.page-content',
    paths: [
      '/USER/plans',
      '/USER/plans/commits/branch/main',
      '/USER/plans/branches',
      '/USER/plans/src/branch/main/README.md',
      '/USER?tab=repositories',
      '/explore/users',
      '/user/settings',
    ],
  },
] as const;

/** What a person does not see. A closed menu's choices are not, but the chosen one is. */
const UNSEEN = `script, style, svg, noscript, template, [hidden], .hidden, .hide, .tw-hidden, .sr-only, .a11y,
  .visually-hidden, [style*="display:none"], [style*="display: none"], dialog:not([open]), option:not(:checked),
  .ui.modal, .ui.dropdown .menu, .tippy-target`;
const FILLED_IN = 'input[value]:is([type=text], [type=email], [type=number], [type=url], :not([type]))';

/** Stands in front of an application and keeps each page exactly as the gateway got it. */
async function recordPages(origin: string) {
  const pages = new Map<string, string>();
  const server = await serve(async ({ url, method, headers, body }, response) => {
    const sent = request(origin + url, { method, headers: { ...headers, 'accept-encoding': 'identity' } }).end(body);
    const [answer] = await once(sent, 'response');
    const bytes = await buffer(answer);
    pages.set(url, bytes.toString());
    response.writeHead(answer.statusCode, answer.headers).end(bytes);
  });
  return { ...server, pages };
}

/** Every piece of text and every field's value in the content, in order, and the links in its rows, by jsdom. */
function expectedOf(html: string, url: string, content: string) {
  const { document } = new JSDOM(html, { url, virtualConsole: new VirtualConsole() }).window;
  const unseen = [...document.querySelectorAll(UNSEEN)];
  for (const element of unseen) element.remove();
  for (const field of document.querySelectorAll(FILLED_IN)) field.replaceWith(field.getAttribute('value') ?? '');
  // Its script draws a time in another form, which still has the date.
  for (const time of document.querySelectorAll('relative-time')) time.replaceWith(time.textContent.slice(0, 10));
  const textsIn = (node: Node): string[] =>
    node.nodeName === '#text' ? [node.nodeValue ?? ''] : [...node.childNodes].flatMap(textsIn);
  const parts = [...document.querySelectorAll(content)];
  const links = parts.flatMap((part) => [
    ...part.querySelectorAll<HTMLAnchorElement>(':is(td, th, .paginator) a[href]:not([href^="#"])'),
  ]);
  return {
    texts: parts.flatMap(textsIn).filter((text) => squeeze(text) !== ''),
    targets: links.filter((link) => link.textContent.trim()).map(({ pathname, search }) => pathname + search),
  };
}

const squeeze = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, '');

/** The texts that the Markdown does not have after the one before them. */
function lostFrom(markdown: string, texts: string[]) {
  const read = squeeze(markdown.replace(/(?<!\\)\]\(\S*?\)|(?<!\\)<br>/g, ''));
  let from = 0;
  return texts.filter((text) => {
    const at = read.indexOf(squeeze(text), from);
    if (at >= 0) from = at + squeeze(text).length;
    return at < 0;
  });
}

test.each(APPS)('$name loses no cell, value or link in the default mode', async ({ name, content, paths }) => {
  const app = await startApp(name);
  const recorder = await using(recordPages(app.url));
  const { tool } = await gateway.connect({ url: app.protectedUrl.replace(app.url, recorder.url), login: app.login });
  for (const path of paths.map((each) => each.replace('USER', app.username))) {
    const url = recorder.url + path;
    let page = await tool('authenticated_fetch', { url });
    let markdown = page.text;
    while (page.next) {
      page = await tool('authenticated_fetch', { url, cursor: page.next });
      markdown += page.text;
    }
    const { texts, targets } = expectedOf(recorder.pages.get(path) ?? '', url, content);
    expect.soft(texts, path).not.toEqual([]);
    expect.soft(lostFrom(markdown, texts), path).toEqual([]);
    expect
      .soft(
        targets.filter((target) => !markdown.includes(target)),
        path,
      )
      .toEqual([]);
  }
});

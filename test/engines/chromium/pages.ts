import type { ServerResponse } from 'node:http';
import { onTestFinished } from 'vitest';
import type { Tab } from '../../../src/engines/chromium/tab.ts';
import { evaluate } from '../../support/browser.ts';
import { type SeenRequest, serve } from '../../support/http.ts';

export type Route = string | ((response: ServerResponse, request: SeenRequest) => unknown);

export function answerFrom(routes: Record<string, Route>) {
  return (request: SeenRequest, response: ServerResponse) => {
    const route = routes[request.url.split('?')[0]] ?? '<p>Some page';
    return typeof route === 'string' ? response.end(route) : route(response, request);
  };
}

/** A site that lasts as long as the test. */
export async function site(routes: Record<string, Route> = {}) {
  const server = await serve(answerFrom(routes));
  onTestFinished(async () => void (await server.close()));
  return server;
}

export const redirect =
  (location: string, status = 302): Route =>
  (response) =>
    response.writeHead(status, { location }).end();

export const late =
  (ms: number, body: string): Route =>
  (response) =>
    setTimeout(() => response.end(body), ms);

export const textOf = (tab: Tab) => evaluate(tab.mainFrame, 'document.body.innerText');

export function centreOf(tab: Tab, selector: string) {
  return evaluate(
    tab.mainFrame,
    `{ const box = document.querySelector(${JSON.stringify(selector)}).getBoundingClientRect();
       ({ x: box.x + box.width / 2, y: box.y + box.height / 2 }) }`,
  );
}

export async function click(tab: Tab, selector: string) {
  await tab.mouse.click(await centreOf(tab, selector));
  return tab.settle();
}

export async function visit(tab: Tab, url: string) {
  await tab.goto(url);
  return tab.settle();
}

import type { ServerResponse } from 'node:http';
import { using } from '../support/fixtures.ts';
import type { TestGateway } from '../support/gateway.ts';
import type { SeenRequest } from '../support/http.ts';
import { signedInPage, startPortal } from '../support/portal.ts';

export type Page = (query: URLSearchParams, request: SeenRequest, response: ServerResponse) => string | Promise<string>;

export const table = (header: string[], rows: unknown[][]) =>
  `<table><tr><th>${header.join('<th>')}${rows.map((row) => `<tr><td>${row.join('<td>')}`).join('')}</table>`;

/** A signed-in site whose pages give HTML, or with an extension in their path a file. */
export const listSites =
  (gateway: TestGateway) =>
  async (pages: Record<string, Page>, grant = {}) => {
    const types = { json: 'application/json', csv: 'text/csv' } as Record<string, string>;
    const served = Object.entries(pages).map(([path, page]) => [
      path,
      async (request: SeenRequest, response: ServerResponse) => {
        const type = types[path.split('.')[1] ?? ''];
        response.setHeader('content-type', type ?? 'text/html; charset=utf-8');
        const body = await page(new URL(request.url, 'http://site').searchParams, request, response);
        response.end(type ? body : signedInPage(body));
      },
    ]);
    const portal = await using(startPortal({ pages: Object.fromEntries(served) }));
    const connected = await gateway.connect({ url: `${portal.url}/home`, engine: 'basic' }, grant);
    await gateway.owner.call('PUT /api/v1/sites/{id}/session', { id: connected.site.id, body: portal.stateFile() });
    const many = async (paths: string[], more = {}) =>
      (
        await connected.tool('authenticated_fetch', {
          urls: paths.map((path) => new URL(path, portal.url).href),
          ...more,
        })
      ).text;
    const one = (path: string, more = {}) => connected.read(portal.url + path, more);
    return { ...connected, portal, many, one };
  };

/** Three pages of ten orders, whose totals are their numbers. */
export const orders =
  (pager = (page: number) => (page < 3 ? `<a href="?page=${page + 1}">Next</a>` : '')): Page =>
  (query) => {
    const page = Math.min(3, Number(query.get('page') ?? 1));
    const numbers = Array.from({ length: 10 }, (_, at) => page * 10 - 9 + at);
    const rows = numbers.map((number) => [`<a href="/orders/${number}">${number}</a>`, `$${number}.00`]);
    return `<h1>Orders</h1>${table(['Order', 'Total'], rows)}${pager(page)}`;
  };

export const failureOf = (call: Promise<unknown>) => call.then(String, (error) => `${error.code}: ${error.message}`);

import type { ServerResponse } from 'node:http';
import type { Client } from '../../../src/client/client.ts';
import type { GrantInput } from '../../../src/contract/api/agents.ts';
import { using } from '../../support/fixtures.ts';
import type { TestGateway } from '../../support/gateway.ts';
import type { SeenRequest } from '../../support/http.ts';
import { LOGIN, signedInPage, startPortal } from '../../support/portal.ts';

const form = (id: number, deed: string) =>
  `<form method=post action=/${deed}><input type=hidden name=order_id value=${id}><button>Refund</button></form>`;

const text = (call: Promise<{ text: string }>) =>
  call.then(
    ({ text }) => text,
    (error) => `${error.code}: ${error.message}`,
  );

/** The tools for procedures, which give an error as text. */
export const toolsOf = (tool: Client['tool'], origin: string) => ({
  open: (path = '/orders') => text(tool('browser_open', { url: origin + path })),
  act: (...steps: object[]) => text(tool('browser_act', { steps })),
  save: (parameters: object, name = 'refund') =>
    text(tool('save_procedure', { name, description: 'Refunds', parameters })),
  run: (values: object, name = 'refund', more = {}) =>
    text(tool('run_procedure', { name, arguments: values, ...more })),
});

/** Orders with a Refund button each, and a form for a note. `state` changes the site under a saved procedure. */
export async function startDesk(gateway: TestGateway, grant: GrantInput = { access: 'act' }) {
  const state = { ids: [101, 102, 103], layout: 'table', deed: 'refund', shift: 0, status: 303, refusesNotes: false };
  const writes: string[] = [];
  const page = (html: () => string) => (_: unknown, response: ServerResponse) => response.end(signedInPage(html()));
  const button = (id: number) => form(id + state.shift, state.deed);
  const layouts: Record<string, () => string> = {
    table: () =>
      `<table><tr><th>Order<th>Parcel<th></tr>${state.ids.map((id) => `<tr><td>${id}<td>${id + 1}<td>${button(id)}`).join('')}</table>`,
    cards: () => state.ids.map((id) => `<div class=card><b>Order #${id}</b>${button(id)}</div>`).join(''),
    bare: () => state.ids.map(button).join(''),
  };
  const write = ({ url, body }: SeenRequest, response: ServerResponse) => {
    writes.push(`${url} ${body}`);
    response.writeHead(state.status, { location: '/note' }).end(signedInPage('<p>Out of funds</p>'));
  };
  const noteForm = '<form method=post action=/note><input name=text aria-label=Note><button>Add</button></form>';
  const portal = await using(
    startPortal({
      pages: {
        '/orders': page(() => `<h1>Orders</h1>${layouts[state.layout]?.()}`),
        '/refund': write,
        '/delete': write,
        '/note'({ method, url, body }, response) {
          if (method === 'POST' && !state.refusesNotes) writes.push(`${url} ${body}`);
          const said = state.refusesNotes ? 'That is not allowed.' : `Note ${writes.length} was added.`;
          response.end(signedInPage(`<h1>Notes</h1>${method === 'POST' ? `<p>${said}</p>` : ''}${noteForm}`));
        },
        '/draft': page(() => `<h1>Draft</h1><script>onpagehide = () => navigator.sendBeacon('/unlock')</script>`),
        '/unlock': (_, response) => response.writeHead(500).end(),
        '/vault': page(() => '<h1>Vault</h1><input aria-label=Label><input type=password aria-label=Code>'),
      },
    }),
  );
  const connected = await gateway.connect({ url: `${portal.url}/orders`, login: LOGIN }, grant);
  const own = toolsOf(connected.tool, portal.url);
  const refundByHand = async (id = 102) => {
    const shown = await own.open();
    const ref =
      new RegExp(`(?:\\n\\| |#)${id}\\b[^[]*\\[Refund\\]\\((e\\d+)`).exec(shown)?.[1] ??
      /\((e\d+) button/.exec(shown)?.[1];
    return own.act({ action: 'click', ref });
  };
  return {
    ...connected,
    ...own,
    portal,
    state,
    writes,
    refundByHand,
    /** Saves `refund(order, note)`, which sends two writes. */
    async teach() {
      await refundByHand();
      await own.act({ action: 'type', ref: 'Note', text: 'Broken' }, { action: 'click', ref: 'Add' });
      const saved = await own.save({ order: 102, note: 'Broken' });
      writes.length = 0;
      return saved;
    },
    async another(terms: GrantInput) {
      const agent = await gateway.addAgent();
      const regrant = (body: GrantInput) =>
        gateway.owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', {
          id: agent.id,
          siteId: connected.site.id,
          body,
        });
      await regrant(terms);
      return { ...toolsOf(agent.client.tool.bind(agent.client), portal.url), agent, regrant };
    },
  };
}

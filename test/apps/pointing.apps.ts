import { expect, onTestFinished, test } from 'vitest';
import type { Step } from '../../src/contract/steps.ts';
import { useGateway, using } from '../support/fixtures.ts';
import { type App, bringUp } from './app.ts';

const gateway = useGateway();

interface FlowNode {
  id: string;
  type: string;
  wires?: string[][];
}

/** Node-RED's own API, which the gateway has no part in. */
async function flowsOf({ url, username, password }: App) {
  const form = { client_id: 'node-red-admin', grant_type: 'password', scope: '*', username, password };
  const granted = await fetch(`${url}/auth/token`, { method: 'POST', body: new URLSearchParams(form) });
  const { access_token: token } = (await granted.json()) as { access_token: string };
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  return {
    read: async () => (await (await fetch(`${url}/flows`, { headers })).json()) as FlowNode[],
    write: (nodes: FlowNode[]) => fetch(`${url}/flows`, { method: 'POST', headers, body: JSON.stringify(nodes) }),
  };
}

test('in Node-RED, two nodes are placed, wired and deployed', async () => {
  const app = await using(bringUp('node-red'));
  const flows = await flowsOf(app);
  const before = await flows.read();
  onTestFinished(async () => void (await flows.write(before)));
  const { tool } = await gateway.connect({ url: app.protectedUrl, login: app.login }, { access: 'act' });
  const act = async (...steps: Step[]) => (await tool('browser_act', { steps })).text;
  /** The middle of a node's left and right edges, where its ports are, from the picture of it. */
  const portsOf = async (ref: string) => {
    const { text, image } = await tool('browser_screenshot', { ref });
    const [left, top] = JSON.parse(/add (\[.*?\])/.exec(text)?.[1] ?? '');
    const png = Buffer.from(image?.data ?? '', 'base64');
    const y = top + png.readUInt32BE(20) / 2;
    return { input: [left + 5, y], output: [left + png.readUInt32BE(16) - 5, y] };
  };

  await tool('browser_open', { url: app.protectedUrl });
  await act({ action: 'drag', ref: 'inject', to: [400, 500] }, { action: 'drag', ref: 'debug', to: [700, 560] });
  const refAt = async (at: number[]) => /At .*\((e\d+) /.exec(await act({ action: 'hover', at }))?.[1] ?? '';
  const [from, to] = [await portsOf(await refAt([390, 500])), await portsOf(await refAt([690, 560]))];
  expect(await act({ action: 'drag', at: from.output, to: to.input })).toMatch(/At .*port.*\nAt .*port/);
  expect(await act({ action: 'click', ref: 'Deploy' })).toContain('Successfully deployed');

  const added = (await flows.read()).filter(({ id }) => !before.some((node) => node.id === id));
  expect(added).toMatchObject([{ type: 'inject', wires: [[added[1]?.id]] }, { type: 'debug' }]);
});

import { BIN, type BuiltGateway, startBuiltGateway } from '../gateway.ts';
import { CHROMIUM, type Contender, Mcp } from './contender.ts';

export async function startKeyporter(): Promise<Contender & { gateway: BuiltGateway; token: string }> {
  const mark = crypto.randomUUID();
  const gateway = await startBuiltGateway({ KEYPORTER_BROWSER: CHROMIUM, BENCH_MARK: mark });
  const { owner } = gateway;
  const agent = await owner.call('POST /api/v1/agents', { body: { name: 'bench' } });
  const mcp = await Mcp.start(process.execPath, [BIN, 'mcp'], { ...gateway.env, KEYPORTER_TOKEN: agent.token });
  let siteId = '';
  return {
    name: 'Keyporter',
    gateway,
    token: agent.token,
    mcp,
    mark,
    async use({ url, login }) {
      if (siteId) await owner.call('DELETE /api/v1/sites/{id}', { id: siteId });
      siteId = (await owner.call('POST /api/v1/sites', { body: { url, login } })).id;
      await owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId, body: { access: 'act' } });
    },
    async signOut() {
      await mcp.call('browser_close');
      await owner.call('POST /api/v1/sites/{id}/reset', { id: siteId });
    },
    signInAndOpen: (url) => mcp.call('browser_open', { url }),
    open: (url, run) => mcp.call('browser_open', { url, run }),
    act: (moves) =>
      mcp.call('browser_act', { steps: moves.map(({ action, name, text }) => ({ action, ref: name, text })) }),
    snapshot: () => mcp.call('browser_read', { max_tokens: 50_000 }),
    async close() {
      await mcp.client.close();
      await gateway.close();
    },
  };
}

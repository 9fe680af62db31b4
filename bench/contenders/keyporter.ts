import { BIN, type BuiltGateway, startBuiltGateway } from '../gateway.ts';
import { CHROMIUM, Mcp, type Move, type Reader } from './contender.ts';

/** What follows a ref in a snapshot, for the roles that the peers name otherwise. */
const AFTER_REF: Record<string, string> = { link: '\\)', combobox: ' select', textbox: ' text' };

export interface Keyporter extends Reader {
  gateway: BuiltGateway;
  token: string;
}

export async function startKeyporter(): Promise<Keyporter> {
  const mark = crypto.randomUUID();
  const gateway = await startBuiltGateway({ KEYPORTER_BROWSER: CHROMIUM, BENCH_MARK: mark });
  const { owner } = gateway;
  const agent = await owner.call('POST /api/v1/agents', { body: { name: 'bench' } });
  const mcp = await Mcp.start(process.execPath, [BIN, 'mcp'], { ...gateway.env, KEYPORTER_TOKEN: agent.token });
  let siteId = '';
  let seen = '';

  async function look(tool: string, input: Record<string, unknown>): Promise<string> {
    seen = await mcp.call(tool, input);
    return seen;
  }

  /** The ref that the last result gave for an element, as an agent would use it, or else its name. */
  function refOf({ role, name }: Move): string {
    const refs = seen
      .split(`[${name}](`)
      .slice(1)
      .flatMap((after) => new RegExp(`^(e\\d+)${AFTER_REF[role] ?? ` ${role}`}`).exec(after)?.[1] ?? []);
    return refs.length === 1 ? (refs[0] as string) : name;
  }

  return {
    name: 'Keyporter',
    gateway,
    token: agent.token,
    mcp,
    mark,
    async use({ url, login }, keepsOthers) {
      for (const { id } of keepsOthers ? [] : await owner.call('GET /api/v1/sites'))
        await owner.call('DELETE /api/v1/sites/{id}', { id });
      siteId = (await owner.call('POST /api/v1/sites', { body: { url, login } })).id;
      await owner.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId, body: { access: 'act' } });
    },
    async signOut() {
      await mcp.call('browser_close');
      await owner.call('POST /api/v1/sites/{id}/reset', { id: siteId });
    },
    signInAndOpen: (url) => look('browser_open', { url }),
    open: (url, run) => look('browser_open', { url, run }),
    act: (moves) =>
      look('browser_act', { steps: moves.map((move) => ({ action: move.action, ref: refOf(move), text: move.text })) }),
    snapshot: () => mcp.call('browser_read', { max_tokens: 50_000 }),
    lookFor: async (_text, answer) => answer,
    read: (url) => mcp.call('authenticated_fetch', { url }),
    leave: async () => undefined,
    async close() {
      await mcp.client.close();
      await gateway.close();
    },
  };
}

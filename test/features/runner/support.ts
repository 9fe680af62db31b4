import type { Client, Input } from '../../../src/client/client.ts';
import type { RunSummary } from '../../../src/contract/api/runs.ts';
import { using } from '../../support/fixtures.ts';
import type { TestGateway } from '../../support/gateway.ts';
import { type ProviderSettings, type Reply, type Script, startModel, type Wire } from '../../support/model.ts';
import type { Options } from '../../support/models/wire.ts';
import { LOGIN, startPortal } from '../../support/portal.ts';

type Given = Partial<Input<'POST /api/v1/definitions'>['body']>;

let count = 0;

export function define(by: Client, given: Given = {}) {
  return by.call('POST /api/v1/definitions', {
    body: { name: `built-in-${++count}`, instructions: 'Be brief.', ...given },
  });
}

export function grant(
  by: Client,
  agent: { id: string },
  site: { id: string },
  access: 'read' | 'ask' | 'act' = 'read',
) {
  return by.call('PUT /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: site.id, body: { access } });
}

export const ended = (by: Client, { id }: { id: string }) =>
  by.call('GET /api/v1/runs/{id}', { id, query: { wait: 60 } });

/** A built-in agent on a scripted model of its own. */
export async function scriptedAgent(
  gateway: TestGateway,
  script: Script,
  given: Given & { wire?: Wire; settings?: ProviderSettings; options?: Options } = {},
) {
  const { owner } = gateway;
  const { wire, settings, options, ...rest } = given;
  const model = await using(startModel(script, options));
  const provider = await model.connect(owner, wire, undefined, settings);
  const { agent } = await define(owner, { model: provider, ...rest });
  const start = async (task = 'Do it.', by = owner) =>
    (await by.call('POST /api/v1/runs', { body: { agent: agent.name, task } })).runs[0] as RunSummary;
  return { model, provider, agent, start, run: async (task?: string, by = owner) => ended(by, await start(task, by)) };
}

/** A portal, and a site that is signed in to it by an imported session. */
export async function signedInSite({ owner }: TestGateway, options: Parameters<typeof startPortal>[0] = {}) {
  const portal = await using(startPortal(options));
  const site = await owner.call('POST /api/v1/sites', { body: { url: `${portal.url}/home` } });
  await owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  return { portal, site };
}

/** A portal, and a site that holds its login. */
export async function siteWithLogin({ owner }: TestGateway, options: Parameters<typeof startPortal>[0] = {}) {
  const portal = await using(startPortal(options));
  const site = await owner.call('POST /api/v1/sites', { body: { url: `${portal.url}/home`, login: LOGIN } });
  return { portal, site };
}

/** Gives these replies in turn, whatever it is asked. */
export const inTurn =
  (...replies: Reply[]) =>
  () =>
    replies.shift() ?? 'Done.';

/** A reply that never comes. */
export const silence = () => new Promise<never>(() => undefined);

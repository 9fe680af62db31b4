import type { Client } from '../../../src/client/client.ts';
import type { TestGateway } from '../../support/gateway.ts';

export const stepsOf = (by: Client, { id }: { id: string }, after = 0) =>
  by.call('GET /api/v1/runs/{id}/transcript', { id, query: { after, limit: 1000 } });

export const latestRun = async (by: Client, agent: { id: string }) =>
  (await by.call('GET /api/v1/runs', { query: { agent: agent.id } }))[0] as { id: string };

export async function pictureOf(by: Client, { id }: { id: string }, position: number) {
  const { body, contentType } = await by.call('GET /api/v1/runs/{id}/pictures/{position}', {
    id,
    position: `${position}`,
  });
  const chunks = [];
  for await (const chunk of body) chunks.push(chunk);
  return { contentType, bytes: Buffer.concat(chunks) };
}

/** A run in this process to add steps to, as the runner and the inbox do. */
export async function openRun(gateway: TestGateway, memberId?: string | null) {
  const { member, workspace } = await gateway.owner.call('GET /api/v1/me');
  const start = { workspaceId: workspace.id, agent: await gateway.addAgent(), tokenId: null, label: null };
  const run = await gateway.parts.toolbox.runs.start({
    ...start,
    memberId: memberId === undefined ? member.id : memberId,
  });
  const say = (text: string) => gateway.parts.transcripts.add(run, { kind: 'model', text });
  return { run, id: run.id, say, end: () => gateway.parts.toolbox.runs.end(run) };
}

/** Every stored and logged byte, and the owner's runs and transcripts once they are unsealed. */
export async function everythingKept(gateway: TestGateway) {
  const runs = await gateway.owner.call('GET /api/v1/runs');
  const steps = await Promise.all(runs.map((run) => stepsOf(gateway.owner, run)));
  return gateway.storedText() + JSON.stringify([runs, steps]);
}

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, type KeyporterError } from '../src/client/client.ts';
import { type Portal, signedInPage, startPortal } from '../test/support/portal.ts';
import { type BuiltGateway, startBuiltGateway } from './gateway.ts';
import { printTable } from './measure.ts';

const ROUNDS = Number(process.env.ROUNDS ?? 200);
const LONGEST_ROUND_MS = 600;
const KEPT_SITES = 20;

export interface Outcome {
  acknowledged: { writes: number; writeBacks: number; rotations: number };
  /** Kills that left a rotation half done. */
  rotationsCut: number;
  lost: string[];
}

/** What the gateway has said is done, and so must still be there. */
interface Trial extends Outcome {
  portal: Portal;
  agentToken: string;
  sites: Set<string>;
  /** The number in the site's cookie, which grows with each read. */
  turn: number;
  replacedKeys: Set<string>;
  head: string | undefined;
}

/** Kills the gateway at random moments while it stores logins, writes a session back and rotates its keys. */
export async function run(): Promise<void> {
  const { acknowledged, rotationsCut, lost } = await killRounds(ROUNDS);
  printTable(
    ['Rounds of kill -9', 'Logins stored', 'Write-backs', 'Rotations', 'Rotations cut off', 'Lost'],
    [[ROUNDS, acknowledged.writes, acknowledged.writeBacks, acknowledged.rotations, rotationsCut, lost.length]],
  );
  if (lost.length > 0) throw new Error(lost.join('\n'));
}

export async function killRounds(rounds: number): Promise<Outcome> {
  const settings = {
    KEYPORTER_HOME: mkdtempSync(join(tmpdir(), 'keyporter-bench-')),
    KEYPORTER_CHECK_INTERVAL: '0',
    KEYPORTER_TRANSCRIPT_KEEP: '5s',
  };
  const portal = await startCountingPortal();
  let gateway = await startBuiltGateway(settings);
  try {
    const trial = await prepare(gateway, portal);
    for (let round = 0; round < rounds; round++) {
      await workUntilKilled(gateway, trial);
      gateway = await startBuiltGateway(settings);
      await check(gateway, trial);
    }
    return trial;
  } finally {
    await Promise.all([gateway.close(), portal.close()]);
    rmSync(settings.KEYPORTER_HOME, { recursive: true });
  }
}

/** /turn answers with the number in its cookie plus one, and stores that in the cookie. */
function startCountingPortal(): Promise<Portal> {
  return startPortal({
    pages: {
      '/turn'({ headers }, response) {
        const turn = Number(/\bturn=(\d+)/.exec(headers.cookie ?? '')?.[1] ?? 0) + 1;
        response.setHeader('set-cookie', `turn=${turn}; Path=/`).end(signedInPage(`Turn ${turn}`));
      },
    },
  });
}

async function prepare({ owner }: BuiltGateway, portal: Portal): Promise<Trial> {
  const agent = await owner.call('POST /api/v1/agents', { body: { name: 'reader' } });
  const site = await owner.call('POST /api/v1/sites', {
    body: { url: portal.url, agents: [agent.id], requestsPerMinute: 1e7 },
  });
  await owner.call('PUT /api/v1/sites/{id}/session', { id: site.id, body: portal.stateFile() });
  const acknowledged = { writes: 0, writeBacks: 0, rotations: 0 };
  return {
    acknowledged,
    rotationsCut: 0,
    lost: [],
    portal,
    agentToken: agent.token,
    sites: new Set(),
    turn: 0,
    replacedKeys: new Set(),
    head: undefined,
  };
}

async function workUntilKilled(gateway: BuiltGateway, trial: Trial): Promise<void> {
  let killed = false;
  const repeat = async (kind: keyof Outcome['acknowledged'], work: typeof takeTurn): Promise<void> => {
    try {
      for (; ; trial.acknowledged[kind]++) await work(gateway, trial);
    } catch (error) {
      if (!killed) trial.lost.push(`One of the ${kind} failed before the kill: ${(error as KeyporterError).message}`);
    }
  };
  await storeLogin(gateway, trial).then(() => trial.acknowledged.writes++);
  const workers = [repeat('writes', storeLogin), repeat('writeBacks', takeTurn), repeat('rotations', rotate)];
  await sleep(Math.random() * LONGEST_ROUND_MS);
  killed = true;
  await Promise.all([gateway.close('SIGKILL'), ...workers]);
}

async function storeLogin({ owner }: BuiltGateway, { sites }: Trial): Promise<void> {
  const body = {
    url: `https://${crypto.randomUUID()}.example.com`,
    login: { username: 'clerk', password: crypto.randomUUID() },
  };
  sites.add((await owner.call('POST /api/v1/sites', { body })).id);
}

async function takeTurn({ url }: BuiltGateway, trial: Trial): Promise<void> {
  const agent = new Client({ url, token: trial.agentToken });
  const { text } = await agent.tool('authenticated_fetch', { url: `${trial.portal.url}/turn` });
  const turn = Number(/Turn (\d+)/.exec(text)?.[1]);
  if (!(turn > trial.turn)) trial.lost.push(`The write-back of turn ${trial.turn}`);
  trial.turn = turn;
}

async function rotate({ owner }: BuiltGateway, trial: Trial): Promise<void> {
  const before = await owner.call('GET /api/v1/keys');
  const { data } = await owner.call('POST /api/v1/keys/rotate', { body: {} });
  trial.replacedKeys.add(before.master.inUse);
  trial.lost.push(...(data?.damaged ?? []));
}

/** A whole rotation opens every sealed value, so it finds any that the kill left without a key. */
async function check(gateway: BuiltGateway, trial: Trial): Promise<void> {
  const { owner } = gateway;
  const { master, dataKeys } = await owner.call('GET /api/v1/keys');
  if (dataKeys.length > 1 || master.offered.length > 1) trial.rotationsCut++;
  if (trial.replacedKeys.has(master.inUse)) trial.lost.push(`The rotation away from ${master.inUse}`);
  const stored = await owner.call('GET /api/v1/sites');
  const withLogin = new Set(stored.filter(({ hasLogin }) => hasLogin).map(({ id }) => id));
  trial.lost.push(...[...trial.sites].filter((id) => !withLogin.has(id)).map((id) => `The login of ${id}`));
  await takeTurn(gateway, trial);
  await rotate(gateway, trial);
  // So that rotations stay short enough for a kill to land in each of their steps.
  for (const id of [...trial.sites].slice(0, -KEPT_SITES)) {
    await owner.call('DELETE /api/v1/sites/{id}', { id });
    trial.sites.delete(id);
  }
  const { problems, head } = await owner.call('GET /api/v1/audit/verify', { query: { head: trial.head } });
  trial.lost.push(...problems);
  trial.head = head;
}

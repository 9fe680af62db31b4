import { Client } from '../src/client/client.ts';
import { KeyporterError } from '../src/contract/errors.ts';
import { type App, READ_APP_NAMES } from '../test/apps/app.ts';
import { type BuiltGateway, startBuiltGateway } from './gateway.ts';
import { median, printTable, type Row } from './measure.ts';
import { choose, type Options } from './options.ts';
import { withApp } from './real-app.ts';

/** Fewer than any of the applications locks an account for. */
const WRONG_TRIES = 3;

interface Try {
  /** `marker` if the protected page came, and else what came instead. */
  outcome: string;
  isActive: boolean;
  ms: number;
}

/** First sign-ins to each real application, from a URL and a login alone: with the right password, and with a wrong one. */
export async function run({ apps, rounds = 20 }: Options): Promise<void> {
  const rows: Row[] = [];
  for (const name of choose('application', READ_APP_NAMES, apps))
    rows.push(...(await withApp(name, async (app) => [[name, ...(await measure(app, rounds))]])));
  printTable(['', 'Signed in', 'Sign-in and first read, ms', 'A wrong password gives', 'False successes'], rows);
}

async function measure(app: App, rounds: number): Promise<Row> {
  const gateway = await startBuiltGateway();
  const [right, wrong]: [Try[], Try[]] = [[], []];
  try {
    while (right.length < rounds) right.push(await tryOnce(gateway, app, app.password));
    while (wrong.length < WRONG_TRIES) wrong.push(await tryOnce(gateway, app, `not ${app.password}`));
  } finally {
    await gateway.close();
  }
  const failed = right.filter(({ outcome, isActive }) => outcome !== 'marker' || !isActive);
  return [
    `${rounds - failed.length}/${rounds} ${outcomesOf(failed)}`.trim(),
    median(right.map(({ ms }) => ms)),
    outcomesOf(wrong),
    wrong.filter(({ outcome, isActive }) => isActive || outcome === 'marker' || outcome === 'other text').length,
  ];
}

/** With a site and an agent of its own, so that nothing is known from an earlier try. */
async function tryOnce({ owner, url: gatewayUrl }: BuiltGateway, app: App, password: string): Promise<Try> {
  const { protectedUrl: url, signInOrigins } = app;
  const name = `try-${crypto.randomUUID().slice(0, 8)}`;
  const { token } = await owner.call('POST /api/v1/agents', { body: { name } });
  const agent = new Client({ url: gatewayUrl, token });
  const body = { url, name, signInOrigins, login: { ...app.login, password }, agents: [name] };
  const { id } = await owner.call('POST /api/v1/sites', { body });
  const start = performance.now();
  const outcome = await agent.tool('authenticated_fetch', { url }).then(
    ({ text }) => (text.replace(/^Title: .*$/m, '').includes(app.marker) ? 'marker' : 'other text'),
    (error: unknown) => (error instanceof KeyporterError ? error.code : Promise.reject(error)),
  );
  const ms = performance.now() - start;
  const { status } = await owner.call('GET /api/v1/sites/{id}', { id });
  await owner.call('DELETE /api/v1/sites/{id}', { id });
  return { outcome, isActive: status === 'active', ms };
}

function outcomesOf(tries: Try[]): string {
  return [...new Set(tries.map(({ outcome }) => outcome))].join(', ');
}

import { type Command, Option } from 'commander';
import { whatAllowingDoes } from '../../client/allow-words.ts';
import { CONFIRMED_WITH, whatCameOf } from '../../client/confirmation-words.ts';
import { howItEnded } from '../../client/write-words.ts';
import type { AccessRequest, ShownWrite, WriteKind } from '../../contract/api/requests.ts';
import { action, type Context, showing } from '../action.ts';
import { saveFile } from '../files.ts';
import { columns, note, oneLine, table } from '../output.ts';
import { expiry, wholeNumber } from '../values.ts';

interface ListOptions {
  site?: string;
  run?: string;
  all?: boolean;
  limit: number;
}

const FIELDS_LISTED = 60;

export function addRequestCommands(program: Command): void {
  const request = program.command('request').description('answer what agents wait for, such as a write');
  request
    .command('ls')
    .description('list the requests that wait for you')
    .option('--site <site>', "only this site's")
    .option('--run <run>', "only this run's")
    .option('--all', 'also those that are answered or expired')
    .option('--limit <count>', 'how many', wholeNumber, 50)
    .action(action(list));
  request
    .command('show <request>')
    .description('show a request, with all that a write would send')
    .option('--screenshot <file>', "save the masked picture of a write's page")
    .action(action(showRequest));
  request
    .command('allow <request>')
    .description('send a write once, have a password confirmed, or give the site or the access that is asked for')
    .option('--always', 'let this agent send this kind of write unasked from now on')
    .addOption(new Option('--access <access>', 'in place of the access that is asked for').choices(['ask', 'act']))
    .option('--expires <when>', 'for a site: when its grant ends, as a duration (12h, 30d), a date or "never"', expiry)
    .action(action(allow));
  request.command('decline <request>').description('say no').action(action(decline));
  request.command('reopen <request>').description('take back a no').action(action(reopen));
  addKindCommands(request.command('kind').description('kinds of write that are marked as reads, or always allowed'));
}

function addKindCommands(kind: Command): void {
  kind
    .command('ls')
    .description('list them, with those that read grants have lately stopped')
    .option('--site <site>', "only this site's")
    .option('--agent <agent>', 'only those that are allowed for this agent')
    .action(action(listKinds));
  kind
    .command('mark <kind>')
    .description('mark a stopped kind, given by its id, as a read for every grant on its site')
    .action(showing('POST /api/v1/write-kinds/{id}/mark', (marked) => kindTable([marked])));
  kind.command('rm <kind>').description('take one back, given by its id').action(action(removeKind));
}

async function list({ client, options, show }: Context<ListOptions>): Promise<void> {
  const { run, all, limit } = options;
  const site = options.site && (await client.call('GET /api/v1/sites/{id}', { id: options.site })).id;
  const requests = await client.call('GET /api/v1/requests', {
    query: { site, run, limit, all: all ? 'true' : undefined },
  });
  const rows = requests.map((request) => ({
    id: request.id,
    kind: request.kind,
    agent: request.agent?.name,
    site: request.site?.name ?? request.host,
    state: stateOf(request),
    asks: wishOf(request),
    fields: request.write && fieldsInShort(request.write),
  }));
  show(requests, table(rows, all ? 'No requests.' : 'No agent is waiting for you.'));
}

async function showRequest({ client, options, show }: Context<{ screenshot?: string }>, id: string): Promise<void> {
  const request = await client.call('GET /api/v1/requests/{id}', { id });
  if (options.screenshot !== undefined) {
    await saveFile(options.screenshot, (await client.call('GET /api/v1/requests/{id}/picture', { id })).body);
    note(`Saved the picture of the page as ${options.screenshot}.`);
  }
  show(request, describe(request, client.url));
}

/** A yes that leaves the agent refused, or its write unsent, is no success, so the exit status says so. */
async function allow(
  {
    client,
    options: { always, access, expires },
    show,
  }: Context<{ always?: boolean; access?: 'ask' | 'act'; expires?: string }>,
  id: string,
): Promise<void> {
  const request = await client.call('POST /api/v1/requests/{id}/answer', {
    id,
    body: { answer: 'allow', always, access, expiresAt: expires === 'never' ? null : expires },
  });
  if (request.stillRefused && !request.write) process.exitCode = 1;
  if (request.write?.outcome === 'not_sent' || request.write?.outcome === 'unanswered') process.exitCode = 1;
  show(request, describe(request, client.url));
}

async function reopen({ client, show }: Context, id: string): Promise<void> {
  const request = await client.call('POST /api/v1/requests/{id}/reopen', { id });
  show(request, describe(request, client.url));
}

async function decline({ client, show }: Context, id: string): Promise<void> {
  const request = await client.call('POST /api/v1/requests/{id}/answer', { id, body: { answer: 'decline' } });
  show(request, describe(request, client.url));
}

function describe(request: AccessRequest, gateway: string): string {
  const { id, agent, site, host, reason, status, expiresAt, write, confirmation, grant, stillRefused } = request;
  const allowing = whatAllowingDoes(request);
  const facts = columns(
    Object.entries({
      agent: agent?.name,
      site: site ? `${site.name} (${host})` : host,
      asks: wishOf(request),
      ...(reason && { 'its own words': reason }),
      ...(write && { step: write.step ?? 'none: the page sent it by itself' }),
      ...(write?.isOfAccount && { warning: 'this changes the account itself' }),
      ...(confirmation?.step && { step: confirmation.step }),
      ...(confirmation?.otherAgents.length && {
        'shares the session with': confirmation.otherAgents.map(({ name }) => name).join(', '),
      }),
      state: stateOf(request),
      ...(allowing && { grant: allowing }),
      ...(status === 'done' && grant?.expiresAt && { 'grant ends': grant.expiresAt }),
      ...(!write && stillRefused && { 'still refused': stillRefused.detail }),
      ...(status === 'open' && { expires: expiresAt, link: new URL(`/requests/${id}`, gateway).href }),
    }),
  );
  const came = confirmation && whatCameOf(confirmation);
  if (!write) return came ? `${facts}\n\n${came.title}. ${came.detail}` : facts;
  // Quoted, so that a value cannot pose as another field.
  const fields = write.fields.map(({ name, value }) => ({ field: name, value: JSON.stringify(value) }));
  const ending = howItEnded(status, write);
  return [facts, table(fields, 'It has no fields.'), ...(ending ? [`${ending.title}. ${ending.detail}`] : [])].join(
    '\n\n',
  );
}

function stateOf({ status, write, confirmation }: AccessRequest): string {
  const ending = write ? howItEnded(status, write) : confirmation && whatCameOf(confirmation);
  return ending?.title.toLowerCase() || status;
}

function wishOf({ kind, access, write, number, confirmation }: AccessRequest): string {
  if (confirmation)
    return `${CONFIRMED_WITH[confirmation.asks]} again${confirmation.byHand ? ', by hand in the console,' : ''} for ${confirmation.page}`;
  if (write) return `${write.method} ${write.url}`;
  if (kind === 'act') return `${access} access`;
  if (kind === 'push') return `approval on your phone${number ? `, with the number ${number}` : ''}`;
  return kind === 'site' ? 'read access' : 'a sign-in, in the console';
}

function fieldsInShort({ fields }: ShownWrite): string {
  const line = oneLine(fields.map(({ name, value }) => `${name}=${value}`).join(' '));
  return line.length > FIELDS_LISTED ? `${line.slice(0, FIELDS_LISTED)}… (see request show)` : line;
}

async function listKinds({ client, options, show }: Context<{ site?: string; agent?: string }>): Promise<void> {
  const kinds = await client.call('GET /api/v1/write-kinds', { query: { site: options.site, agent: options.agent } });
  show(kinds, kindTable(kinds));
}

async function removeKind({ client, show }: Context, id: string): Promise<void> {
  await client.call('DELETE /api/v1/write-kinds/{id}', { id });
  show({ removed: id }, `Took ${id} back. It counts as a write again.`);
}

function kindTable(kinds: WriteKind[]): string {
  const rows = kinds.map(({ id, site, agent, standing, kind }) => ({
    id,
    site: site.name,
    agent: agent?.name,
    standing,
    kind,
  }));
  return table(rows, 'No kind of write is marked, allowed or lately stopped.');
}

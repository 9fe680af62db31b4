import { sql } from 'kysely';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { issueToken } from '../../src/core/identity/tokens.ts';
import { storedTables } from '../../src/core/store/catalog.ts';
import { useGateway } from '../support/fixtures.ts';
import { LOGIN, sessionOf } from '../support/portal.ts';
import { type Operation, readOperations } from './every-route/operations.ts';
import {
  AS_AN_AGENT,
  fieldValues,
  MADE_BY_NAME,
  MARK,
  OPEN_TO_MEMBERS,
  PLAIN_PARAMETERS,
  REFERENCES,
  RESOURCES,
  type Scene,
  setScene,
  WITHOUT_TOKEN,
} from './every-route/resources.ts';

const TABLE = 'test/server/every-route/resources.ts';
const CALLERS = ['stranger', 'agent', 'member', 'admin', 'outsider'] as const;
type Caller = (typeof CALLERS)[number];

const gateway = useGateway({ KEYPORTER_CHECK_INTERVAL: '0' });
let scene: Scene;
let operations: Operation[];
let tables: string[];
const ids: Record<string, string> = {};

beforeAll(async () => {
  operations = await readOperations(gateway.url);
  tables = (await storedTables(gateway.parts.db)).map(({ name }) => name).filter((name) => name !== 'audit');
  scene = await setScene(gateway);
  for (const [prefix, { make }] of Object.entries(RESOURCES)) ids[prefix] = await make(scene);
});
afterAll(() => Promise.all([scene.portal.close(), scene.model.close()]));

const isPrivate = (prefix: string) => RESOURCES[prefix]?.reach === 'private';
const privateIds = () => Object.entries(ids).flatMap(([prefix, id]) => (isPrivate(prefix) ? [id] : []));
const resourcesOf = ({ parameters }: Operation) => parameters.filter(({ name }) => !(name in PLAIN_PARAMETERS));

/** The statuses with which the caller must be refused, or nothing if they may go ahead. */
function refusalOf(operation: Operation, caller: Caller): number[] | undefined {
  const { who, key, method } = operation;
  const prefixes = resourcesOf(operation).map(({ prefix }) => prefix);
  if (who === 'anyone') return undefined;
  if (caller === 'stranger') return [401];
  if ((who === 'agent') !== (caller === 'agent')) return [403];
  if (who === 'owner' || (who === 'admin' && caller === 'member')) return [403];
  if (prefixes.length === 0) return undefined;
  if (caller === 'outsider') return MADE_BY_NAME.includes(key) ? undefined : [404];
  if (prefixes.some(isPrivate)) return [404];
  if (caller === 'member' && prefixes.some((prefix) => RESOURCES[prefix]?.reach === 'admins')) return [404];
  return caller === 'member' && method !== 'GET' && !OPEN_TO_MEMBERS.includes(key) ? [403] : undefined;
}

function secretsFor({ key }: Operation) {
  const secrets = ['Private text', LOGIN.password, ...scene.portal.sessions];
  // The audit log shows admins that a run took place, so its id is no secret.
  return AS_AN_AGENT.includes(key) ? secrets : [...secrets, MARK, ...privateIds().filter((id) => id !== ids.runs)];
}

/** Every stored row that mentions one of these, less its times and transcript length, which move by themselves. */
async function rowsMentioning(wanted: string[]) {
  const all = await Promise.all(
    tables.map((table) => sql`select * from ${sql.table(table)}`.execute(gateway.parts.db)),
  );
  const steady = (key: string, value: unknown) => (/(At|Until|^positions)$/.test(key) ? undefined : value);
  const rows = all.flatMap(({ rows }) => rows.map((row) => JSON.stringify(row, steady)));
  return rows.filter((row) => wanted.some((id) => row.includes(id)));
}

/** Sends the operation's least input, and then the same with each field that can name one of the holder's things. */
function requestsOf(operation: Operation, named: Record<string, string>) {
  const references = Object.fromEntries(Object.entries(REFERENCES).map(([field, prefix]) => [field, ids[prefix]]));
  const given = fieldValues(scene);
  const values = { ...given, ...references };
  if (/\/(tools|files)\b/.test(operation.path)) Object.assign(values, { url: scene.portal.url });
  const path = operation.parameters.reduce(
    (text, { prefix, name }) => text.replace(`{${name}}`, PLAIN_PARAMETERS[name] ?? named[prefix] ?? ''),
    operation.path,
  );
  const inputs = [[], ...Object.keys(REFERENCES)].map((field) =>
    operation.input(values, [...Object.keys(given), field].flat()),
  );
  const requests = inputs.map(({ query, body }) => ({ url: `${gateway.url}${path}?${query}`, body }));
  return [...new Map(requests.map((request) => [`${request.url}${request.body}`, request])).values()];
}

/** What is wrong with how the gateway treats this caller on this route. */
async function faultsOf(operation: Operation, caller: Caller, newToken: () => Promise<string>) {
  const refusal = refusalOf(operation, caller);
  // A change that is allowed gets things of its own, so that the next routes find theirs untouched.
  const spares: Record<string, string> = {};
  if (!refusal && operation.method !== 'GET' && (caller === 'admin' || MADE_BY_NAME.includes(operation.key))) {
    for (const { prefix } of resourcesOf(operation)) spares[prefix] = (await RESOURCES[prefix]?.make(scene)) ?? '';
  }
  const guarded = async () => {
    if (operation.method === 'GET') return [];
    const rows = await rowsMentioning(caller === 'outsider' || refusal ? Object.values(ids) : privateIds());
    return rows.filter((row) => !Object.values(spares).some((id) => row.includes(id)));
  };
  const before = await guarded();
  const faults: string[] = [];
  for (const { url, body } of requestsOf(operation, { ...ids, ...spares })) {
    const headers = { authorization: `Bearer ${await newToken()}`, 'content-type': 'application/json' };
    const response = await fetch(url, { method: operation.method, headers, body, signal: AbortSignal.timeout(20_000) });
    const { status } = response;
    const reply = await response.text();
    if (status === 500 || (refusal && !refusal.includes(status))) {
      const hint = status === 400 ? ` If the input was at fault, add to fieldValues in ${TABLE}.` : '';
      faults.push(`answered ${status}, not ${refusal ?? 'below 500'}: ${reply.slice(0, 200)}${hint}`);
    }
    const unsaid = secretsFor(operation).filter((text) => !`${url}${body}`.includes(text));
    faults.push(
      ...unsaid
        .filter((text) => reply.includes(text))
        .map((text) => `gave away ${text} after ${reply.split(text)[0]?.slice(-200)}`),
    );
  }
  const after = await guarded();
  const changed = before.filter((row) => !after.includes(row));
  return [...faults, ...changed.map((row) => `changed ${row.slice(0, 200)}`)];
}

test('every route is accounted for', () => {
  const unknown = operations.flatMap((operation) =>
    resourcesOf(operation)
      .filter(({ prefix }) => !ids[prefix])
      .map(({ prefix }) => `${operation.key}: add '${prefix}' to RESOURCES in ${TABLE}, with how to make one`),
  );
  const open = operations
    .filter(({ who, key }) => who === 'anyone' && !WITHOUT_TOKEN.includes(key))
    .map(({ key }) => `${key} takes no token: if that is meant, add it to WITHOUT_TOKEN in ${TABLE}`);
  expect([...unknown, ...open]).toEqual([]);
  expect(operations.length).toBeGreaterThan(80);
});

test('the holder does see what the others must not', async () => {
  for (const list of ['sites', 'runs', 'requests', 'audit', 'grants']) {
    const headers = { authorization: `Bearer ${scene.holder.token}` };
    expect(await (await fetch(`${gateway.url}/api/v1/${list}`, { headers })).text(), list).toContain(MARK);
  }
});

test.each(CALLERS)('%s: every route refuses what it should, and nothing private leaks or changes', async (caller) => {
  const person = await gateway.addPerson(caller === 'stranger' || caller === 'agent' ? 'admin' : caller);
  const agentId = caller === 'agent' ? (await gateway.addAgent(person.client)).id : undefined;
  // Signing out ends a token, so each call gets its own.
  const newToken = async () =>
    caller === 'stranger'
      ? ''
      : (await issueToken(gateway.parts.db, { memberId: person.id, agentId, name: caller })).token.reveal();
  const signedInVisits = () => scene.portal.seen.filter(sessionOf).length;
  const visits = signedInVisits();
  const faults: string[] = [];
  for (const operation of operations.filter((known) => resourcesOf(known).every(({ prefix }) => ids[prefix]))) {
    faults.push(...(await faultsOf(operation, caller, newToken)).map((fault) => `${operation.key} ${fault}`));
  }
  expect(faults).toEqual([]);
  expect([signedInVisits(), scene.portal.state.signIns]).toEqual([visits, 0]);
});

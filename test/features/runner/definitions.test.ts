import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import type { Client } from '../../../src/client/client.ts';
import { parseDefinitionFile } from '../../../src/features/runner/definition-file.ts';
import { codeOf, useGateway } from '../../support/fixtures.ts';
import { define, grant } from './support.ts';

const gateway = useGateway();
const apply = (text: string | Buffer, by = gateway.owner) =>
  by.call('POST /api/v1/definition-files', { body: Buffer.from(text) });
const addSite = (name: string, by = gateway.owner, shared = false) =>
  by.call('POST /api/v1/sites', { body: { url: `https://${name}.test`, name, shared } });
const grantsOf = async (agent: { id: string }, by = gateway.owner) =>
  (await by.call('GET /api/v1/grants', { query: { agent: agent.id } })).map(({ site, confirmed }) => [
    site.name,
    confirmed,
  ]);

test('a site that is added for a built-in agent is listed too, or the caller is told that it is not', async () => {
  const { agent } = await define(gateway.owner);
  const member = await gateway.addPerson('member');
  const add = (by: typeof member.client, url: string) =>
    by.call('POST /api/v1/sites', { body: { url, agents: [agent.name] } });
  expect((await add(gateway.owner, 'first.test')).warnings).toEqual([]);
  expect((await add(member.client, 'members.test')).warnings).toEqual([expect.stringContaining('definition lists it')]);
  // Listing would put the member's grant on hold.
  expect((await add(gateway.owner, 'later.test')).warnings).toHaveLength(1);
  expect(await gateway.owner.call('GET /api/v1/agents/{id}/definition', { id: agent.id })).toMatchObject({
    connections: [{ site: { name: 'first.test' }, grant: 'read' }],
    unlisted: [{ name: 'later.test' }],
  });
  const grants = await member.client.call('GET /api/v1/grants', { query: { agent: agent.id } });
  expect(grants).toMatchObject([{ confirmed: true, unlisted: true }]);
});

test('listing grants nothing, and taking a site out removes that grant and no other', async () => {
  const [a, b, unlisted] = [await addSite('a'), await addSite('b'), await addSite('unlisted')];
  const file = (sites: string) => `name: digest\ninstructions: Read.\nconnections: [${sites}]\n`;
  const { agent, ...created } = await apply(file('a, b'));
  expect(created).toMatchObject({ change: 'created', connections: [{ grant: 'missing' }, { grant: 'missing' }] });
  expect(await grantsOf(agent)).toEqual([]);

  const other = await gateway.addAgent();
  for (const site of [a, b, unlisted]) await grant(gateway.owner, agent, site);
  await grant(gateway.owner, other, b);
  expect((await apply(file('B, a'))).change).toBe('unchanged');
  expect(await apply(file('a'))).toMatchObject({
    change: 'updated',
    connections: [{ grant: 'read' }],
    removedGrants: [{ name: 'b' }],
    unlisted: [{ name: 'unlisted' }],
  });
  expect(await grantsOf(agent)).toEqual([
    ['a', true],
    ['unlisted', true],
  ]);
  expect(await grantsOf(other)).toEqual([['b', true]]);
});

test("someone else's edit holds private grants, and neither shows nor drops their sites", async () => {
  const { client: creator } = await gateway.addPerson('member');
  const [hidden, common] = [await addSite('hidden', creator), await addSite('common', creator, true)];
  const { agent } = await define(creator, { name: 'theirs', connections: ['hidden', 'common'] });
  const edit = (by: Client, given: object) =>
    apply(stringify({ name: 'theirs', instructions: 'Be brief.', ...given }), by);
  for (const site of [hidden, common]) await grant(creator, agent, site);

  await edit(gateway.owner, { connections: ['common'] });
  await edit(creator, { instructions: 'Mine.', connections: ['hidden', 'common'] });
  expect(await grantsOf(agent, creator)).toEqual([
    ['common', true],
    ['hidden', true],
  ]);

  const edited = await edit(gateway.owner, { instructions: 'Changed.', connections: ['common'] });
  const audit = await gateway.owner.call('GET /api/v1/audit');
  expect(JSON.stringify([edited, audit])).not.toMatch(new RegExp(`hidden|${hidden.id}`));
  expect(await codeOf(edit(gateway.owner, { connections: [hidden.id] }))).toBe('invalid_definition');
  const { connections } = await creator.call('GET /api/v1/agents/{id}/definition', { id: agent.id });
  expect(connections.map(({ grant }) => grant)).toEqual(['read', 'unconfirmed']);

  await grant(creator, agent, hidden);
  expect(await grantsOf(agent, creator)).toEqual([
    ['common', true],
    ['hidden', true],
  ]);
});

test("a member cannot define another's agent, by any route", async () => {
  const { client } = await gateway.addPerson('member');
  const { agent } = await define(gateway.owner);
  const body = { name: agent.name, instructions: 'Mine now.' };
  expect(await codeOf(define(client, body))).toBe('name_taken');
  expect(await codeOf(apply(stringify(body), client))).toBe('forbidden');
  expect(await codeOf(client.call('PUT /api/v1/agents/{id}/definition', { id: agent.id, body }))).toBe('forbidden');
});

test('renaming keeps the agent, and needs a free name', async () => {
  const [{ agent }, other] = [await define(gateway.owner), await define(gateway.owner)];
  const rename = (name: string) =>
    gateway.owner.call('PUT /api/v1/agents/{id}/definition', { id: agent.id, body: { name, instructions: 'Go.' } });
  expect((await rename('renamed')).agent).toEqual({ id: agent.id, name: 'renamed' });
  expect(await codeOf(rename(other.agent.name))).toBe('name_taken');
});

const HEAD = 'name: faulty\ninstructions: Read.\n';

test.each([
  ['', /^Line 1: the file is empty/],
  [`\`\`\`yaml\n${HEAD}\`\`\`\n`, /^Line 1: .*Markdown/],
  [`${HEAD}model:\u00A0local\n`, /^Line 3: .*no-break space/],
  ['- a\n', /^Line 1: must be a set of/],
  ['# An agent\nname: faulty\n', /^Line 2, instructions: this key is missing/],
  [`${HEAD}conections: [a]\n`, /^Line 3, conections: no such key. Use .*connections/],
  [`${HEAD}connections: a\n`, /^Line 3, connections: must be a list/],
  [`${HEAD}connections:\n\n  - nowhere\n`, /^Line 5, connections: There is no site "nowhere"/],
  [`${HEAD}mcpServers:\n  - nowhere\n`, /^Line 4, mcpServers: There is no MCP server/],
  [`${HEAD}limits:\n  steps: 5\n  tokens: 1.500\n`, /^Line 5, limits.tokens: must be a whole number/],
  [`${HEAD}limits:\n\tsteps: 5\n`, /^Line 4: Tabs/],
  [`${HEAD}name: again\n`, /^Line 3: .*unique/],
  [`${HEAD}---\n${HEAD}`, /^Line 3: a second agent/],
  ['name: faulty\ninstructions: Note: this\n', /^Line 2: .* in quotes/],
  ['name: faulty\ninstructions: *always*\n', /^Line 2: .* in quotes/],
  ['name: faulty\ninstructions: Read order #12 and stop\n', /^Line 2, instructions: .*#.* in quotes/],
  [Buffer.from('name: faulty\ninstructions: café\n', 'latin1'), /^Line 2: this is not UTF-8/],
])('the fault in %j is named with its line', async (text, message) => {
  await expect(apply(text)).rejects.toMatchObject({
    code: 'invalid_definition',
    message: expect.stringMatching(message),
  });
  expect(await codeOf(gateway.owner.call('GET /api/v1/agents/{id}', { id: 'faulty' }))).toBe('not_found');
});

test('a file reads the same as Windows saves it, and names stay text', () => {
  const text =
    '\uFEFF---\r\nname: 007\r\ninstructions: |\r\n  Café\r\n  au lait\r\nmodel:\r\nlimits:\r\n  tokens: 200_000 # a day\r\nconnections: [no, 1.10]\r\n---\r\n';
  for (const encoding of ['utf8', 'utf16le'] as const) {
    expect(parseDefinitionFile(Buffer.from(text, encoding)).input).toEqual({
      name: '007',
      instructions: 'Café\nau lait',
      limits: { steps: 60, tokens: 200_000, seconds: 900 },
      connections: ['no', '1.10'],
      mcpServers: [],
    });
  }
});

test('any definition survives being written as YAML', () => {
  const name = fc.stringMatching(/^[!-\-0-~]([ -~]{0,20}[!-~])?$/);
  const definition = fc.record({
    name,
    instructions: fc.array(name, { minLength: 1 }).map((lines) => lines.join('\n')),
    limits: fc.record({ steps: fc.integer({ min: 1, max: 1000 }) }),
    connections: fc.array(name),
  });
  fc.assert(
    fc.property(
      definition,
      (given) => void expect(parseDefinitionFile(Buffer.from(stringify(given))).input).toMatchObject(given),
    ),
  );
});

test('any other text is refused with a line, never with a crash', () => {
  const piece = fc.constantFrom(
    'name:',
    'instructions:',
    'limits:',
    'connections:',
    ...' \n\t-[]{}*&!|>"\'#?,a1',
    '---\n',
    '  ',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      try {
        expect(parseDefinitionFile(Buffer.from(pieces.join(''))).input.name).toBeTruthy();
      } catch (error) {
        expect(error).toMatchObject({ code: 'invalid_definition', message: expect.stringMatching(/^Line [1-9]/) });
      }
    }),
    { numRuns: 500 },
  );
});

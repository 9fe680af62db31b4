import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Client } from '../../../src/client/client.ts';
import { readLocalGateway } from '../../../src/client/local-gateway.ts';
import { LIMITS } from '../../../src/contract/limits.ts';
import { keyporter, start, temporaryFolder } from '../../cli/command.ts';
import { codeOf, useGateway, using } from '../../support/fixtures.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { serve, type TestServer } from '../../support/http.ts';
import { call, startModel } from '../../support/model.ts';
import { startNodes } from '../../support/nodes.ts';
import { contentOf, digest, fileOf, give, handleIn, messageOf, sending } from './support.ts';

const gateway = useGateway();
let site: TestServer;
beforeAll(async () => {
  site = await serve((request, response) =>
    request.url.startsWith('/blob')
      ? sending('application/octet-stream', randomBytes(400_000))(request, response)
      : sending('text/csv', 'item,total\nTea,7\n')(request, response),
  );
});
afterAll(() => site.close());
const connect = (to = gateway) => to.connect({ url: site.url, engine: 'basic', name: `site-${Math.random()}` });

test('what an agent writes comes back byte for byte, is sealed, and stays out of the transcript', async () => {
  const { agent, read } = await connect();
  const mcp = await using(gateway.mcp(agent.token));
  const bytes = randomBytes(2_000_000);
  const put = async (input) => (await mcp.callTool({ name: 'put_file', arguments: input })).content[0].text;
  expect(await put({ name: '../../a\r\nb.bin', base64: bytes.toString('base64') })).toBe(
    'Kept as file1 "a__b.bin" (1.9 MB).',
  );
  expect(await put({ name: 'Größe "x".txt', text: 'Unmistakable é\r\n' })).toContain('file2');
  expect(await put({ name: 'empty', text: '' })).toContain('(0 bytes)');
  const [empty, text, binary] = await gateway.owner.call('GET /api/v1/files', { query: { agent: agent.id } });
  expect(digest(await contentOf(gateway.owner, binary.id))).toBe(digest(bytes));
  expect((await contentOf(gateway.owner, empty.id)).length).toBe(0);
  const response = await fetch(`${gateway.url}/api/v1/files/${text.id}/content`, {
    headers: { authorization: `Bearer ${gateway.ownerToken.reveal()}` },
  });
  expect(await response.text()).toBe('Unmistakable é\r\n');
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': `attachment; filename="Gr__e _x_.txt"; filename*=UTF-8''Gr%C3%B6%C3%9Fe%20%22x%22.txt`,
    'x-content-type-options': 'nosniff',
  });
  const steps = await gateway.owner.call('GET /api/v1/runs/{id}/transcript', { id: `${text.runId}` });
  expect(JSON.stringify(steps).length).toBeLessThan(2000);
  expect(gateway.storedText()).not.toMatch(/Unmistakable|Größe|VW5taXN0YWthYmxl/);
  expect(await codeOf(read('file1', { run: 'another' }))).toBe('not_found');
});

test.each([
  [{}, 'invalid_request'],
  [{ text: 'a', base64: 'YQ==' }, 'invalid_request'],
  [{ base64: 'not base64!' }, 'invalid_request'],
  [{ base64: 'YWJjZ' }, 'invalid_request'],
  [{ text: 'x'.repeat(LIMITS.putFileBytes + 1) }, 'request_too_large'],
])('put_file refuses bad input %#', async (input, code) => {
  expect(await codeOf((await connect()).tool('put_file', { name: 'a.txt', ...input }))).toBe(code);
});

test('only put_file may send more than any other request', async () => {
  const { agent, tool } = await connect();
  const input = { url: 'put_file'.repeat(200_000) };
  expect(await codeOf(tool('authenticated_fetch', input))).toBe('request_too_large');
  const mcp = await using(gateway.mcp(agent.token));
  await expect(mcp.callTool({ name: 'authenticated_fetch', arguments: input })).rejects.toThrow('request_too_large');
});

test("a member's file reaches their own runs of that agent, and nobody else's", async () => {
  const { agent, tool, read } = await connect();
  const { handle, id } = await give(gateway.owner, 'rows.csv', 'a,b\n1,Zebra\n', { agent: agent.name });
  const labelled = await give(gateway.owner, 'job.txt', 'For one job', { agent: agent.name, run: 'job' });
  const listed = (await tool('list_sites')).text;
  expect(listed).toContain(`Files from your user: ${handle} "rows.csv" (12 bytes).`);
  expect(await read(`${handle}`)).toContain('Zebra');
  expect(await read(`${labelled.handle}`, { run: 'job' })).toContain('For one job');
  expect(await codeOf(read(`${labelled.handle}`))).toBe('not_found');
  expect(await codeOf((await connect()).read(`${handle}`))).toBe('not_found');
  const admin = await gateway.addPerson('admin');
  const asAdmin = { id: agent.id, tool: 'authenticated_fetch', body: { url: handle } };
  expect(await codeOf(admin.client.call('POST /api/v1/agents/{id}/tools/{tool}', asAdmin))).toBe('not_found');
  expect(await codeOf(contentOf(admin.client, id))).toBe('not_found');
  await gateway.owner.call('DELETE /api/v1/files/{id}', { id });
  expect(await messageOf(read(`${handle}`))).toMatch(/^file_gone: .*A member has deleted it/);
});

test("a site's file is of no use to an agent whose grant is gone, and the member still gets it", async () => {
  const { agent, site: added, read } = await connect();
  expect(await read(`${site.url}/totals`)).toContain('Kept as file1 "totals.csv"');
  expect(await read(`${site.url}/totals`)).toContain('Kept as file1 ');
  expect(await read('file1')).toContain('Tea');
  await gateway.owner.call('DELETE /api/v1/agents/{id}/grants/{siteId}', { id: agent.id, siteId: added.id });
  expect(await messageOf(read('file1'))).toMatch(/^grant_missing: file1 came from a site/);
  expect(`${await contentOf(gateway.owner, (await fileOf(gateway.owner, agent.id, 'file1')).id)}`).toContain('Tea');
});

test('fetched files make room and say so, and no other file does', async () => {
  const small = await using(startTestGateway({ KEYPORTER_FILE_SPACE: '1' }));
  const { read, tool } = await connect(small);
  for (const count of [1, 2, 3]) expect(handleIn(await read(`${site.url}/blob`))).toBe(`file${count}`);
  expect(await messageOf(read('file1'))).toMatch(/^file_gone: file1 is gone. It made room/);
  expect(await codeOf(give(small.owner, 'large', randomBytes(2 ** 20 + 1)))).toBe('limit_reached');
  expect(await codeOf(read('file2'))).toBe('unsupported_content');
  await tool('put_file', { name: 'own', text: 'x'.repeat(900_000) });
  expect(await messageOf(read(`${site.url}/blob`))).toMatch(/not kept.*no room.*keyporter file rm/);
  expect(await read('file4', { max_tokens: 100 })).toContain('xxx');
});

test('an old file is deleted, and its handle says so', async () => {
  const brief = await using(startTestGateway({ KEYPORTER_FILE_KEEP: '200ms' }));
  const { read, tool } = await connect(brief);
  await tool('put_file', { name: 'a.txt', text: 'Soon gone' });
  await expect.poll(() => brief.parts.db.selectFrom('fileParts').selectAll().execute()).toEqual([]);
  expect(await messageOf(read('file1'))).toMatch(/^file_gone: .*for its age/);
});

test('the command starts a run with a file, whose model is told, and gets what the run wrote after its end', async () => {
  const { agent, site: added } = await connect();
  const model = await using(
    startModel([
      ({ task }) => call('authenticated_fetch', { url: handleIn(task) }),
      ({ last }) => call('put_file', { name: '.answer.txt', text: last.includes('Okapi') ? 'Seen' : last }),
    ]),
  );
  const body = {
    name: agent.name,
    instructions: 'Do it.',
    model: await model.connect(gateway.owner),
    connections: [added.id],
  };
  await gateway.owner.call('PUT /api/v1/agents/{id}/definition', { id: agent.id, body });
  const [folder, env] = [temporaryFolder(), { KEYPORTER_HOME: gateway.home }];
  writeFileSync(join(folder, 'in, put.txt'), 'Okapi');
  const [run] = (
    await keyporter(['run', agent.name, 'Read it', '--file', join(folder, 'in, put.txt'), '--json'], env)
  ).json().runs;
  expect(run.status).toBe('succeeded');
  expect(model.prompts[0].task).toContain('file1 "in, put.txt" (5 bytes)');
  const [listed, got, unclear, late] = await Promise.all([
    keyporter(['file', 'ls', '--run', run.id], env),
    keyporter(['file', 'get', 'file2', '--run', run.id, '-o', join(folder, 'out')], env),
    keyporter(['file', 'get', 'file1'], env),
    keyporter(['file', 'put', '-', '--name', 'late', '--run', run.id], env, 'Late'),
  ]);
  expect(listed.stdout).toMatch(/file2 +\.answer\.txt .*\n.*file1 +in, put\.txt/);
  expect([got.status, readFileSync(join(folder, 'out'), 'utf8')]).toEqual([0, 'Seen']);
  expect(unclear.stderr).toContain('Several files fit');
  expect(late.stderr).toContain('That run has ended');
});

test('a persona uses its files as they are, and none is stored with its details', async () => {
  const text = 'I am Wilhelmina Quarterstaff';
  const model = await using(
    startModel([
      call('put_file', { name: 'Wilhelmina Quarterstaff.txt', text }),
      call('put_file', { name: 'cv.bin', base64: Buffer.from(`\0${text}`).toString('base64') }),
      call('authenticated_fetch', { url: 'file1' }),
      call('report_outcome', { goal: 'reached', summary: 'Done' }),
    ]),
  );
  const { owner } = gateway;
  const persona = { name: 'Applicant', goal: 'Apply', details: { name: 'Wilhelmina Quarterstaff' } };
  await owner.call('POST /api/v1/personas', { body: persona });
  const body = { target: site.url, personas: ['Applicant'], model: await model.connect(owner) };
  const [{ id }] = (await owner.call('POST /api/v1/runs', { body })).runs;
  await owner.call('GET /api/v1/runs/{id}', { id, query: { wait: 30 } });
  expect(model.prompts.at(-1)?.last).toContain(text);
  const [binary, plain] = await owner.call('GET /api/v1/files', { query: { run: id } });
  expect(plain).toMatchObject({ name: '***.txt', masked: true });
  expect(`${await contentOf(owner, plain.id)}`).toBe('I am ***');
  expect(await messageOf(contentOf(owner, binary.id))).toContain("a persona's details");
});

test('a file outlasts kill -9, a key rotation, and a backup and restore', async () => {
  const folder = temporaryFolder();
  const env = { KEYPORTER_HOME: join(folder, 'home'), KEYPORTER_PORT: '0', KEYPORTER_SMTP_PORT: '0' };
  const serving = async () => {
    const child = start(['serve'], env);
    await expect.poll(() => readLocalGateway(env.KEYPORTER_HOME)?.pid, { timeout: 30_000 }).toBe(child.pid);
    const kill = () => child.kill('SIGKILL') && once(child, 'exit');
    return { kill, owner: new Client({ url: '', ...readLocalGateway(env.KEYPORTER_HOME) }) };
  };
  const bytes = randomBytes(1_200_000);
  const first = await serving();
  const { id } = await give(first.owner, 'kept.bin', bytes);
  await first.kill();
  const second = await serving();
  expect(await keyporter(['key', 'rotate', '--yes'], env)).toMatchObject({ status: 0 });
  expect(await keyporter(['backup', join(folder, 'backup')], env)).toMatchObject({ status: 0 });
  await second.owner.call('DELETE /api/v1/files/{id}', { id });
  await second.kill();
  expect(await keyporter(['restore', join(folder, 'backup'), '--replace'], env)).toMatchObject({ status: 0 });
  const third = await serving();
  expect(digest(await contentOf(third.owner, id))).toBe(digest(bytes));
  await third.kill();
});

test('nodes that share a PostgreSQL number and find the same files', async () => {
  const nodes = await startNodes(2);
  const { agent } = await connect(nodes[0]);
  const tool = (place: number, name: string, input) => nodes[place % 2].clientFor(agent.token).tool(name, input);
  const puts = [0, 1, 2, 3].map((place) =>
    tool(place, 'put_file', { name: 'a.txt', text: `Text ${place} `.repeat(99_000) }),
  );
  const handles = (await Promise.all(puts)).map(({ text }) => handleIn(text));
  expect(handles.toSorted()).toEqual(['file1', 'file2', 'file3', 'file4']);
  expect((await tool(1, 'authenticated_fetch', { url: handles[2] })).text).toContain('Text 2');
  expect(await nodes[1].owner.call('GET /api/v1/files')).toHaveLength(4);
});

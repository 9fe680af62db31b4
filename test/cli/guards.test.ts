import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findConnection } from '../../src/cli/connection.ts';
import { serve } from '../support/http.ts';
import { BIN, keyporter, localTo, start, temporaryFolder } from './command.ts';

/** A server in the gateway's place, for what a real one never does. */
async function standIn(handle) {
  const server = await serve(handle);
  onTestFinished(() => server.close());
  return server;
}

const answering = (value) =>
  standIn((_, response) => response.setHeader('content-type', 'application/json').end(JSON.stringify(value)));

describe('tokens', () => {
  test('where `keyporter` is not on the PATH, a hint names the command as it can be run', async () => {
    const { stderr } = await keyporter(['site', 'ls'], { PATH: temporaryFolder() });
    expect(stderr).toContain(`\`node ${BIN} serve\``);
  });

  test("the local owner's token goes to the local gateway only", async () => {
    const [local, other] = [await answering([]), await answering([])];
    const env = localTo(local.url);
    expect((await keyporter(['site', 'ls', '--gateway', other.url], env)).stderr).toContain('(unauthenticated)');
    await keyporter(['--gateway', other.url, 'site', 'ls'], { ...env, KEYPORTER_TOKEN: 'given' });
    await keyporter(['site', 'ls', '--gateway', `${local.url}/`], env);
    expect(other.seen.map(({ headers }) => headers.authorization)).toEqual(['Bearer given']);
    expect(local.seen.map(({ headers }) => headers.authorization)).toEqual(['Bearer owner-token']);
  });

  test.each([
    ['http://gateway.example.com', 'https_required'],
    ['http://127.0.0.1.example.com', 'https_required'],
    ['http://10.0.0.5:8787', 'https_required'],
    ['https://me:pw@gateway.example.com', 'credentials_in_url'],
    ['localhost:8787', 'invalid_url'],
    ['', 'invalid_url'],
  ])('--gateway "%s" is refused', (url, code) => {
    const env = { KEYPORTER_HOME: temporaryFolder(), KEYPORTER_TOKEN: 'given' };
    expect(() => findConnection(url, env)).toThrow(expect.objectContaining({ code }));
  });

  test('a redirect is not followed', async () => {
    const other = await answering([]);
    const local = await standIn((_, response) => response.writeHead(307, { location: other.url }).end());
    expect((await keyporter(['site', 'ls'], localTo(local.url))).stderr).toContain('(gateway_unreachable)');
    expect(other.seen).toEqual([]);
  });
});

describe('failures', () => {
  test('name the code and the next step, and are problems under --json', async () => {
    const plain = await keyporter(['site', 'ls']);
    expect(plain).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/gateway_unreachable.*keyporter(\.js)? serve/),
    });
    expect((await keyporter(['--json', 'site', 'ls'])).json()).toMatchObject({
      code: 'gateway_unreachable',
      status: 503,
    });
    expect((await keyporter(['site', 'add', '--json'])).json()).toMatchObject({ code: 'invalid_request' });
  });

  test('do not repeat a secret that was typed as an argument', async () => {
    for (const args of [
      ['set-login', 'shop', '--password=hunter2'],
      ['import', 'shop', 'Cookie: id=hunter2'],
    ]) {
      const { status, stdout, stderr } = await keyporter(['site', ...args], localTo((await answering({})).url));
      expect(status).toBe(1);
      expect(stdout + stderr).not.toContain('hunter2');
    }
  });

  test('help is none', async () => {
    expect(await keyporter(['site', '--help'])).toMatchObject({ status: 0, stderr: '' });
  });
});

test('a page cannot send escapes to the terminal', async () => {
  const text = 'Total\x1b]52;c;aGk=\x07\x9b2J\rpaid';
  const env = localTo((await answering({ text })).url);
  const read = ['read', 'https://shop.test/', '--agent', 'a'];
  const [plain, json] = [await keyporter(read, env), await keyporter([...read, '--json'], env)];
  expect(plain.stdout).toContain('Total');
  expect((plain.stdout + json.stdout).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  expect(json.json()).toEqual({ text });
});

describe('read -o', () => {
  const save = (file) => ['read', 'https://shop.test/a.pdf', '-o', file];

  test('keeps the old file when the download breaks off', async () => {
    const gateway = await standIn((_, response) => response.write('half', () => response.destroy()));
    const folder = temporaryFolder();
    writeFileSync(join(folder, 'a.pdf'), 'old');
    expect((await keyporter(save(join(folder, 'a.pdf')), localTo(gateway.url))).stderr).toContain(
      'gateway_unreachable',
    );
    expect(readdirSync(folder)).toEqual(['a.pdf']);
    expect(readFileSync(join(folder, 'a.pdf'), 'utf8')).toBe('old');
  });

  test('leaves nothing when it is interrupted', async () => {
    const gateway = await standIn((_, response) => response.write('half'));
    const folder = temporaryFolder();
    const child = start(save(join(folder, 'a.pdf')), localTo(gateway.url));
    await expect.poll(() => readdirSync(folder), { timeout: 20_000 }).toHaveLength(1);
    child.kill('SIGINT');
    await once(child, 'exit');
    expect(readdirSync(folder)).toEqual([]);
  });

  test('replaces nothing but a file', async () => {
    const gateway = await standIn((_, response) => response.write('endless'));
    expect((await keyporter(save(temporaryFolder()), localTo(gateway.url))).stderr).toContain('folder or a device');
  });
});

test('doctor works with no gateway, and finds a file that others can read', async () => {
  const gone = await answering({});
  await gone.close();
  const env = localTo(gone.url);
  chmodSync(join(env.KEYPORTER_HOME, 'gateway.json'), 0o644);
  const result = await keyporter(['doctor', '--json'], env);
  expect(result.status).toBe(1);
  expect(result.json()).toMatchObject([
    { name: 'node', ok: true },
    { name: 'home', ok: false, detail: expect.stringMatching(/chmod go= .*gateway\.json/) },
    { name: 'gateway', ok: false, detail: expect.stringMatching(/keyporter(\.js)? serve/) },
    { name: 'chromium', ok: true, detail: expect.stringMatching(/Chrome\/\d.* starts, with/) },
  ]);
});

import { randomBytes } from 'node:crypto';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { TOTP } from 'otpauth';
import { beforeAll, describe, expect, test } from 'vitest';
import type { Step } from '../../src/contract/steps.ts';
import { startTestGateway } from '../support/gateway.ts';
import { type AnyAppName, type App, bringUp, dataFile } from './app.ts';

const id = randomBytes(4).toString('hex');
const PYTHON = 'def total(rows):\n    if rows:\n        return sum(row["n"] for row in rows)\n    return 0\n';
const LONG = Array.from({ length: 500 }, (_, n) => `def f${n}():\treturn ${n}\n`).join('');

/** An agent that may act in an application, through a real MCP client. Every call must succeed. */
function useAgent(name: AnyAppName) {
  const agent = {} as { app: App; call(tool: string, input: object): Promise<string> };
  beforeAll(async () => {
    const app = await bringUp(name);
    // A code is good only once, and another test may have used the current one.
    if (app.totpSecret) await setTimeout(new TOTP().remaining());
    const gateway = await startTestGateway();
    const { agent: holder } = await gateway.connect({ url: app.protectedUrl, login: app.login }, { access: 'act' });
    const mcp = await gateway.mcp(holder.token);
    agent.app = app;
    agent.call = async (tool, input) => {
      const { content, isError } = await mcp.callTool({ name: tool, arguments: { ...input } });
      const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
      expect(isError, text).toBeFalsy();
      return text;
    };
    return async () => {
      await mcp.close();
      await gateway.close();
      await app.close();
    };
  });
  return {
    agent,
    open: (path: string, find?: string) => agent.call('browser_open', { url: agent.app.url + path, find }),
    act: (...steps: Step[]) => agent.call('browser_act', { steps }),
  };
}

describe('Gitea', () => {
  const { agent, open, act } = useAgent('gitea');
  const repo = `/alice/edits-${id}`;
  const api = async (path: string, body?: object) => {
    const { url, username, password, totpSecret } = agent.app;
    const headers = {
      'content-type': 'application/json',
      authorization: `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`,
      'x-gitea-otp': new TOTP({ secret: totpSecret }).generate(),
    };
    const reply = await fetch(new URL(path, `${url}/api/v1/`), {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
    });
    expect(reply.ok).toBe(true);
    return reply;
  };
  const stored = async (path: string) => (await api(`repos${repo}/raw/${path}`)).text();
  beforeAll(async () => {
    await api('user/repos', { name: `edits-${id}`, private: true, auto_init: true });
    for (const name of ['bug', 'bug fix', 'docs'])
      await api(`repos${repo}/labels`, { name, color: '#ee0701', description: 'A label' });
    await api(`repos${repo}/issues`, { title: 'First' });
    await api(`repos${repo}/contents/long.py`, { content: btoa(LONG) });
  });

  test('commits an indented file from the editor', async () => {
    await open(`${repo}/_new/main`);
    await act(
      { action: 'type', ref: 'Name your file…', text: 'src/calc.py' },
      { action: 'type', ref: 'Editor content', text: PYTHON },
      { action: 'click', ref: 'Commit Changes' },
    );
    expect(await stored('src/calc.py')).toBe(PYTHON);
  });

  test('changes one line of a 500-line file', async () => {
    expect(await open(`${repo}/_edit/main/long.py`, 'f431')).toContain('def f431():\treturn 431');
    await act(
      { action: 'replace', ref: 'Editor content', old: 'return 431', text: 'return ("changed")' },
      { action: 'click', ref: 'Commit Changes' },
    );
    expect(await stored('long.py')).toBe(LONG.replace('return 431', 'return ("changed")'));
  });

  test('sets two labels and an assignee', async () => {
    await open(`${repo}/issues/1`);
    expect(await act({ action: 'select', ref: 'Labels', text: 'bug' })).toContain('still open');
    await act(
      { action: 'select', ref: 'Labels', text: 'docs' },
      { action: 'select', ref: 'Assignees', text: 'alice' },
      { action: 'press', text: 'Escape' },
    );
    expect(await (await api(`repos${repo}/issues/1`)).json()).toMatchObject({
      labels: [{ name: 'bug' }, { name: 'docs' }],
      assignees: [{ login: 'alice' }],
    });
  });

  test('attaches a file that the agent wrote', async () => {
    const handle = /file\d+/.exec(
      await agent.call('put_file', { name: 'notes.txt', text: 'Written by the agent\n' }),
    )?.[0];
    await open(`${repo}/issues/1`);
    await act(
      { action: 'type', ref: 'Leave a comment', text: 'My notes' },
      { action: 'upload', ref: 'Drop files or click here to upload.', text: handle },
      { action: 'click', ref: 'Comment' },
    );
    const [{ body, assets }] = await (await api(`repos${repo}/issues/1/comments`)).json();
    expect([body, assets[0].name]).toEqual(['My notes', 'notes.txt']);
    expect(await (await api(assets[0].browser_download_url)).text()).toBe('Written by the agent\n');
  });
});

describe('DokuWiki', () => {
  const { open, act } = useAgent('dokuwiki');

  test('adds a line to a long page', async () => {
    const file = dataFile('dokuwiki', `pages/private/long-${id}.txt`);
    const page = Array.from({ length: 400 }, (_, n) => `  * Point ${n} of a long plan, with “quotes”`).join('\n');
    writeFileSync(file, page);
    chmodSync(file, 0o666);
    expect(await open(`/doku.php?id=private:long-${id}&do=edit`)).toContain('[Save]');
    await act({ action: 'append', ref: 'wikitext', text: '\n  * One more' }, { action: 'click', ref: 'Save' });
    expect(readFileSync(file, 'utf8')).toBe(`${page}\n  * One more`);
  });
});

describe('code-server', () => {
  const { agent, act } = useAgent('code-server');

  test('edits and saves a file', async () => {
    const name = `edit-${id}.py`;
    const file = dataFile('code-server', `project/${name}`);
    writeFileSync(file, LONG);
    chmodSync(file, 0o666);
    await agent.call('browser_open', { url: agent.app.protectedUrl });
    const ref = /\((e\d+) editor/.exec(
      await act({ action: 'click', ref: name }, { action: 'wait', text: 'def f499' }),
    )?.[1];
    await act(
      { action: 'replace', ref, old: 'def f431():\treturn 431\n', text: PYTHON },
      { action: 'append', ref, text: '# End\n' },
      { action: 'press', text: 'Control+s' },
    );
    await expect
      .poll(() => readFileSync(file, 'utf8'))
      .toBe(`${LONG.replace('def f431():\treturn 431\n', PYTHON)}# End\n`);
  });
});

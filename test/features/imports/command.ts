import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { shellWord } from '../../../src/cli/output.ts';
import { findChromiums } from '../../../src/engines/chromium/find-chromium.ts';
import { start, temporaryFolder } from '../../cli/command.ts';
import { type Display, NO_OUTSIDE_NAMES } from './display.ts';

export const PATIENTLY = { timeout: 40_000 };

/** Starts `keyporter site capture`. Its Chrome also listens on a loopback port, through which the test acts in it. */
export function startCapture(display: Display, args: string[], env: object) {
  const temporary = temporaryFolder();
  const wrapper = join(temporaryFolder(), 'chrome');
  const words = [findChromiums({ visible: true })[0], ...NO_OUTSIDE_NAMES, '--remote-debugging-port=0'].map(shellWord);
  writeFileSync(wrapper, `#!/bin/sh\nexec ${words.join(' ')} "$@"\n`, { mode: 0o700 });
  const settings = { ...display.env, TMPDIR: temporary, KEYPORTER_BROWSER: wrapper, ...env };
  const child = start(['site', 'capture', ...args], settings);
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => (output.stdout += chunk));
  child.stderr.on('data', (chunk) => (output.stderr += chunk));
  const profiles = () => readdirSync(temporary);
  const says = (text: string) => expect.poll(() => output.stderr, PATIENTLY).toContain(text);
  return {
    child,
    says,
    profiles,
    pressEnter: () => child.stdin.write('\n'),
    ended: once(child, 'close').then(([status]) => ({ status, ...output })),
    async page() {
      await says('press Enter');
      const [port] = readFileSync(join(temporary, profiles()[0] ?? '', 'DevToolsActivePort'), 'utf8').split('\n');
      const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
      onTestFinished(() => browser.close());
      const find = () =>
        browser
          .contexts()
          .flatMap((context) => context.pages())
          .find((page) => /^http/.test(page.url()));
      await expect.poll(find, PATIENTLY).toBeDefined();
      return find() as Page;
    },
  };
}

import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { EMPTY_SESSION } from '../../../src/contract/session.ts';
import { environmentFor } from '../../../src/engines/chromium/environment.ts';
import { findChromiums } from '../../../src/engines/chromium/find-chromium.ts';
import { BrowserPool, type PoolOptions } from '../../../src/engines/chromium/pool.ts';
import { failedStart, installAdvice, noneStarted } from '../../../src/engines/chromium/start-advice.ts';
import type { System } from '../../../src/engines/chromium/system.ts';
import { tryChromium } from '../../../src/engines/chromium/try-chromium.ts';
import { temporaryFolder } from '../../cli/command.ts';
import { dialOnly, judgeOnly } from '../../support/browser.ts';
import { click, site, visit } from './pages.ts';

const [BEST] = findChromiums();
const [FULL] = findChromiums({ visible: true });
const { PATH } = process.env;

/** As Debian's Chromium 156 says it to an ordinary user who is denied user namespaces. */
const NO_SANDBOX =
  '[0103/014102.697390:ERROR:content/browser/zygote_host/zygote_host_impl_linux.cc:130] No usable sandbox! If this is a ' +
  'Debian system, please install the chromium-sandbox package to solve this problem.';
const NO_LIBRARY = 'chrome: error while loading shared libraries: libnss3.so: cannot open shared object file';

const linux = (distributions: string, more: Partial<System> = {}): System => ({
  platform: 'linux',
  distributions: distributions.split(' '),
  inContainer: false,
  restrictedByAppArmor: false,
  ...more,
});
const UBUNTU = linux('ubuntu debian', { restrictedByAppArmor: true });

afterEach(() => void vi.unstubAllEnvs());

/** A machine whose only browsers are the scripts that are put in it. */
function machine() {
  const root = temporaryFolder();
  const places = { PATH: 'bin', PLAYWRIGHT_BROWSERS_PATH: 'cache', HOME: 'home', TMPDIR: 'tmp' };
  for (const [name, folder] of Object.entries(places)) {
    mkdirSync(join(root, folder));
    vi.stubEnv(name, join(root, folder));
  }
  vi.stubEnv('KEYPORTER_BROWSER', undefined);
  function put(name: string, script = '') {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `#!/bin/sh\nexport PATH='${PATH}'\n${script}\n`, { mode: 0o755 });
    return path;
  }
  return { root, put };
}

function poolOf(options?: PoolOptions) {
  const pool = new BrowserPool(options);
  onTestFinished(() => pool.close());
  return pool;
}

describe.runIf(process.platform === 'linux')('on a machine', () => {
  test('the shell comes first and a snap last, each program once, and a named one alone', () => {
    const { root, put } = machine();
    expect(() => findChromiums()).toThrow(/No Chromium was found. Install one/);
    const shell = put('cache/chromium_headless_shell-1200/linux/headless_shell');
    const [snap, chrome] = [
      put('bin/chromium-browser', 'exec /snap/bin/chromium "$@"'),
      put('bin/google-chrome-stable'),
    ];
    symlinkSync(chrome, join(root, 'bin/google-chrome'));
    expect(findChromiums()).toEqual([shell, chrome, snap]);
    expect(findChromiums({ visible: true })).toEqual([chrome, snap]);
    expect(findChromiums({ setting: 'chromium-browser' })).toEqual([snap]);
    expect(() => findChromiums({ setting: root })).toThrow(/KEYPORTER_BROWSER/);
  });

  test('one that is denied its sandbox is passed over, once, and never tried with other flags', async () => {
    const { root, put } = machine();
    const denied = put('bin/chromium-headless-shell', `echo "$#" >> ${root}/tries; echo '${NO_SANDBOX}' >&2`);
    const works = put('bin/headless_shell', `echo "$#" >> ${root}/tries; env > ${root}/env; exec ${BEST} "$@"`);
    vi.stubEnv('KEYPORTER_MASTER_KEY', 'planted');
    const pool = poolOf();
    expect(await pool.examine()).toMatch(new RegExp(`^${works} .* ${denied} did not start \\(No usable sandbox\\)`));
    process.kill(-Number(pool.counts.pid), 'SIGKILL');
    await expect.poll(() => pool.counts.pid, { timeout: 20_000 }).toBeUndefined();
    await pool.context();
    const tries = readFileSync(join(root, 'tries'), 'utf8').trim().split('\n');
    expect(tries).toEqual(Array(3).fill(tries[0]));
    expect(readFileSync(join(root, 'env'), 'utf8')).not.toContain('planted');
  });

  test('when none starts, each is named with its cause, and a named one has no stand-by', async () => {
    const { put } = machine();
    put('bin/chromium', `echo '${NO_SANDBOX}' >&2`);
    put('bin/google-chrome', `echo '${NO_LIBRARY}' >&2; exit 127`);
    await expect(tryChromium()).rejects.toThrow(/chromium did not start \(No usable.*google-chrome .*libnss3\.so\)/);
    const executablePath = put('hangs', 'sleep 60');
    const pool = poolOf({ executablePath, timeoutMs: 50 });
    const opening = pool.open({ state: EMPTY_SESSION, judge: judgeOnly([]), dial: dialOnly([]) });
    await expect(opening).rejects.toThrow(/^\S+hangs did not answer\. Check/);
    expect(pool.counts.open).toBe(0);
  });

  const PRIVATE_MOUNTS = 'unshare --map-current-user --keep-caps --mount';

  // A stand-in for snapd: the real browser, with a temporary folder of its own.
  test.runIf(spawnSync(`${PRIVATE_MOUNTS} mount -t tmpfs none /mnt`, { shell: true }).status === 0)(
    'a snap gets a folder that it shares, so downloads arrive, and any other confined browser is refused',
    async () => {
      const { root, put } = machine();
      const inside = `mount -t tmpfs none ${root}/tmp && cd ${root}/tmp && exec setpriv --ambient-caps -all ${FULL} "$@"`;
      const confined = `exec ${PRIVATE_MOUNTS} sh -c '${inside}' sh "$@"`;
      await expect(tryChromium([put('jailed', confined)])).rejects.toThrow(/does not see the folder/);

      symlinkSync(put('usr/snap', confined), join(root, 'bin/chromium'));
      const server = await site({ '/': '<a href="data:,paid" download="orders.csv">Orders</a>' });
      const browser = await poolOf().open({
        state: EMPTY_SESSION,
        judge: judgeOnly([server]),
        dial: dialOnly([server]),
      });
      await visit(browser.tab, server.url);
      await click(browser.tab, 'a');
      await expect
        .poll(() => browser.takeDownloads().map(({ bytes }) => `${bytes}`), { timeout: 20_000 })
        .toEqual(['paid']);
    },
  );
});

test.each<[string, System, RegExp]>([
  [NO_SANDBOX, UBUNTU, /AppArmor.*Chrome's \.deb/],
  [NO_SANDBOX, { ...UBUNTU, inContainer: true }, /container.*seccomp/],
  [NO_SANDBOX, linux('debian'), /max_user_namespaces.*apt install chromium-sandbox/],
  ['Failed to move to new namespace: PID namespaces supported', linux('fedora'), /unprivileged_userns_clone\.$/],
  [NO_LIBRARY, UBUNTU, /libnss3\.so.*install-deps/],
  [NO_LIBRARY, linux('arch'), /your system's own Chromium/],
  ["Command '/usr/bin/chromium-browser' requires the chromium snap to be installed.", UBUNTU, /snap install/],
  ['/system.slice/keyporter.service is not a snap cgroup', UBUNTU, /login session/],
  [
    'WARNING:sandbox/policy/linux/sandbox_linux.cc\nFATAL:a.cc] Broken\n#0 0x1',
    linux('rocky rhel fedora'),
    /Broken.*dnf/,
  ],
])('the advice fits the system: %#', (output, system, advice) => {
  const { message } = noneStarted([failedStart('chrome', output, 'unknown')], system, false);
  expect(message).toMatch(advice);
  expect(message).not.toContain('--no-sandbox');
});

test('a download is not advised where AppArmor would stop it', () => {
  expect(installAdvice(UBUNTU, false)).not.toContain('playwright');
  expect(installAdvice(linux('debian'), false)).toMatch(/chromium-headless-shell.*playwright/);
});

test('any output gives a short error on one line', () => {
  const output = fc.array(
    fc.oneof(fc.string({ size: 'large' }), fc.constantFrom(NO_SANDBOX, NO_LIBRARY, '\n', '\r\n')),
  );
  fc.assert(
    fc.property(output, (parts) => {
      const { message } = noneStarted([failedStart('chrome', parts.join(''), 'unknown')], UBUNTU, false);
      expect(message).toMatch(/^.{1,500}$/);
    }),
  );
});

test('a browser gets what its system needs, a window the desktop too, and neither gets a key', () => {
  const system = { Path: '1', SYSTEMROOT: '1', 'ProgramFiles(x86)': '1', LOCALAPPDATA: '1', LC_ALL: '1' };
  const desktop = { DISPLAY: '1', XDG_RUNTIME_DIR: '1', https_proxy: '1' };
  const secrets = { KEYPORTER_MASTER_KEY: '1', keyporter_token: '1', AWS_SECRET_ACCESS_KEY: '1', SSLKEYLOGFILE: '1' };
  const env = { ...system, ...desktop, ...secrets };
  expect(environmentFor(env, { visible: false, isSnap: false })).toEqual(system);
  expect(environmentFor(env, { visible: true, isSnap: false })).toEqual({ ...system, ...desktop });
  const proxies = {
    HTTPS_PROXY: 'http://me:p@ss@proxy:1',
    all_proxy: 'me:pass@proxy:1',
    KEYPORTER_PROXY: 'me:pass@own',
  };
  expect(environmentFor(proxies, { visible: false, isSnap: false })).toEqual({});
  expect(environmentFor(proxies, { visible: true, isSnap: false })).toEqual({
    HTTPS_PROXY: 'http://proxy:1',
    all_proxy: 'proxy:1',
  });
});

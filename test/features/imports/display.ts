import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll } from 'vitest';

/** Flags for a person's browser under test: only loopback resolves, by any name under localhost. */
export const NO_OUTSIDE_NAMES = [
  '--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  '--no-proxy-server',
];

/** An X server for a test file. */
export function useDisplay() {
  // xdotool's --sync has no deadline of its own.
  const run = (program: string, args: string[]) =>
    promisify(execFile)(program, args, { env: { ...process.env, ...display.env }, timeout: 10_000 });
  const display = {
    env: { DISPLAY: '', WAYLAND_DISPLAY: '' },
    /** A person's hands, for what lies outside any page. */
    xdotool: async (...args: string[]) => (await run('xdotool', args)).stdout.trim(),
    /** Saves the whole screen when SCREENSHOTS names a folder. It takes ImageMagick. */
    async picture(name: string) {
      const folder = process.env.SCREENSHOTS;
      if (folder) await run('import', ['-window', 'root', join(folder, `${name}.png`)]);
    },
  };
  let stop = () => {};
  beforeAll(async () => {
    const server = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1400x900x24', '-nolisten', 'tcp', '-noreset']);
    stop = () => void server.kill();
    display.env.DISPLAY = `:${String(await once(server.stdout, 'data')).trim()}`;
  });
  afterAll(() => stop());
  return display;
}

export type Display = ReturnType<typeof useDisplay>;

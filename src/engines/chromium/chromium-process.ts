import { type ChildProcess, spawn } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { KeyporterError } from '../../contract/errors.ts';
import { CdpConnection } from './cdp.ts';
import { browserClosed } from './failures.ts';

export interface ProcessOptions {
  executablePath: string;
  /** How long a command may take. */
  timeoutMs: number;
  flags(folder: string): string[];
  preferences: object;
  /** The names of the environment variables that it is given. */
  inherits: RegExp;
  visible?: true;
}

/** Chromium exits when its pipe closes. This shell then removes its folder, even if Keyporter was killed. */
const RUN_THEN_CLEAN_UP = '"$@"; exec 3>&- 4>&-; rm -rf "$0"';
const WINDOWS = process.platform === 'win32';

/** A Chromium on a pipe, with a throwaway profile. */
export class ChromiumProcess {
  readonly connection: CdpConnection;
  /** Holds everything that this Chromium writes, and goes with it. */
  readonly folder: string;
  userAgent = '';
  readonly #process: ChildProcess;
  readonly #gone: Promise<void>;
  #complaints = '';

  static async start(options: ProcessOptions): Promise<ChromiumProcess> {
    const folder = await mkdtemp(resolve(tmpdir(), 'keyporter-'));
    await mkdir(join(folder, 'Default'));
    await writeFile(join(folder, 'Default', 'Preferences'), JSON.stringify(options.preferences));
    const chromium = new ChromiumProcess(options, folder);
    try {
      chromium.userAgent = (await chromium.connection.root.send('Browser.getVersion')).userAgent;
      return chromium;
    } catch {
      await chromium.close();
      throw didNotStart(options.executablePath, chromium.#complaints);
    }
  }

  private constructor(options: ProcessOptions, folder: string) {
    this.folder = folder;
    this.#process = spawnIn(folder, options);
    const [, , errors, output, input] = this.#process.stdio;
    errors?.on('data', (chunk) => {
      if (!this.userAgent) this.#complaints += chunk;
    });
    this.connection = new CdpConnection(input as Readable, output as Writable, options.timeoutMs);
    this.#gone = new Promise((done) => this.#process.on('exit', done).on('error', done))
      .then(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }))
      .catch(() => undefined);
    this.connection.root.onEnd(() => this.#kill());
    // Only a browser process that is stuck leaves its own commands unanswered.
    this.connection.root.onTimeout = () => this.#kill();
  }

  /** The id of the process group that holds all of this Chromium's processes. */
  get pid(): number | undefined {
    return this.#process.pid;
  }

  /** Resolves when the folder is gone too. */
  close(): Promise<void> {
    this.connection.root.end(browserClosed());
    return this.#gone;
  }

  #kill(): void {
    const { pid, exitCode, signalCode } = this.#process;
    if (pid === undefined || exitCode !== null || signalCode !== null) return;
    try {
      process.kill(WINDOWS ? pid : -pid, 'SIGKILL');
    } catch {
      // It ended by itself a moment ago.
    }
  }
}

function spawnIn(folder: string, { executablePath, flags, inherits, visible }: ProcessOptions): ChildProcess {
  const stdio = ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] as const;
  if (WINDOWS) return spawn(executablePath, flags(folder), { stdio: [...stdio], windowsHide: !visible });
  const inherited = Object.entries(process.env).filter(([name]) => inherits.test(name));
  return spawn('/bin/sh', ['-c', RUN_THEN_CLEAN_UP, folder, resolve(executablePath), ...flags(folder)], {
    stdio: [...stdio],
    detached: true,
    cwd: folder,
    // Crash dumps hold cookies, so they go with the folder. TMPDIR is relative because a socket's path must be short.
    env: { ...Object.fromEntries(inherited), BREAKPAD_DUMP_LOCATION: folder, TMPDIR: '.' },
  });
}

function didNotStart(executablePath: string, complaints: string): KeyporterError {
  const lastWords = complaints.trim().split('\n').at(-1)?.slice(0, 300) || 'no message';
  return new KeyporterError('browser_crashed', `${executablePath} did not start (${lastWords}). ${advice(complaints)}`);
}

function advice(complaints: string): string {
  if (/\$DISPLAY|wayland display/i.test(complaints)) return 'It cannot open the display. Check DISPLAY.';
  return /sandbox/i.test(complaints)
    ? 'Its sandbox needs user namespaces or the chromium-sandbox package; in a container, allow user namespaces.'
    : 'Check that it runs on this machine, or set KEYPORTER_BROWSER to another Chromium.';
}

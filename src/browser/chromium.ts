import { type ChildProcess, spawn } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { Protocol } from 'devtools-protocol';
import { KeyporterError } from '../contract/errors.ts';
import { CdpConnection, type CdpSession } from './cdp.ts';
import { type ExtraAuthorities, loadExtraAuthorities } from './extra-authorities.ts';
import { browserClosed } from './failures.ts';
import { chromiumFlags, PREFERENCES } from './flags.ts';
import { ordinaryUserAgent } from './user-agent.ts';

export interface LaunchOptions {
  executablePath: string;
  timeoutMs: number;
  extraCaFile: string | undefined;
}

export type TargetListener = (session: CdpSession, target: Protocol.Target.TargetInfo) => void;

/** Chromium exits when its pipe closes. This shell then removes its folder, even if the gateway was killed. */
const RUN_THEN_CLEAN_UP = '"$@"; exec 3>&- 4>&-; rm -rf "$0"';
const WINDOWS = process.platform === 'win32';

/** The gateway's own settings hold keys, which a browser has no use for. */
const INHERITED_SETTINGS = /^(PATH|HOME|LANG|LANGUAGE|LC_\w+|TZ|LD_LIBRARY_PATH|FONTCONFIG_\w+|CHROME_DEVEL_SANDBOX)$/;

/** One running Chromium. Every new target waits, paused, until its context's listener lets it run. */
export class Chromium {
  readonly root: CdpSession;
  /** Holds everything that this Chromium writes, and goes with it. */
  readonly folder: string;
  readonly timeoutMs: number;
  readonly authorities: ExtraAuthorities | undefined;
  /** Who takes the targets of each browser context. */
  readonly contexts = new Map<string, TargetListener>();
  userAgent = '';
  readonly #process: ChildProcess;
  readonly #connection: CdpConnection;
  readonly #gone: Promise<void>;
  #complaints = '';

  static async launch(options: LaunchOptions): Promise<Chromium> {
    const authorities = options.extraCaFile ? await loadExtraAuthorities(options.extraCaFile) : undefined;
    const folder = await mkdtemp(resolve(tmpdir(), 'keyporter-'));
    await mkdir(join(folder, 'Default'));
    await writeFile(join(folder, 'Default', 'Preferences'), JSON.stringify(PREFERENCES));
    const chromium = new Chromium(options, folder, authorities);
    try {
      await chromium.#greet();
      return chromium;
    } catch {
      await chromium.close();
      throw didNotStart(options.executablePath, chromium.#complaints);
    }
  }

  private constructor({ executablePath, timeoutMs }: LaunchOptions, folder: string, authorities?: ExtraAuthorities) {
    this.authorities = authorities;
    this.folder = folder;
    this.timeoutMs = timeoutMs;
    this.#process = start(executablePath, folder, authorities ? [authorities.flag] : []);
    const [, , errors, output, input] = this.#process.stdio;
    errors?.on('data', (chunk) => {
      if (!this.userAgent) this.#complaints += chunk;
    });
    this.#connection = new CdpConnection(input as Readable, output as Writable, timeoutMs);
    this.root = this.#connection.root;
    this.#gone = new Promise((done) => this.#process.on('exit', done).on('error', done))
      .then(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }))
      .catch(() => undefined);
    this.root.onEnd(() => this.#kill());
    // Only a browser process that is stuck leaves its own commands unanswered.
    this.root.onTimeout = () => this.#kill();
    this.root.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      this.contexts.get(targetInfo.browserContextId ?? '')?.(this.root.child(sessionId), targetInfo);
    });
  }

  /** The id of the process group that holds all of this Chromium's processes. */
  get pid(): number | undefined {
    return this.#process.pid;
  }

  get commandCount(): number {
    return this.#connection.commandCount;
  }

  close(): Promise<void> {
    this.root.end(browserClosed());
    return this.#gone;
  }

  async #greet(): Promise<void> {
    const [{ userAgent }] = await Promise.all([
      this.root.send('Browser.getVersion'),
      this.root.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true }),
    ]);
    this.userAgent = ordinaryUserAgent(userAgent);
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

function start(executablePath: string, folder: string, extraFlags: string[]): ChildProcess {
  const flags = [...chromiumFlags(folder), ...extraFlags];
  const stdio = ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] as const;
  if (WINDOWS) return spawn(executablePath, flags, { stdio: [...stdio], windowsHide: true });
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED_SETTINGS.test(name));
  return spawn('/bin/sh', ['-c', RUN_THEN_CLEAN_UP, folder, resolve(executablePath), ...flags], {
    stdio: [...stdio],
    detached: true,
    cwd: folder,
    // Crash dumps hold cookies, so they go with the folder. TMPDIR is relative because a socket's path must be short.
    env: { ...Object.fromEntries(inherited), BREAKPAD_DUMP_LOCATION: folder, TMPDIR: '.' },
  });
}

function didNotStart(executablePath: string, complaints: string): KeyporterError {
  const advice = /sandbox/i.test(complaints)
    ? 'Its sandbox needs user namespaces or the chromium-sandbox package; in a container, allow user namespaces.'
    : 'Check that it runs on this machine, or set KEYPORTER_BROWSER to another Chromium.';
  const lastWords = complaints.trim().split('\n').at(-1)?.slice(0, 300) || 'no message';
  return new KeyporterError('browser_crashed', `${executablePath} did not start (${lastWords}). ${advice}`);
}

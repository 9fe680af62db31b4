import { type ChildProcess, spawn } from 'node:child_process';
import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { CdpConnection } from './cdp.ts';
import { environmentFor } from './environment.ts';
import { browserClosed } from './failures.ts';
import { sharedFolderOf, snapOf } from './snap.ts';
import { describeFailure, type FailedStart, failedStart, noneStarted } from './start-advice.ts';
import { thisSystem } from './system.ts';

export interface ProcessOptions {
  /** The programs to try, in order. */
  candidates: string[];
  /** How long a command may take. */
  timeoutMs: number;
  flags(folder: string): string[];
  preferences: object;
  visible?: true;
}

/** Chromium exits when its pipe closes. This shell then removes its folder, even if Keyporter was killed. */
const RUN_THEN_CLEAN_UP = '"$@"; exec 3>&- 4>&-; rm -rf "$0"';
/** The full browser writes these before it answers. The lock has one name on Windows and another elsewhere. */
const FIRST_FILES = ['SingletonLock', 'lockfile', 'Last Version', 'Local State'];
const WINDOWS = process.platform === 'win32';

/** A Chromium on a pipe, with a throwaway profile. */
export class ChromiumProcess {
  readonly connection: CdpConnection;
  /** Holds everything that this Chromium writes, and goes with it. */
  readonly folder: string;
  readonly path: string;
  userAgent = '';
  readonly #process: ChildProcess;
  readonly #gone: Promise<void>;
  readonly #passedOver: FailedStart[];
  #complaints = '';
  #wasSilent = false;

  /** Starts the first of the candidates that works. Each gets the same flags, so none goes without its sandbox. */
  static async start(options: ProcessOptions): Promise<ChromiumProcess> {
    const failures: FailedStart[] = [];
    for (const path of options.candidates) {
      const folder = await makeProfile(path, options.preferences).catch((error: Error) => error);
      if (folder instanceof Error) {
        failures.push({ path, cause: snapOf(path) ? 'snap' : 'no_folder', said: folder.message });
        continue;
      }
      const chromium = new ChromiumProcess(path, folder, options, failures);
      const failure = await chromium.#greet();
      if (!failure) return chromium;
      failures.push(failure);
    }
    throw noneStarted(failures, thisSystem(), options.visible ?? false);
  }

  private constructor(path: string, folder: string, options: ProcessOptions, passedOver: FailedStart[]) {
    this.path = path;
    this.folder = folder;
    this.#passedOver = passedOver;
    this.#process = spawnIn(folder, path, options);
    const [, , errors, output, input] = this.#process.stdio;
    errors?.on('data', (chunk) => {
      if (!this.userAgent) this.#complaints += chunk;
    });
    this.#process.on('error', ({ message }) => {
      this.#complaints += message;
    });
    this.connection = new CdpConnection(input as Readable, output as Writable, options.timeoutMs);
    this.#gone = new Promise((done) => this.#process.on('exit', done).on('error', done))
      .then(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }))
      .catch(() => undefined);
    this.connection.root.onEnd(() => this.#kill());
    // Chromium never answers a command whose context went meanwhile. Only one that cannot say its version is stuck.
    this.connection.root.onTimeout = (method) => {
      if (method !== 'Browser.getVersion') return void this.connection.root.send('Browser.getVersion').catch(() => {});
      this.#wasSilent = true;
      this.#kill();
    };
  }

  /** The id of the process group that holds all of this Chromium's processes. */
  get pid(): number | undefined {
    return this.#process.pid;
  }

  /** Which browser this is, whether it has its sandbox, and why it is not a better one. A wrapper may have added flags. */
  async describe(): Promise<string> {
    const { root } = this.connection;
    const [{ product }, { commandLine }] = await Promise.all([
      root.send('Browser.getVersion'),
      root.send('SystemInfo.getInfo'),
    ]);
    const why = process.getuid?.() === 0 ? ', which root cannot have. Run Keyporter as an ordinary user' : '';
    const sandbox = commandLine.split(' ').includes('--no-sandbox') ? `without its sandbox${why}` : 'with its sandbox';
    return [`${this.path} (${product}) starts, ${sandbox}.`, ...this.#passedOver.map(describeFailure)].join(' ');
  }

  /** Resolves when the folder is gone too. */
  close(): Promise<void> {
    this.connection.root.end(browserClosed());
    return this.#gone;
  }

  /** Closes a Chromium that is of no use, and says why. One whose sandbox fails gives up before it answers. */
  async #greet(): Promise<FailedStart | undefined> {
    const version = await this.connection.root.send('Browser.getVersion').catch(() => undefined);
    if (version && (await usesFolder(version.product, this.folder))) {
      this.userAgent = version.userAgent;
      return undefined;
    }
    await this.close();
    if (version) return { path: this.path, cause: 'apart', said: '' };
    return failedStart(this.path, this.#complaints, this.#wasSilent ? 'silent' : 'unknown');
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

async function makeProfile(path: string, preferences: object): Promise<string> {
  const snap = snapOf(path);
  const parent = snap ? sharedFolderOf(snap) : tmpdir();
  if (snap) await mkdir(parent, { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(resolve(parent, 'keyporter-'));
  await mkdir(join(folder, 'Default'));
  await writeFile(join(folder, 'Default', 'Preferences'), JSON.stringify(preferences));
  return folder;
}

/**
 * A confined browser may have made a folder of the same name elsewhere. It then lacks the preferences, which are guards.
 * The shell has none, and is not bound to have written anything yet.
 */
async function usesFolder(product: string, folder: string): Promise<boolean> {
  if (product.startsWith('HeadlessChrome/')) return true;
  return (await readdir(folder).catch(() => [])).some((name) => FIRST_FILES.includes(name));
}

function spawnIn(folder: string, path: string, { flags, visible }: ProcessOptions): ChildProcess {
  const stdio = ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] as const;
  const needed = environmentFor(process.env, { visible: visible ?? false, isSnap: snapOf(path) !== undefined });
  // Crash dumps hold cookies, so they go with the folder.
  const env = { ...needed, BREAKPAD_DUMP_LOCATION: folder };
  if (WINDOWS) return spawn(path, flags(folder), { stdio: [...stdio], env, windowsHide: !visible });
  return spawn('/bin/sh', ['-c', RUN_THEN_CLEAN_UP, folder, path, ...flags(folder)], {
    stdio: [...stdio],
    detached: true,
    cwd: folder,
    // Relative, because a socket's path must be short.
    env: { ...env, TMPDIR: '.' },
  });
}

import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from './cdp.ts';
import { ChromiumProcess } from './chromium-process.ts';
import { type ExtraAuthorities, loadExtraAuthorities } from './extra-authorities.ts';
import { chromiumFlags, PREFERENCES } from './flags.ts';
import { LastCheck } from './last-check.ts';
import { ordinaryUserAgent } from './user-agent.ts';

export interface LaunchOptions {
  /** The programs to try, in order. */
  candidates: string[];
  timeoutMs: number;
  extraCaFile: string | undefined;
}

export type TargetListener = (session: CdpSession, target: Protocol.Target.TargetInfo) => void;

/** One running Chromium. Every new target waits, paused, until its context's listener lets it run. */
export class Chromium {
  readonly root: CdpSession;
  /** Holds everything that this Chromium writes, and goes with it. */
  readonly folder: string;
  readonly timeoutMs: number;
  readonly authorities: ExtraAuthorities | undefined;
  /** Who takes the targets of each browser context. */
  readonly contexts = new Map<string, TargetListener>();
  readonly userAgent: string;
  readonly lastCheck: LastCheck;
  readonly #process: ChromiumProcess;

  static async launch({ candidates, timeoutMs, extraCaFile }: LaunchOptions): Promise<Chromium> {
    const authorities = extraCaFile ? await loadExtraAuthorities(extraCaFile) : undefined;
    const started = await ChromiumProcess.start({
      candidates,
      timeoutMs,
      flags: (folder) => [...chromiumFlags(folder), ...(authorities ? [authorities.flag] : [])],
      preferences: PREFERENCES,
    });
    const chromium = new Chromium(started, authorities);
    await chromium.lastCheck.start(!/headless.shell/.test(started.path));
    await chromium.root.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
    return chromium;
  }

  private constructor(started: ChromiumProcess, authorities?: ExtraAuthorities) {
    this.#process = started;
    this.authorities = authorities;
    this.folder = started.folder;
    this.timeoutMs = started.connection.timeoutMs;
    this.root = started.connection.root;
    this.lastCheck = new LastCheck(this.root);
    this.userAgent = ordinaryUserAgent(started.userAgent);
    this.root.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      this.contexts.get(targetInfo.browserContextId ?? '')?.(this.root.child(sessionId), targetInfo);
    });
  }

  /** The id of the process group that holds all of this Chromium's processes. */
  get pid(): number | undefined {
    return this.#process.pid;
  }

  get commandCount(): number {
    return this.#process.connection.commandCount;
  }

  get path(): string {
    return this.#process.path;
  }

  describe(): Promise<string> {
    return this.#process.describe();
  }

  close(): Promise<void> {
    return this.#process.close();
  }
}

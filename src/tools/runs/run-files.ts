import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { FileSource } from '../../contract/api/files.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { plainFileName, sizeInWords } from '../../contract/file-name.ts';
import { LIMITS } from '../../contract/limits.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Core } from '../../core/core.ts';
import { sitesByName, withScope } from '../../core/lease/find.ts';
import { type Caller, grantMissing, judgeLease } from '../../core/policy/lease.ts';
import type { Redactor } from '../../core/redact/redactor.ts';
import { screenFile } from '../../engines/readable/read.ts';
import { firstFew } from '../../engines/view/control-text.ts';
import { HANDLE, type KeptFile, type RunFile, type RunFiles } from '../../engines/view/run-files.ts';
import type { RunMask } from './run-mask.ts';

/** The run whose files are meant. */
export type FileHolder = Caller & { agent: { id: string }; runId: string; label: string | null };

export interface NewFile extends RunFile {
  source: FileSource;
  siteId?: string;
  isMasked?: boolean;
  /** It gets a handle and a record, but its bytes are not stored. */
  isWithheld?: boolean;
}

export interface HeldFile extends KeptFile {
  source: FileSource;
  siteId: string | null;
  isGone: boolean;
  /** Throws why the file is gone, if it is. */
  read(): Promise<Uint8Array>;
}

/** Where runs' files are stored. A feature supplies it. */
export interface FileShelf {
  add(run: FileHolder, file: NewFile): Promise<HeldFile>;
  find(run: FileHolder, handle: string): Promise<HeldFile | undefined>;
  /** Those that are not gone. */
  list(run: FileHolder): Promise<HeldFile[]>;
}

/** How a site's file was got. */
export interface FileOrigin {
  source: 'download' | 'fetch';
  siteId: string;
  redactor: Redactor;
  signal?: AbortSignal | undefined;
}

const FILES_NAMED = 20;
const GIVEN_NAMED = 100;

/** One run's files. A site's come in only without its secrets (promise 1), and are used only while it is granted. */
export class FilesOfRun {
  readonly #core: Core;
  readonly #shelf: FileShelf;
  readonly #run: FileHolder;
  readonly #mask: RunMask;
  /** Handles by the digest of what a site sent, so that reading a file again does not store it again. */
  #seen: LRUCache<string, string> | undefined;
  /** By handle, a persona's files as they really are. They last as long as the run. */
  readonly #personal = new Map<string, HeldFile>();

  constructor(core: Core, shelf: FileShelf, run: FileHolder, mask: RunMask) {
    this.#core = core;
    this.#shelf = shelf;
    this.#run = run;
    this.#mask = mask;
  }

  /** The same files, for a page of this site. */
  on(siteId: string): RunFiles {
    return {
      keep: (download, redactor, signal) => this.keep(download, { source: 'download', siteId, redactor, signal }),
      open: (wanted) => this.open(wanted),
    };
  }

  /** Keeps a file that the agent wrote. */
  put({ name, bytes }: RunFile): Promise<KeptFile> {
    return this.#add({ name: plainFileName(name), bytes, source: 'agent' });
  }

  /** Keeps a file that a site sent, or throws why it cannot. */
  async keep(file: RunFile, { source, siteId, redactor, signal }: FileOrigin): Promise<KeptFile> {
    // Tidying a name could break a secret in it apart, or put one together.
    const name = redactor.text(plainFileName(redactor.text(file.name)));
    const digest = createHash('sha256').update(`${source}/${siteId}/${name}/`).update(file.bytes).digest('base64');
    this.#seen ??= new LRUCache({ max: LIMITS.runFiles });
    const handle = this.#seen.get(digest);
    const earlier = handle && (await this.#find(handle));
    if (earlier && !earlier.isGone) return earlier;
    const masked = await screenFile({ bytes: file.bytes, name, redactor, signal });
    const kept = await this.#add({ name, bytes: masked ?? file.bytes, source, siteId, isMasked: masked !== undefined });
    this.#seen.set(digest, kept.handle);
    return kept;
  }

  /** The file with this handle or name. */
  async open(wanted: string): Promise<HeldFile & RunFile> {
    const file = (HANDLE.test(wanted) && (await this.#find(wanted))) || (await this.#named(wanted));
    const refusal = file.siteId && (await this.#judgeOrigin(file.siteId));
    if (refusal) {
      const detail = `${file.handle} came from a site that this run may no longer use. ${refusal.message}`;
      throw new KeyporterError(refusal.code, detail);
    }
    return { ...file, bytes: await file.read() };
  }

  async list(): Promise<HeldFile[]> {
    const stored = await this.#shelf.list(this.#run);
    return [...stored.filter(({ handle }) => !this.#personal.has(handle)), ...this.#personal.values()];
  }

  async #find(handle: string): Promise<HeldFile | undefined> {
    return this.#personal.get(handle) ?? this.#shelf.find(this.#run, handle);
  }

  async #named(name: string): Promise<HeldFile> {
    const all = await this.list();
    const named = all.filter((file) => file.name.normalize() === name.normalize());
    if (named[0] && named.length === 1) return named[0];
    if (named.length > 1)
      throw new KeyporterError('invalid_request', `Several files have that name: ${listed(named)}. Give a handle.`);
    throw new KeyporterError(
      'not_found',
      `This run has no such file, and a handle lasts only as long as its run. It has: ${listed(all) || 'none'}. ` +
        'Fetch or download a file, write one with put_file, or ask your user for `keyporter file put`.',
    );
  }

  /** A session that has merely ended takes nothing from the agent. */
  async #judgeOrigin(siteId: string): Promise<KeyporterError | undefined> {
    const { label: _, ...asking } = this.#run;
    const caller = await withScope(this.#core, asking);
    const [found] = await sitesByName(this.#core.db, caller, siteId);
    if (!found) return grantMissing();
    const status = found.site.status === 'revoked' ? 'revoked' : 'active';
    return judgeLease(caller, { ...found, site: { ...found.site, status } }, undefined, timestamp());
  }

  /** Nothing stored may keep a persona's details. Text is stored with them masked, and anything else not at all. */
  async #add(file: NewFile): Promise<KeptFile> {
    if (this.#mask.details.length === 0) return this.#shelf.add(this.#run, file);
    const { name, bytes, isMasked = false } = file;
    if ([...this.#personal.values()].reduce((sum, { size }) => sum + size, bytes.length) > LIMITS.fileBytes) {
      const most = sizeInWords(LIMITS.fileBytes);
      throw new KeyporterError('limit_reached', `A persona's files may fill ${most} together. Use one that you have.`);
    }
    const text = isUtf8(bytes) && !bytes.includes(0) ? Buffer.from(bytes).toString() : undefined;
    const impersonal = text === undefined || text.startsWith('%PDF') ? undefined : this.#mask.impersonal(text);
    const stored = await this.#shelf.add(this.#run, {
      ...file,
      name: this.#mask.impersonal(name),
      ...(impersonal === undefined
        ? { isWithheld: true }
        : { bytes: Buffer.from(impersonal), isMasked: isMasked || impersonal !== text }),
    });
    const real = { ...stored, name, size: bytes.length, isMasked, isGone: false, read: async () => bytes };
    this.#personal.set(real.handle, real);
    return real;
  }
}

/** @example 'file1 "orders.csv" (2.4 KB)' */
export function describeFile({ handle, name, size }: KeptFile): string {
  return `${handle} ${JSON.stringify(name)} (${sizeInWords(size)})`;
}

/** Tells an agent which files it has, if it has any. Those from its user come first, as nothing else names them. */
export async function filesNote(files: FilesOfRun): Promise<string | undefined> {
  const all = await files.list();
  const given = all.filter(({ source }) => source === 'member');
  const own = all.filter(({ source }) => source !== 'member');
  const lines = [
    given.length > 0 && `Files from your user: ${firstFew(given.map(describeFile), GIVEN_NAMED)}.`,
    own.length > 0 && `Files of this run: ${listed(own)}.`,
    'Give a handle to the step `upload`, or to authenticated_fetch to read the file.',
  ];
  return all.length > 0 ? lines.filter(Boolean).join('\n') : undefined;
}

/** The latest few. */
function listed(files: KeptFile[]): string {
  return firstFew(files.toReversed().map(describeFile), FILES_NAMED);
}

import { KeyporterError } from '../../contract/errors.ts';
import type { Redactor } from '../../core/redact/redactor.ts';

export interface RunFile {
  name: string;
  bytes: Uint8Array;
}

/** A file that a run has. */
export interface KeptFile {
  handle: string;
  name: string;
  size: number;
  /** It held secrets, and so differs from what the site sent. */
  isMasked: boolean;
}

/** A run's files as one site's page meets them. They are the only files that an agent can upload. */
export interface RunFiles {
  /** Keeps what the site sent, without its secrets, or throws why it cannot. */
  keep(download: RunFile, redactor: Redactor, signal?: AbortSignal): Promise<KeptFile>;
  /** The file with this handle or name. */
  open(wanted: string): Promise<KeptFile & RunFile>;
}

export const HANDLE = /^file\d+$/;

/** What must be said wherever a masked file is kept or used. */
export function maskedFileNote({ handle, isMasked }: KeptFile): string[] {
  return isMasked ? [`${handle} is not the original: the secrets that it held are masked in it.`] : [];
}

const outsideRun = (): Promise<never> => Promise.reject(new KeyporterError('not_found', 'Only a run has files.'));
export const NO_FILES: RunFiles = { keep: outsideRun, open: outsideRun };

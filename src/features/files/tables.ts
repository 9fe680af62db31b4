import type { FileSource } from '../../contract/api/files.ts';
import type { SealedRow } from '../../core/store/tables.ts';
import type { FeatureCore } from '../feature.ts';

/**
 * Only a `kept` file has parts of its own, and a `linked` one reads another's. A `writing` one has its room but not yet
 * all of its parts. The other states say why the content is gone.
 */
export type FileState = 'writing' | 'kept' | 'linked' | 'expired' | 'displaced' | 'deleted' | 'personal';

/** What is sealed is the file's name. */
export interface FileRow extends SealedRow {
  /** Whose it is; null in an anonymous visitor's run. */
  memberId: string | null;
  agentId: string | null;
  /** Without one, each of the member's runs of the agent has the file, or each with the `label`. */
  runId: string | null;
  label: string | null;
  /** The number in its handle. */
  number: number | null;
  source: FileSource;
  /** The site that it came from. */
  siteId: string | null;
  /** The file that has its parts: itself, unless it is `linked`. */
  contentId: string;
  size: number;
  masked: 0 | 1;
  state: FileState;
  createdAt: string;
}

/** `id` is that of the file and the part's position. */
export interface FilePartRow extends SealedRow {
  fileId: string;
}

declare module '../../core/store/tables.ts' {
  interface Tables {
    files: FileRow;
    fileParts: FilePartRow;
  }
}

export interface FileSettings {
  fileKeepMs: number;
  /** What one member's files may fill together. A workspace's anonymous visitors share as much. */
  fileSpaceBytes: number;
}

export type FileStore = FeatureCore<'files' | 'fileParts'> & FileSettings;

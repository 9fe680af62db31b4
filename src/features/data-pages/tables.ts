import type { SealedRow } from '../../core/store/tables.ts';

/** Which pages of a site ask for which data. Its id is the site's, and it holds no header. */
export type DataPagesRow = SealedRow;

declare module '../../core/store/tables.ts' {
  interface Tables {
    dataPages: DataPagesRow;
  }
}

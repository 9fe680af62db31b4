/** One row at most: what was the default when the installation was made, where that has changed since. */
export interface InstallationRow {
  defaultPort: number;
}

declare module '../core/store/tables.ts' {
  interface Tables {
    installation: InstallationRow;
  }
}

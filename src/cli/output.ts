/** What can move the cursor, retitle the window or write to the clipboard: every control but tab and line feed. */
const CONTROLS = /[^\P{Cc}\t\n]/gu;

export type Cell = string | number | boolean | null | undefined;

/** The one way text reaches the terminal. Sites choose much of it, so control characters are made harmless. */
export function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(`${text.replaceAll('\r\n', '\n').replace(CONTROLS, '\uFFFD')}\n`);
}

/** A remark for the person, kept out of what a pipe receives. */
export function note(text: string): void {
  print(text, process.stderr);
}

/** JSON that parses to the same value, with the controls that `JSON.stringify` lets through escaped too. */
export function toJson(value: unknown): string {
  const unicodeEscape = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, 2).replace(CONTROLS, unicodeEscape);
}

/** A value on one line, so that it cannot pose as another row. */
export function oneLine(cell: Cell): string {
  if (typeof cell === 'boolean') return cell ? 'yes' : 'no';
  return String(cell ?? '').replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ') || '-';
}

/** Rows of cells in aligned columns. */
export function columns(rows: Cell[][]): string {
  const lines = rows.map((row) => row.map(oneLine));
  const widths = (lines[0] ?? []).map((_, i) => lines.reduce((most, row) => Math.max(most, row[i]?.length ?? 0), 0));
  const pad = (cell: string, i: number): string => (i < widths.length - 1 ? cell.padEnd(widths[i] ?? 0) : cell);
  return lines.map((row) => row.map(pad).join('  ')).join('\n');
}

/**
 * Records under their keys as headings, or `whenEmpty`.
 *
 * @example table(agents.map(({ id, name }) => ({ id, name })), 'No agents yet.')
 */
export function table(records: Record<string, Cell>[], whenEmpty: string): string {
  const [first] = records;
  if (!first) return whenEmpty;
  return columns([Object.keys(first).map((key) => key.toUpperCase()), ...records.map(Object.values)]);
}

/** A result, followed by what the person must know about it. */
export function withWarnings(text: string, warnings: string[]): string {
  return [text, ...warnings.map((warning) => `Warning: ${oneLine(warning)}`)].join('\n\n');
}

/** Text as one word of a command that the user will paste into a shell of this system. */
export function shellWord(text: string): string {
  if (process.platform === 'win32') return windowsWord(text);
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** What cmd.exe or PowerShell acts on between double quotes, and a backslash that would escape the closing one. */
const ACTIVE_IN_QUOTES = /["`“”„\p{Cc}]|\$(?![\\/ ]|$)|%.*%|\\$/u;

/**
 * Double quotes are all that cmd.exe, PowerShell and Git's sh have in common. Text that they cannot hold is left for the
 * user to fill in, as any other quoting would be run as code by one of the three.
 */
export function windowsWord(text: string): string {
  if (ACTIVE_IN_QUOTES.test(text)) return '"..."';
  // PowerShell drops a bare `--` on its way to a script, which is what npm installs commands as.
  return /^(?:[a-z][\w+=:./@-]*|--[a-z][a-z-]*)$/i.test(text) ? text : `"${text}"`;
}

import { CsvError, parse } from 'csv-parse/sync';
import { Secret } from '../../../contract/secret.ts';
import { isDiscarded } from './discarded.ts';
import { webUrl } from './exported-cookie.ts';
import { importText, invalidImport, requireUtf8 } from './import-text.ts';

/** One website login from a password manager's export. */
export interface ExportedLogin {
  /** The line of the file that its row starts on. */
  line: number;
  /** The entry's title, or else the host. */
  name: string;
  url: string;
  username: string;
  password: Secret;
  /** A base32 seed or an otpauth:// URI. */
  totpSecret?: Secret;
  /** When it was last changed, in Unix milliseconds, if the file says so beyond doubt. */
  changedAt?: number;
}

export interface Export {
  logins: ExportedLogin[];
  /** How many more lie in the manager's trash or archive. */
  discarded: number;
}

/** What the managers call each column, in lower case and with letters only. */
const COLUMNS = {
  name: ['name', 'title'],
  url: ['url', 'loginuri', 'website', 'urls', 'loginurl'],
  username: ['username', 'loginusername'],
  password: ['password', 'loginpassword'],
  totp: ['logintotp', 'otpauth', 'totp', 'onetimepassword'],
  type: ['type'],
  folder: ['group', 'grouping', 'folder', 'grouptree'],
  discarded: ['archived', 'archiveddate', 'trashed', 'trash', 'deleted', 'deleteddate'],
  changed: ['timepasswordchanged', 'lastmodified', 'modifytime', 'lastmodification', 'revisiondate', 'modified'],
};
type LoginColumn = keyof typeof COLUMNS;

const LINES_SEARCHED_FOR_HEADER = 100;
/** The file is parsed on the gateway's main thread, and a large vault has a tenth of this. */
const LARGEST = { megabytes: 20, lines: 50_000 };
/** What a spreadsheet leaves of a password that it took for a formula or a long number. */
const SPREADSHEET_DAMAGE = /^(?:#(?:NAME\?|VALUE!|REF!|DIV\/0!|ERROR!)|\d[.,]\d+E\+\d\d)$/;

interface CsvHeader {
  line: number;
  delimiter: string[];
  names: string[];
}

interface CsvRow {
  line: number;
  cells: string[];
}

function findHeader(lines: string[]): CsvHeader {
  for (const [index, line] of lines.slice(0, LINES_SEARCHED_FOR_HEADER).entries()) {
    for (const delimiter of [',', ';', '\t', '|']) {
      const names = line.split(delimiter).map((name) => name.toLowerCase().replace(/[^a-z]/g, ''));
      const has = (column: LoginColumn): boolean => COLUMNS[column].some((name) => names.includes(name));
      if (has('url') && has('password') && has('username')) {
        const isPadded = line.split(delimiter).every((name, column) => column === 0 || name.startsWith(' '));
        return { line: index + 1, delimiter: isPadded ? [`${delimiter} `, delimiter] : [delimiter], names };
      }
    }
  }
  throw invalidImport(
    'No line names a URL, a username and a password column. Export the logins as CSV from Chrome, Firefox, ' +
      'Bitwarden, 1Password or KeePassXC, and keep the header row.',
  );
}

function rowsAfter(header: CsvHeader, lines: string[]): CsvRow[] {
  const rows: CsvRow[] = [];
  let line = header.line + 1;
  try {
    parse(lines.slice(header.line).join('\n'), {
      delimiter: header.delimiter,
      record_delimiter: '\n',
      relax_column_count: true,
      on_record(cells: string[], info) {
        rows.push({ line, cells });
        line = header.line + info.lines + 1;
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    // The library's message quotes the field.
    throw invalidImport(
      `The row on line ${line} has a quote that is misplaced or never closed. Export the logins again.`,
    );
  }
  return rows;
}

/** Bitwarden lists several addresses in one cell, and people type them without a scheme. */
function websiteIn(cell: string): URL | undefined {
  const addresses = cell.split(/\n|,\s*(?=[a-z]+:\/\/)|,(?<=^[^/]*)/i).map((address) => address.trim());
  const withScheme = (address: string): string =>
    /^(?:localhost|[\p{L}\d-]+(?:\.[\p{L}\d-]+)+)(?::\d+)?(?:\/|$)/u.test(address) ? `https://${address}` : address;
  // LastPass marks notes with this address, and they keep it when they move to another manager.
  const url = addresses.map((address) => webUrl(withScheme(address))).find((found) => found && found.host !== 'sn');
  return url && Object.assign(url, { username: '', password: '' });
}

/** Unix seconds or milliseconds, or an ISO date. What a spreadsheet makes of those, such as 1/2/24, may mislead. */
function timeIn(cell: string): number | undefined {
  if (/^\d{10}$|^\d{13}$/.test(cell)) return Number(cell.padEnd(13, '0'));
  return (/^\d{4}-\d\d-\d\d(?:$|[T ]\d\d:\d\d)/.test(cell) && Date.parse(cell)) || undefined;
}

function loginIn({ line, cells }: CsvRow, { names }: CsvHeader): (ExportedLogin | 'discarded')[] {
  const raw = (column: LoginColumn): string => cells[names.findIndex((name) => COLUMNS[column].includes(name))] ?? '';
  const cell = (column: LoginColumn): string => raw(column).trim();
  if (cells.slice(names.length).some((extra) => extra.trim() !== '')) {
    throw invalidImport(
      `Line ${line} has more fields than the header. Put quotes around a field with a separator in it.`,
    );
  }
  const url = websiteIn(cell('url').slice(0, 8192));
  const password = raw('password');
  if (!url || !password || !/^(?:login|password|)$/i.test(cell('type'))) return [];
  const marks = cells.filter((_, index) => COLUMNS.discarded.includes(names[index] ?? '')).map((mark) => mark.trim());
  if (isDiscarded(cell('folder'), marks)) return ['discarded'];
  requireUtf8(cell('name') + cell('url') + cell('username') + password, `Line ${line}`);
  if (SPREADSHEET_DAMAGE.test(password)) {
    throw invalidImport(`A spreadsheet has overwritten the password on line ${line}. Use the file as it was exported.`);
  }
  const login = {
    line,
    name: cell('name').replace(/\p{Cc}+/gu, ' ') || url.hostname,
    url: url.href,
    username: cell('username'),
    changedAt: timeIn(cell('changed')),
  };
  return [{ ...login, password: new Secret(password), ...(cell('totp') && { totpSecret: new Secret(cell('totp')) }) }];
}

function tooLarge(): Error {
  return invalidImport(
    `The file has over ${LARGEST.lines} lines or ${LARGEST.megabytes} MB. Export one folder at a time.`,
  );
}

/**
 * Reads the CSV export of Chrome, Firefox, Bitwarden, 1Password or KeePassXC. Rows that are no website login are
 * skipped: notes, cards, apps, and rows without a web address or a password.
 *
 * @throws `invalid_import`, with the line and the cause and nothing from the file
 */
export function parseLogins(bytes: Uint8Array): Export {
  if (bytes.length > LARGEST.megabytes * 2 ** 20) throw tooLarge();
  const lines = importText(bytes).split('\n', LARGEST.lines + 1);
  if (lines.length > LARGEST.lines) throw tooLarge();
  const header = findHeader(lines);
  const found = rowsAfter(header, lines).flatMap((row) => loginIn(row, header));
  const logins = found.filter((login) => login !== 'discarded');
  if (found.length > 0) return { logins, discarded: found.length - logins.length };
  throw invalidImport(
    `No row after line ${header.line} has both a web address and a password. Export the logins again.`,
  );
}

import { Name } from '../../contract/api/route.ts';
import type { LoginsReport } from '../../contract/api/sites.ts';
import { KeyporterError } from '../../contract/errors.ts';
import type { Core } from '../../core/core.ts';
import type { Member } from '../../core/identity/members.ts';
import { connectSite } from '../../core/sites/connect.ts';
import { visibleTo } from '../../core/sites/sites.ts';
import { nameKey } from '../../core/store/names.ts';

import type { ExportedLogin } from './formats/parse-logins.ts';

type Row = LoginsReport['logins'][number];

/** Lists the logins of a password manager's export, and adds those on the picked lines as private sites. */
export async function importLogins(
  core: Core,
  member: Member,
  file: Uint8Array,
  lines: number[],
): Promise<LoginsReport> {
  const { parseLogins } = await import('./formats/parse-logins.ts');
  const logins = parseLogins(file);
  const picked = new Set(lines);
  const listed = new Set(logins.map(({ line }) => line));
  const unknown = lines.find((line) => !listed.has(line));
  if (unknown !== undefined) {
    throw new KeyporterError(
      'invalid_request',
      `Line ${unknown} holds no website login. List the file, then pick again.`,
    );
  }
  const visible = core.db.selectFrom('sites').where(visibleTo(member)).leftJoin('logins', 'logins.id', 'sites.id');
  const sites = await visible.select(['sites.id', 'name', 'url', 'username']).orderBy('nameKey').execute();
  const accounts = new Map(sites.map((site) => [accountKey(site), site.id]));
  const names = new Set(sites.map(({ name }) => nameKey(name)));
  const rows: Row[] = [];
  for (const login of logins) {
    // A saved address may carry a token in its query.
    const { origin, pathname } = new URL(login.url);
    const row = { line: login.line, name: login.name, url: origin + pathname, username: login.username };
    const siteId = accounts.get(accountKey(row));
    if (siteId) rows.push({ ...row, outcome: 'exists', siteId });
    else if (!picked.has(login.line)) rows.push({ ...row, outcome: 'listed' });
    else {
      const outcome = await add(core, member, login, row.url, names);
      if (outcome.siteId) accounts.set(accountKey(row), outcome.siteId);
      rows.push({ ...row, ...outcome });
    }
  }
  return { logins: rows };
}

async function add(
  core: Core,
  member: Member,
  { name: title, username, password, totpSecret }: ExportedLogin,
  url: string,
  takenNames: Set<string>,
): Promise<Pick<Row, 'outcome' | 'siteId' | 'detail'>> {
  const name = takenNames.has(nameKey(title)) ? undefined : Name.safeParse(title).data;
  const login = { username, password: password.reveal(), totpSecret: totpSecret?.reveal() };
  try {
    const site = await connectSite(core, member, { url, name, login });
    takenNames.add(site.nameKey);
    return { outcome: 'added', siteId: site.id };
  } catch (error) {
    if (error instanceof KeyporterError) return { outcome: 'failed', detail: error.message };
    throw error;
  }
}

function accountKey({ url, username }: { url: string; username: string | null }): string {
  return `${new URL(url).host} ${username ?? ''}`;
}

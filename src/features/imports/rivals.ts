import type { LoginsReport } from '../../contract/api/sites.ts';
import type { ExportedLogin } from './formats/parse-logins.ts';

export type Outcome = Pick<LoginsReport['logins'][number], 'outcome' | 'siteId' | 'detail'>;

/** Of the rows that would go to one site, the one to take. Or else why a person has to say. */
export function chooseAmong(rivals: ExportedLogin[]): ExportedLogin | string {
  const lines = `Lines ${rivals
    .slice(0, 10)
    .map(({ line }) => line)
    .join(', ')}${rivals.length > 10 ? ' and more' : ''}`;
  if (new Set(rivals.map(({ username }) => username.toLowerCase())).size > 1)
    return `${lines} are different accounts for one site that has no login yet. Import the one that it should use first.`;
  const isDated = rivals.every(({ changedAt }) => changedAt !== undefined);
  const latest = rivals.reduce((most, { changedAt = 0 }) => Math.max(most, changedAt), 0);
  const newest = isDated ? rivals.filter(({ changedAt }) => changedAt === latest) : rivals;
  const chosen = newest.find(({ totpSecret }) => totpSecret) ?? newest[0];
  if (chosen && newest.every((login) => hasSamePassword(login, chosen))) return chosen;
  return `${lines} hold different passwords for one account, and the file does not say which is newer. Pick one of them.`;
}

/** What became of a row that gave way to another. */
export function gaveWay(login: ExportedLogin, chosen: ExportedLogin): Outcome {
  const detail = hasSamePassword(login, chosen)
    ? `Line ${chosen.line} holds the same login.`
    : `Line ${chosen.line} holds a newer password for this account.`;
  return { outcome: 'skipped', detail };
}

export function hasSamePassword(one: ExportedLogin, other: ExportedLogin): boolean {
  return one.password.reveal() === other.password.reveal();
}

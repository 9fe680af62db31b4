import pLimit from 'p-limit';
import { Name } from '../../contract/api/route.ts';
import type { LoginInput, LoginsReport } from '../../contract/api/sites.ts';
import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import { connectSite, keepSite } from '../../core/sites/connect.ts';
import { isSameLogin } from '../../core/sites/logins.ts';
import { findEditableSite, notEditable, visibleTo } from '../../core/sites/sites.ts';
import { nameKey } from '../../core/store/names.ts';
import type { Engines } from '../../engines/engines.ts';
import { enterLogin, hasWorkingSignIn } from '../../engines/session/enter-login.ts';
import { accountKey, type Connected, connectedSites } from './connected.ts';
import type { ExportedLogin } from './formats/parse-logins.ts';
import { chooseAmong, gaveWay, hasSamePassword, type Outcome } from './rivals.ts';

/** One import signs in to so many sites, and so many at once. */
const TRIALS = { most: 5, atOnce: 2 };

interface Importing {
  engines: Engines;
  member: Member;
  takenNames: Set<string>;
}

/** The rows that would go to one site. */
interface Group {
  connected: Connected | undefined;
  logins: ExportedLogin[];
}

/** A login that has to sign in before it may replace the one that works. */
type Trial = () => Promise<Outcome>;

/**
 * Lists the logins of a password manager's export, and takes those on the picked lines: each to the site that is
 * connected already, or else to a new private one.
 */
export async function importLogins(
  engines: Engines,
  member: Member,
  file: Uint8Array,
  lines: number[],
): Promise<LoginsReport> {
  const { parseLogins } = await import('./formats/parse-logins.ts');
  const { logins, discarded } = parseLogins(file);
  const listed = new Set(logins.map(({ line }) => line));
  const unknown = lines.find((line) => !listed.has(line));
  if (unknown !== undefined) {
    throw new KeyporterError(
      'invalid_request',
      `Line ${unknown} holds no website login. List the file, then pick again.`,
    );
  }
  const groups = groupBySite(logins, await connectedSites(engines.db, member));
  const sites = await engines.db.selectFrom('sites').where(visibleTo(member)).select('nameKey').execute();
  const importing = { engines, member, takenNames: new Set(sites.map((site) => site.nameKey)) };
  const outcomes = new Map([...groups.flatMap(listing), ...(await takePicked(importing, groups, new Set(lines)))]);
  const rows = logins.map(({ line, name, url, username }) => {
    return { line, name, url: addressOf(url), username, outcome: 'listed' as const, ...outcomes.get(line) };
  });
  return { logins: rows, discarded };
}

function groupBySite(logins: ExportedLogin[], find: (login: ExportedLogin) => Connected | undefined): Group[] {
  const found = logins.map((login) => ({ login, connected: find(login) }));
  const groups = groupBy(found, ({ login, connected }) => connected?.site.id ?? accountKey(login));
  return groups.map((rows) => ({
    connected: rows[0]?.connected,
    logins: rows.map(({ login }) => login),
  }));
}

/** What a person should know of each row before they pick it. */
function listing({ connected, logins }: Group): [number, Outcome][] {
  const accounts = groupBy(logins, ({ username }) => username.toLowerCase());
  return accounts.flatMap((rivals) => {
    const chosen = chooseAmong(rivals);
    return rivals.map((login): [number, Outcome] => {
      const rivalry =
        typeof chosen === 'string' ? chosen : !hasSamePassword(login, chosen) && gaveWay(login, chosen).detail;
      const detail = [connected && `Belongs to the site ${connected.site.name}.`, rivalry].filter(Boolean).join(' ');
      const outcome = connected?.login ? 'exists' : 'listed';
      return [login.line, { outcome, siteId: connected?.site.id, detail: detail || undefined }];
    });
  });
}

async function takePicked(importing: Importing, groups: Group[], picked: Set<number>): Promise<Map<number, Outcome>> {
  const outcomes = new Map<number, Outcome>();
  const trials: [line: number, trial: Trial][] = [];
  for (const { connected, logins } of groups) {
    const rivals = logins.filter(({ line }) => picked.has(line));
    if (rivals.length === 0) continue;
    const siteId = connected?.site.id;
    const chosen = chooseAmong(rivals);
    for (const login of rivals) {
      const outcome = typeof chosen === 'string' ? failed(chosen) : gaveWay(login, chosen);
      outcomes.set(login.line, { ...outcome, siteId });
    }
    if (typeof chosen === 'string') continue;
    const taken = await (connected ? update(importing, connected, chosen) : add(importing, chosen)).catch(refused);
    if (typeof taken === 'function') trials.push([chosen.line, taken]);
    outcomes.set(chosen.line, { siteId, ...(typeof taken === 'function' ? NO_TRIAL_LEFT : taken) });
  }
  const inTurn = pLimit(TRIALS.atOnce);
  await Promise.all(
    trials.slice(0, TRIALS.most).map(async ([line, trial]) => {
      outcomes.set(line, { ...outcomes.get(line), ...(await inTurn(trial).catch(refused)) });
    }),
  );
  return outcomes;
}

const NO_TRIAL_LEFT = failed(
  `It has to sign in before it replaces the working sign-in, and one import tries ${TRIALS.most} logins. Import this line again.`,
);

async function add({ engines, member, takenNames }: Importing, login: ExportedLogin): Promise<Outcome> {
  const name = takenNames.has(nameKey(login.name)) ? undefined : Name.safeParse(login.name).data;
  const site = await connectSite(engines, member, { url: addressOf(login.url), name, login: inputOf(login) });
  takenNames.add(site.nameKey);
  return { outcome: 'added', siteId: site.id };
}

async function update(
  { engines, member }: Importing,
  { site, login: stored, isEditable }: Connected,
  exported: ExportedLogin,
): Promise<Outcome | Trial> {
  if (!isEditable) throw notEditable(site);
  // A password that was saved for the site's own page is not its provider's.
  const provider = stored?.pinnedOrigin === new URL(exported.url).origin ? stored.provider : null;
  const login = { ...inputOf(exported), provider, ...(stored && { username: stored.username ?? '' }) };
  const entered = await engines.sealLogin(engines.db, site, member.id, login);
  const request = { action: 'site.compare-login', site: site.id, reconnecting: true, entered };
  const lease = stored && (await engines.lease(callerOf(member), request).catch(() => undefined));
  // To compare with another member's password would answer a guess at it.
  if (lease?.login?.storedBy === member.id && lease.entered && isSameLogin(lease.login, lease.entered, true)) {
    return lease.login.rejected
      ? failed(`${site.name} has rejected this very password. Export it again once it is corrected.`)
      : { outcome: 'exists', detail: `${site.name} has this login already.` };
  }
  const enter = async (untried: boolean): Promise<Outcome> => {
    const { detail } = await enterLogin(engines, member, site, { login }, untried);
    await keepSite(engines, await findEditableSite(engines.db, member, site.id));
    return { outcome: 'updated', detail: `Stored for ${site.name}. ${detail}` };
  };
  return (await hasWorkingSignIn(engines.db, site, login)) ? () => enter(false) : enter(true);
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return [...groups.values()];
}

function inputOf({ username, password, totpSecret }: ExportedLogin): LoginInput {
  return { username, password: password.reveal(), totpSecret: totpSecret?.reveal() };
}

/** A saved address may carry a token in its query. */
function addressOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

function refused(error: unknown): Outcome {
  return failed(asRefusal(error).message);
}

function failed(detail: string): Outcome {
  return { outcome: 'failed', detail };
}

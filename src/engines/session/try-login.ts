import type { LoginInput, SiteChange } from '../../contract/api/sites.ts';
import { asRefusal, type KeyporterError } from '../../contract/errors.ts';
import { EMPTY_SESSION } from '../../contract/session.ts';
import { audit } from '../../core/audit/audit.ts';
import { callerOf, type Member } from '../../core/identity/members.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { resolveSettings, widensSite } from '../../core/policy/site-settings.ts';
import { changeSite, SiteChanged } from '../../core/sites/change.ts';
import { editSite, setLogin, storeSession } from '../../core/sites/connect.ts';
import { accountOf, findLogin, isSameLogin, type Login } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { atomically, type Database, putRow } from '../../core/store/database.ts';
import type { Engines } from '../engines.ts';
import type { NotSignedIn, SignInResult } from '../sign-in/task.ts';
import { withAccountLock } from './account-lock.ts';
import { countOutcome } from './attempts.ts';
import { learnProbe } from './learn-probe.ts';
import { awaitsPerson, loginRefused, notTried } from './login-refusal.ts';
import { type Success, signInOnce } from './sign-in-once.ts';
import { SitePage } from './site-page.ts';
import { noteSignIn } from './storm.ts';
import { trafficOf } from './traffic.ts';
import { dropWaitingLogin, storeWhenFinished } from './waiting-logins.ts';

declare module '../../core/events.ts' {
  interface Events {
    /** A person's login has begun an epoch of the site, but has not signed in yet. */
    'login-entered': [tx: Database, site: SiteRecord];
  }
}

/** A login as a person entered it, with the settings that came along. */
interface Entry {
  member: Member;
  site: SiteRecord;
  change: SiteChange & { login: LoginInput };
}

interface Trial extends Entry {
  /** The new login, and the one that it would replace. */
  login: Login;
  stored: Login | null;
  url: URL;
}

/** Stores a login in place of the site's login and session. */
export function storeEntry(engines: Engines, entry: Entry): Promise<SiteRecord> {
  const { member, site, change } = entry;
  return atomically(engines.db, async (db) => {
    const inside = { ...engines, db };
    const stored = await (hasSettings(entry)
      ? editSite(inside, member, site, change)
      : setLogin(inside, member, site, change.login));
    await engines.events.emit('login-entered', db, stored);
    return stored;
  });
}

/**
 * Signs in with a login in a browser of its own, and stores the two if that works.
 *
 * @throws Why it did not. The site's login, session and settings are as they were.
 */
export async function tryEntry(engines: Engines, entry: Entry): Promise<void> {
  const { member, change } = entry;
  const settings = resolveSettings(change, entry.site);
  const entered = await engines.sealLogin(engines.db, entry.site, member.id, change.login);
  const request = { action: 'site.try-login', site: entry.site.id, reconnecting: true, entered };
  const held = await engines.lease(callerOf(member), request);
  if (!held.entered || held.site.epoch !== entry.site.epoch) throw new SiteChanged(entry.site);
  const stored = held.login;
  const login = widensSite(entry.site, settings) ? { ...held.entered, pinnedOrigin: null } : held.entered;
  // The probe's page may be the old account's own, or lie at the old address.
  const isSameAccount = stored?.username === login.username && settings.url === entry.site.url;
  const url = new URL((isSameAccount && held.session.current?.probe?.url) || settings.url);
  try {
    const landing = await withAccountLock(
      engines.claims,
      accountOf({ ...held.site, ...settings }, login),
      async (lost) => {
        const site = await endSignInsByHand(engines, held.site, login, stored);
        const lease = { ...held, site: { ...site, ...settings }, url, login };
        const trial = { member, site, change, login, stored, url };
        return SitePage.during(SitePage.apart(engines, lease, 'gateway', EMPTY_SESSION), async (page) => {
          const ending = await signInOnce(engines, page, login, url, lost, false);
          if ('failure' in ending) throw await refuse(engines, page, trial, ending.failure);
          await store(engines, page, trial, ending);
          return page.browser.tab.url;
        });
      },
    );
    await improveProbe(engines, held, [url.href, landing]).catch((err: unknown) =>
      engines.log.debug({ err, site: held.site.id }, 'no probe learnt'),
    );
  } catch (error) {
    const refusal = notTried(entry.site, asRefusal(error));
    await audit(engines.db, held.caller, { action: 'site.set-login', site: entry.site, refusal });
    throw refusal;
  }
}

/** The person has left their sign-in by hand on this site for a login. One on another site of the account goes first. */
async function endSignInsByHand(
  { db, events, help }: Engines,
  seen: SiteRecord,
  login: Login,
  stored: Login | null,
): Promise<SiteRecord> {
  await dropWaitingLogin(events, seen);
  const isHeld = await help.ensureNobodySignsIn(seen, stored ?? login).then(() => false, asRefusal);
  const site = await changeSite(db, seen, async (tx, now) => {
    if (!isHeld) return undefined;
    await events.emit('login-entered', tx, { ...now, epoch: now.epoch + 1 });
    return { epoch: now.epoch + 1 };
  });
  await help.ensureNobodySignsIn(site, login);
  return site;
}

async function store(
  engines: Engines,
  page: SitePage,
  trial: Trial,
  { result, session: content }: Success,
): Promise<void> {
  const { member, login, stored } = trial;
  const { caller, session } = page.lease;
  // A password that nobody asked for has shown nothing.
  if (stored?.proven && login.hasPassword && !result.passwordOrigin)
    throw loginRefused(trial.site, { outcome: 'no_form_found' });
  const row = await session.newRow(content, member.id);
  await atomically(engines.db, async (db) => {
    const inside = { ...engines, db };
    const site = await storeSession(inside, await storeEntry(inside, trial), row, 'sign-in');
    await countFirstOutcome(db, site, result);
    await noteSignIn(db, site, login, false);
    await audit(db, caller, { action: 'site.sign-in', site, detail: result.passwordOrigin });
  });
  trafficOf(page.lease).triedAsProbe.clear();
  await session.reload();
}

async function refuse(engines: Engines, page: SitePage, trial: Trial, failure: NotSignedIn): Promise<KeyporterError> {
  const { member, site, change, login, stored, url } = trial;
  const { outcome, submitted } = failure;
  // The site has then turned down the stored login too, which must not be sent again (promise 6).
  if (outcome === 'wrong_password' && stored && !hasSettings(trial) && isSameLogin(stored, login))
    await countOutcome(engines.db, stored, failure);
  const isTaken = (outcome === 'code_needed' || outcome === 'passkey') && (submitted || !login.hasPassword);
  // A code from a person would say nothing about a new seed, and their page lives under the stored settings.
  if (!isTaken || change.login.totpSecret || hasSettings(trial)) return loginRefused(site, failure);
  const { link } = await engines.help.askForTakeover(page, url, outcome);
  storeWhenFinished(engines.events, site, page.browser, async (tx) => {
    await putRow(tx, 'logins', await engines.sealLogin(tx, site, member.id, change.login));
    await countFirstOutcome(tx, site, failure);
    await audit(tx, callerOf(member), { action: 'site.set-login', site });
  });
  return awaitsPerson(site, failure, link);
}

async function countFirstOutcome(tx: Database, site: SiteRecord, result: SignInResult): Promise<void> {
  const row = await findLogin(tx, site.id);
  if (row) await countOutcome(tx, row, result);
}

/** A page that a plain GET can try spares later checks the browser. */
async function improveProbe(engines: Engines, { caller, site }: Lease, hints: string[]): Promise<void> {
  const lease = await engines.lease(caller, { action: 'site.check', site: site.id });
  const generation = lease.session.current?.generation;
  const { probe } = await trafficOf(lease).inTurn(() => learnProbe(engines, lease, hints));
  if (probe) await lease.session.saveProbe(generation, probe);
}

function hasSettings({ change }: Entry): boolean {
  return Object.keys(change).some((key) => key !== 'login');
}

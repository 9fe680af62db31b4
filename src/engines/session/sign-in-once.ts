import { asRefusal, KeyporterError } from '../../contract/errors.ts';
import type { PageSigns, Probe } from '../../contract/session.ts';
import type { SessionContent } from '../../core/session/open-session.ts';
import type { Login } from '../../core/sites/logins.ts';
import type { Engines } from '../engines.ts';
import { LooseJar } from '../fetch/jar.ts';
import type { NotSignedIn, SignedIn } from '../sign-in/task.ts';
import { differsInWording, isNotice, isSame, repeats, saysMore, tellsApart } from '../walls/compare.ts';
import { isOpen } from '../walls/judge.ts';
import { weighed } from './attempts.ts';
import { drawnForStranger, headlineLinks, measuredSigns } from './drawn-signs.ts';
import { learnProbe, probeAmong, readable } from './learn-probe.ts';
import { runProbe } from './probe.ts';
import type { SitePage } from './site-page.ts';
import { signingInAt, submitLogin } from './submit-login.ts';
import { visit } from './visit.ts';

export interface Success {
  result: SignedIn;
  session: SessionContent;
}

export interface Setback {
  failure: NotSignedIn;
  /** The site seems to have taken the login, but no page could confirm it. */
  unconfirmed?: SessionContent;
}

type Ending = Success | Setback;

/** How many of a front page's articles are compared with what a stranger gets. */
const MOST_ARTICLES = 6;

/**
 * Signs in, and says so only on evidence (promise 8). The sign-in itself compares a page before and after. Where that
 * tells nothing, pages are compared with what a stranger gets.
 *
 * @param lost That of the account's lock, which the caller holds.
 * @param hadSession The page began with the site's session, which it may renew by itself.
 */
export function signInOnce(
  engines: Engines,
  page: SitePage,
  login: Login,
  url: URL,
  lost: AbortSignal,
  hadSession = page.lease.session.current !== undefined,
): Promise<Ending> {
  return signingInAt(page, url, async () => {
    const before = await measuredSigns(page, url);
    const comparison = new Comparison(engines, page, url, before);
    // The browser may renew a session by itself that a GET found ended, as with a refresh token.
    const renewed = hadSession && before.signOutLink && !before.dataRefused && (await comparison.byBuild());
    if (renewed) return { result: { outcome: 'signed_in', basic: false }, session: renewed };

    const result = weighed(login, await submitLogin(engines, page, login, url, lost));
    if (result.outcome === 'signed_in') return comparison.confirm(result);
    return comparison.reconsider(result, hadSession, login);
  });
}

class Comparison {
  readonly #engines: Engines;
  readonly #page: SitePage;
  readonly #url: URL;
  /** The wanted page before the sign-in. */
  readonly #before: PageSigns;

  constructor(engines: Engines, page: SitePage, url: URL, before: PageSigns) {
    this.#engines = engines;
    this.#page = page;
    this.#url = url;
    this.#before = before;
  }

  /** The browser's session, with the wanted page as its probe. */
  async session(signedOut: PageSigns): Promise<SessionContent> {
    const page = this.#page;
    const [state, signedIn] = await Promise.all([page.state(), measuredSigns(page, this.#url)]);
    const probe: Probe = { by: 'browser', url: this.#url.href, getsAllData: !page.dataRefused, signedIn, signedOut };
    return { state, probe };
  }

  /** A form may have gone without letting anyone in, for a notice that everyone gets now. */
  async confirm(result: SignedIn): Promise<Ending> {
    const session = await this.session(this.#before);
    const own = session.probe?.signedIn;
    if (!own || own.signOutLink || result.basic || !isNotice(own) || !(await this.#isForAll(own)))
      return { result, session };
    const other = await this.#byGet();
    const { passwordOrigin } = result;
    return other
      ? { result, session: other }
      : { failure: { outcome: 'sign_in_unverified', submitted: passwordOrigin !== undefined, passwordOrigin } };
  }

  async reconsider(result: NotSignedIn, hadSession: boolean, login: Login): Promise<Ending> {
    const { outcome, passwordOrigin, submitted, isSilent, isGuess } = result;
    const signedIn: SignedIn = { outcome: 'signed_in', basic: false, passwordOrigin };
    if (outcome === 'no_form_found') {
      const session = hadSession && (await this.byBuild());
      if (session) return { result: signedIn, session };
      // A site that has had a form, and now has a few words in place of every page, is down in whatever language.
      const isDown = login.proven && isNotice(this.#before);
      return { failure: isDown ? { ...result, outcome: 'site_error' } : result };
    }
    const mayBeTaken = submitted && isSilent && (outcome === 'sign_in_unverified' || outcome === 'wrong_password');
    if (!mayBeTaken || !(await this.#showsWanted())) return { failure: result };
    const session = (await this.#byGet()) ?? (await this.#asDrawn(true)) ?? (await this.#byGet(await this.#articles()));
    if (session) return { result: signedIn, session };
    return isGuess
      ? { failure: result }
      : { failure: result, unconfirmed: { state: await this.#page.state(), probe: null } };
  }

  /** The session, if the page that the browser shows is built otherwise than a stranger's. */
  byBuild(): Promise<SessionContent | undefined> {
    return this.#asDrawn(false);
  }

  /** Whether a stranger who goes where the browser is gets just this page. */
  async #isForAll(own: PageSigns): Promise<boolean> {
    const [url] = readable(this.#page.lease, [this.#page.browser.tab.url]);
    if (!url || own.textLength === 0) return false;
    // A GET settles most of them, and spares the sign-in a second browser.
    const fetched = await visit(this.#engines, this.#page.lease, url, null).catch(asRefusal);
    if (fetched instanceof KeyporterError || !isOpen(fetched.signs) || fetched.signs.moved) return false;
    const stranger = await drawnForStranger(this.#engines, this.#page.lease, url).catch(asRefusal);
    return !(stranger instanceof KeyporterError) && isSame(own, stranger);
  }

  async #showsWanted(): Promise<boolean> {
    const isLoaded = await this.#page.goto(this.#url).then(
      () => true,
      (error: unknown) => !asRefusal(error),
    );
    const signs = isLoaded && (await measuredSigns(this.#page, this.#url));
    // A site may ask once more for this very page. Other pages can then tell.
    if (signs && signs.confirmation === 'password' && !this.#before.confirmation) return true;
    return signs && isOpen(signs) && (!signs.moved || signs.place === this.#before.place);
  }

  async #asDrawn(wordingCounts: boolean): Promise<SessionContent | undefined> {
    const stranger = await drawnForStranger(this.#engines, this.#page.lease, this.#url, wordingCounts).catch(asRefusal);
    if (stranger instanceof KeyporterError) return undefined;
    // Taken second, so that a form which comes late has had at least as long here.
    const own = await measuredSigns(this.#page, this.#url);
    if (own.loginForm || own.dataRefused || (own.moved && !own.signOutLink)) return undefined;
    if (tellsApart(own, stranger)) return this.session(stranger);
    const differs = own.signInLink ? saysMore : differsInWording;
    if (!wordingCounts || !differs(own, stranger) || !repeats(this.#before, stranger, own)) return undefined;
    const session = (await this.#showsWanted()) ? await this.session(stranger) : undefined;
    const again = session?.probe?.signedIn;
    return again && repeats(again, own, stranger) ? session : undefined;
  }

  /** @param addresses In place of the wanted page and the site's own. */
  async #byGet(addresses?: string[]): Promise<SessionContent | undefined> {
    const [engines, { lease }] = [this.#engines, this.#page];
    const trial = new LooseJar(await this.#page.state());
    const { probe } = await (addresses
      ? probeAmong(engines, lease, addresses, trial)
      : learnProbe(engines, lease, [this.#url.href], trial));
    // A message that is shown once, such as "Wrong password", also makes a page differ.
    const holds = probe && (await runProbe(engines, lease, probe, trial)).verdict === 'signed_in';
    return holds ? { state: trial.state, probe } : undefined;
  }

  async #articles(): Promise<string[]> {
    const links = readable(this.#page.lease, await headlineLinks(this.#page));
    return links
      .filter(({ origin, search }) => origin === this.#url.origin && !search)
      .slice(0, MOST_ARTICLES)
      .map(String);
  }
}

import { KeyporterError } from '../../contract/errors.ts';
import type { PageSigns } from '../../contract/session.ts';
import type { Step } from '../../contract/steps.ts';
import { hasSameTerms, type Lease } from '../../core/lease/lease.ts';
import type { Span } from '../../core/redact/span.ts';
import type { Engines } from '../engines.ts';
import { pageProblem } from '../session/problems.ts';
import { SitePage } from '../session/site-page.ts';
import { trafficOf } from '../session/traffic.ts';
import type { Screenshot } from '../view/screenshot.ts';
import type { AgentView, PageView } from '../view/view.ts';
import { isWall } from '../walls/judge.ts';
import { AgentPage, type RunMemory } from './agent-page.ts';
import { arrive, isSignedIn, renewAt, type Seen, type Take } from './arrive.ts';

/** A page as the agent is shown it, with the reason why its steps stopped, if they did. */
export interface Shown extends Outcome {
  siteId: string;
}

interface Outcome extends PageView {
  done?: number;
  error?: KeyporterError;
}

/** The advanced engine: one run's browser on one site. Every call comes with a fresh lease, and one at a time. */
export class OpenBrowser {
  readonly #engines: Engines;
  readonly #page: SitePage;
  readonly #agent: AgentPage;

  private constructor(engines: Engines, page: SitePage, memory: RunMemory) {
    this.#engines = engines;
    this.#page = page;
    this.#agent = new AgentPage(page, memory);
  }

  static async start(engines: Engines, lease: Lease, memory: RunMemory): Promise<OpenBrowser> {
    if (lease.site.engine === 'basic') {
      throw new KeyporterError(
        'needs_browser',
        `${lease.site.name} is set to the basic engine, which has no browser. Use authenticated_fetch, or ask its ` +
          `owner for \`keyporter site edit ${lease.site.id} --engine auto\`.`,
      );
    }
    await trafficOf(lease).choresDone();
    return new OpenBrowser(engines, await SitePage.open(engines, lease, 'agent'), memory);
  }

  /** The lease of the latest call. */
  get lease(): Lease {
    return this.#page.lease;
  }

  get closed(): boolean {
    return this.#page.browser.closed;
  }

  /** Whether this browser can go on under a new lease, which then replaces the last. */
  accept(lease: Lease): boolean {
    const fits =
      !this.closed && lease.session === this.lease.session && hasSameTerms(this.lease, lease.site, lease.reach);
    // Signed-out state never gets a new generation but by `agent reset`, which this browser must not outlive.
    if (!fits || (!lease.signedIn && lease.session.current?.generation !== this.#page.given?.generation)) return false;
    this.#page.continueUnder(lease);
    return true;
  }

  async open(): Promise<Shown> {
    await this.#catchUp();
    return this.#present(await arrive(this.#engines, this.#page, this.lease.url, this.#snapshot));
  }

  read(): Promise<Shown> {
    return this.#inPage((view) => view.snapshot());
  }

  async act(steps: Step[], signal: AbortSignal): Promise<Shown> {
    await this.#engines.pace.take(this.lease.site);
    return this.#inPage((view) => view.act(steps, signal));
  }

  async screenshot(keptOut?: (text: string) => Span[]): Promise<Screenshot> {
    return (await this.#agent.take((view) => view.screenshot(keptOut))).value;
  }

  close(): Promise<void> {
    return this.#page.browser.close();
  }

  readonly #snapshot: Take<PageView> = () => this.#agent.take((view) => view.snapshot());

  async #inPage(use: (view: AgentView) => Promise<Outcome>): Promise<Shown> {
    const page = this.#page;
    const { browser } = page;
    const before = new URL(browser.tab.url.startsWith('http') ? browser.tab.url : this.lease.site.url);
    await this.#catchUp();
    if (page.browser !== browser)
      return renewed(this.#present(await arrive(this.#engines, page, before, this.#snapshot)), 0);
    page.beginStep();
    const { value, state } = await this.#agent.take(use);
    const signs = await page.signs();
    if (await isSignedIn(this.#engines, page, signs, state)) return shownOn(this.lease, value, signs);
    return renewed(this.#present(await renewAt(this.#engines, page, before, this.#snapshot)), value.done);
  }

  async #catchUp(): Promise<void> {
    await trafficOf(this.lease).choresDone();
    const latest = this.lease.session.current;
    if (latest && latest.generation !== this.#page.given?.generation) await this.#page.adopt(latest);
    else await this.#page.catchUp();
  }

  #present({ signs, value }: Seen<PageView>): Shown {
    const { lease } = this;
    // A signed-out agent that may act and asks for a sign-in page, say to test it, gets that page.
    const askedForIt = !lease.signedIn && lease.reach.access === 'act' && !signs.moved && signs.status < 400;
    // A run with an account of its own is there to meet such pages as any new user does.
    const isNewcomer = !lease.signedIn && this.#agent.memory.account !== undefined && !signs.blocked;
    const unfit = signs.challenge || (isWall(signs) && !askedForIt && !isNewcomer);
    const problem = this.#agent.offLimits() ?? (unfit ? pageProblem(lease, signs) : undefined);
    if (problem) throw problem;
    return shownOn(this.lease, value, signs);
  }
}

function shownOn({ site }: Lease, outcome: Outcome, { status }: PageSigns): Shown {
  const notes = status >= 400 ? [`The site answered HTTP ${status}.`, ...outcome.notes] : outcome.notes;
  return { ...outcome, notes, siteId: site.id };
}

/** The agent decides whether to send its steps again: the gateway cannot know whether the site acted on them. */
function renewed(shown: Shown, done: number | undefined): Shown {
  const steps = done ? 'Your steps were not repeated and may not have taken effect: check, then send them again. ' : '';
  const detail = `The session had ended and was renewed. ${steps}This is the page as it is now.`;
  return { ...shown, error: new KeyporterError('session_renewed', detail) };
}

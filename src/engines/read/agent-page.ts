import type { KeyporterError } from '../../contract/errors.ts';
import type { SessionState } from '../../contract/session.ts';
import { judgeRequest, readOnlyGrant } from '../../core/policy/reach.ts';
import type { SiteBrowser } from '../chromium/site-browser.ts';
import type { SitePage } from '../session/site-page.ts';
import { Refs } from '../view/refs.ts';
import { RunFiles } from '../view/run-files.ts';
import type { Intent } from '../view/step-context.ts';
import { TypedTexts } from '../view/typed-texts.ts';
import { AgentView } from '../view/view.ts';
import { type OwnAccount, ownPassword } from './own-password.ts';

/** What all of one run's browsers share: refs never repeat across them, and a download can be uploaded in any. */
export class RunMemory {
  readonly refs = new Refs();
  readonly files = new RunFiles();
  readonly typed = new TypedTexts();
  account: OwnAccount | undefined;
}

/** An agent's eyes and hands in a site's page, within its grant. */
export class AgentPage {
  readonly #page: SitePage;
  readonly memory: RunMemory;
  readonly #views = new WeakMap<SiteBrowser, AgentView>();
  #captured: SessionState | undefined;

  constructor(page: SitePage, memory: RunMemory = new RunMemory()) {
    this.#page = page;
    this.memory = memory;
  }

  /** Uses the view, and gives the state that the browser was in when the result was masked. */
  async take<T>(use: (view: AgentView) => Promise<T>): Promise<{ value: T; state: SessionState }> {
    this.#captured = undefined;
    const value = await use(this.#view());
    return { value, state: this.#captured ?? (await this.#page.capture()) };
  }

  /** Why the agent may not see the page that was just opened: it never loaded, or signing in ended off limits. */
  offLimits(): KeyporterError | undefined {
    const { url } = this.#page.browser.tab;
    return (
      this.#page.stopped ?? (url.startsWith('http') ? this.#permit({ kind: 'follow', url: new URL(url) }) : undefined)
    );
  }

  #view(): AgentView {
    const { browser, lease } = this.#page;
    const view =
      this.#views.get(browser) ??
      new AgentView({
        ...this.memory,
        browser,
        redactor: lease.redactor,
        password: this.memory.account && ownPassword(lease, this.memory.account),
        permit: (intent) => this.#permit(intent),
        learnSecrets: async () => {
          this.#captured = await this.#page.capture();
        },
      });
    this.#views.set(browser, view);
    return view;
  }

  #permit(intent: Intent): KeyporterError | undefined {
    const { reach } = this.#page.lease;
    if (intent.kind === 'interact') return reach.access === 'act' ? undefined : readOnlyGrant();
    return judgeRequest(reach, { url: intent.url, method: 'GET', kind: 'page', redirected: false });
  }
}

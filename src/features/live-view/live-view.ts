import pLimit from 'p-limit';
import type { LiveInput, LiveState } from '../../contract/api/requests.ts';
import { type ErrorCode, KeyporterError } from '../../contract/errors.ts';
import { newId, timestamp } from '../../contract/stamps.ts';
import type { Core } from '../../core/core.ts';
import type { Lease } from '../../core/lease/lease.ts';
import { parseWebUrl } from '../../core/policy/url.ts';
import { accountOf } from '../../core/sites/logins.ts';
import type { SiteRecord } from '../../core/sites/sites.ts';
import { putRow } from '../../core/store/database.ts';
import { applyInput } from '../../engines/chromium/person-input.ts';
import type { Tab } from '../../engines/chromium/tab.ts';
import type { HandRecorder } from '../../engines/procedures/by-hand.ts';
import type { SitePage } from '../../engines/session/site-page.ts';
import type { RequestRow } from '../requests/tables.ts';
import { Enrolment } from './enrolment.ts';
import { LIVE_LIMITS } from './limits.ts';
import { Pictures } from './pictures.ts';

/** Approving the origin ends these refusals. */
const UNAPPROVED: ErrorCode[] = ['outside_boundary', 'redirect_outside_boundary', 'private_address'];
const BLOCKED_NAMED = 5;
const RESIZING_MS = 1000;

type Resize = Extract<LiveInput, { type: 'resize' }>;

/** A guarded browser that one member works in by hand. No agent has any way to it. */
export class LiveView {
  readonly id = newId('live');
  readonly expiresAt = timestamp(LIVE_LIMITS.longestMs);
  readonly page: SitePage;
  readonly pictures = new Pictures();
  readonly enrolment: Enrolment;
  /** The page that an agent wanted, if this is its sign-in that is held. */
  readonly wanted: URL | undefined;
  /** The request that it was opened for, if that is for a confirmation. */
  confirms: (RequestRow & { page: string }) | undefined;
  /** When its member last had it on screen. */
  watchedAt: number | undefined;
  /** Its member has clicked or typed in it, so the sign-in is theirs to finish. */
  isSteered = false;
  /** Set while its member changes the site from here, which would otherwise end it. */
  changingSite = false;
  /** Set if what its member does is to be done again. */
  recorder: HandRecorder | undefined;
  readonly #inTurn = pLimit(1);
  readonly #blocked = new Set<string>();
  readonly #sized = new WeakMap<Tab, LiveInput>();
  #size: Resize | undefined;
  #resizedAt = 0;
  #notice: string | null = null;
  #busy = false;

  /** @param lease The member's own. */
  constructor(page: SitePage, lease: Lease, wanted?: URL) {
    this.page = page;
    this.wanted = wanted;
    this.enrolment = new Enrolment(page.browser, (notice) => {
      this.#notice = notice;
    });
    this.adopt(lease);
    page.browser.onDialog = ({ type }) => (type === 'beforeunload' ? { accept: true } : undefined);
    page.browser.onChallenge = undefined;
  }

  get site(): SiteRecord {
    return this.page.lease.site;
  }

  get memberId(): string {
    return `${this.page.lease.caller.memberId}`;
  }

  /** It is in the session's own browser, and signs nobody in. */
  get isForProcedure(): boolean {
    return this.page.need === 'run';
  }

  get closed(): boolean {
    return this.page.browser.closed;
  }

  /** Goes on under the terms of a new lease. */
  adopt(lease: Lease): void {
    this.page.continueUnder(lease);
    for (const origin of this.page.reach.signInOrigins) this.#blocked.delete(origin);
  }

  /** Tells every node that it is open, on the terms of its present lease. */
  async announce({ db, claims }: Core): Promise<void> {
    const { id, memberId, site } = this;
    const { login } = this.page.lease;
    const place = { workspaceId: site.workspaceId, siteId: site.id, siteEpoch: site.epoch, nodeId: claims.holder };
    const row = { id, memberId, ...place, account: login && !this.isForProcedure ? accountOf(site, login) : null };
    await putRow(db, 'liveViews', row);
  }

  /** Catches up with the page, and says how it stands. */
  state(): LiveState {
    if (!this.#busy) this.#follow();
    const { id, site, expiresAt, page } = this;
    const { tab } = page.browser;
    return {
      ...{ id, expiresAt, busy: this.#busy, notice: this.#notice, blocked: [...this.#blocked] },
      providers: Object.fromEntries(
        [...this.#blocked].map((origin) => [origin, page.reach.providerAt(origin)]).filter(([, name]) => name),
      ),
      site: { id: site.id, name: site.name },
      origin: tab.url.startsWith('http') ? new URL(tab.url).origin : null,
      popup: tab.opener !== undefined,
      loading: tab.activity.loading,
      dialog: tab.dialogs.open
        ? { ...tab.dialogs.open, message: page.lease.redactor.text(tab.dialogs.open.message) }
        : null,
      login: page.lease.login ? (page.lease.login.storedBy === this.memberId ? 'own' : 'other') : 'none',
      passkey: this.enrolment.stage,
      recording: this.recorder ? progressOf(this.recorder, this.isForProcedure) : null,
    };
  }

  /** Input that was aimed at a page which the gateway is changing is dropped. None of it is kept or logged. */
  async input(events: LiveInput[]): Promise<void> {
    this.#size = events.findLast((event) => event.type === 'resize') ?? this.#size;
    if (this.#busy) return;
    this.isSteered ||= events.some(steers);
    await this.#inTurn(async () => {
      for (const event of events) {
        const apply = (): Promise<void> => this.#apply(event).catch((error: unknown) => this.explain(error));
        await (this.recorder?.record(event, apply) ?? apply());
      }
    });
  }

  /** Loads the page where the site's sign-in begins. */
  start(): Promise<void> {
    return this.input([{ type: 'open', url: this.confirms?.page ?? this.site.signInUrl ?? this.site.url }]);
  }

  /** The gateway's own turn in the page. The person neither sees nor touches it meanwhile (promises 1 and 4). */
  work<T>(task: () => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      this.#busy = true;
      this.pictures.show(undefined);
      try {
        await this.page.browser.tab.dialogs.answer({ accept: false });
        return await task();
      } finally {
        this.#busy = false;
      }
    });
  }

  async #apply(event: LiveInput): Promise<void> {
    const { tab } = this.page.browser;
    if (event.type === 'open' || event.type === 'back' || event.type === 'reload') this.#notice = null;
    if (event.type === 'open') return tab.goto(parseWebUrl(event.url));
    if (event.type === 'resize' && !tab.dialogs.open) {
      this.#sized.set(tab, event);
      this.#resizedAt = performance.now();
    }
    return applyInput(tab, event);
  }

  /** Chromium's own refusals are of input that came too late for its page, and are no news to anyone. */
  explain(error: unknown): void {
    const isNews =
      error instanceof KeyporterError && !UNAPPROVED.includes(error.code) && error.code !== 'invalid_request';
    if (isNews) this.#notice = error.message;
  }

  #keepSize(tab: Tab): void {
    const [size, picture] = [this.#size, this.pictures.latest];
    if (!size || tab.dialogs.open) return;
    // A busy Chromium may skip the one picture that a resize of a still page gives.
    const isOff = picture && (picture.width !== size.width || picture.height !== size.height);
    const isStuck = isOff && this.#inTurn.activeCount === 0 && performance.now() - this.#resizedAt > RESIZING_MS;
    if (isStuck) this.pictures.show(undefined);
    else if (this.#sized.get(tab) === size) return;
    this.#sized.set(tab, size);
    void this.input([size]);
  }

  #follow(): void {
    const { browser } = this.page;
    const popup = browser.takePopups().at(-1);
    if (popup) browser.switchTo(popup);
    this.#keepSize(browser.tab);
    browser.takePasskeyPrompts();
    for (const { error, origin } of browser.takeRefusals()) {
      if (UNAPPROVED.includes(error.code)) this.#blocked.add(origin);
    }
    for (const origin of [...this.#blocked].slice(0, -BLOCKED_NAMED)) this.#blocked.delete(origin);
  }
}

/** The values of a sign-in are not sent back. */
function progressOf({ trail, secretSteps }: HandRecorder, withValues: boolean): LiveState['recording'] {
  const entries = trail.steps.flatMap(({ step, aims }) => {
    const aim = aims.get(step.ref ?? '');
    const isEntry = withValues && /^(?:type|select)$/.test(step.action) && !secretSteps.has(step);
    return isEntry && step.text
      ? { label: typeof aim === 'object' ? (aim?.element.name ?? '') : '', value: step.text }
      : [];
  });
  return { steps: trail.steps.length, entries, flaw: trail.flaw ?? null };
}

/** Looking, scrolling and moving the pointer change nothing in a page. */
function steers(event: LiveInput): boolean {
  return event.type === 'mouse' ? event.phase === 'down' : !['resize', 'wheel', 'reload'].includes(event.type);
}

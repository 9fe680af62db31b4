import { KeyporterError } from '../../contract/errors.ts';
import type { WireRequest } from '../../contract/traffic.ts';
import { insideBoundary } from '../../core/policy/boundary.ts';
import { Recent } from '../chromium/recent.ts';
import { excerpt, firstFew } from '../view/control-text.ts';
import type { GatedPage } from './write-parts.ts';
import type { Attempt, TakenStep, WriteRecord } from './write-record.ts';

const SHOWN = { writes: 6, unsent: 3, faults: 3 };
const LONGEST_ERROR = 100;
const MOST_FAULTS_KEPT = 200;

/** A write that went out. */
export interface Sent extends Attempt {
  id: string | undefined;
  status?: number | undefined;
  /** The agent has heard of it, but not of its answer. */
  wasTold?: boolean;
  /** It came after its step had ended. */
  isLate: boolean;
}

/** A write that was stopped or is held. */
export interface Unsent extends Attempt {
  isHeld: boolean;
  /** It makes the step fail during which it came. */
  failsStep: boolean;
  explain(): Promise<KeyporterError>;
}

export function answerText({ type }: WireRequest, status: number | undefined): string {
  if (type === 'message') return 'a message';
  return status === undefined ? 'no answer yet' : status === 0 ? 'no answer, so check its effect' : String(status);
}

/** What a window has sent and has been kept from sending, until the agent is told. It is masked only then. */
export class Receipts {
  readonly #page: GatedPage;
  readonly #record: WriteRecord;
  readonly #sent = new Recent<Sent>();
  #unsent: Unsent[] = [];
  /** What a page gets wrong unprompted is told once, or each of its results would repeat it. */
  readonly #toldFaults = new Set<string>();
  #wasRefused = false;

  constructor(page: GatedPage, record: WriteRecord) {
    this.#page = page;
    this.#record = record;
  }

  get isHalted(): boolean {
    return this.#unsent.some(({ isHeld, failsStep }) => isHeld && failsStep);
  }

  noteSent(sent: Sent): void {
    this.#sent.add(sent);
  }

  /** @example 'POST /orders → 302' */
  inWords({ request, status }: Sent): string {
    return `${this.#record.nameOf(request)} → ${answerText(request, status)}`;
  }

  noteUnsent(unsent: Unsent): void {
    this.#wasRefused = true;
    const isLike = ({ effect, failsStep }: Unsent): boolean =>
      effect.kind === unsent.effect.kind && failsStep === unsent.failsStep;
    if (unsent.isHeld || !this.#unsent.some(isLike)) this.#unsent = [...this.#unsent.slice(-MOST_FAULTS_KEPT), unsent];
  }

  /** Why the step fails, if it does. That write is then left out of the notes. */
  takeFailure(fails: (unsent: Unsent) => boolean = ({ failsStep }) => failsStep): Promise<KeyporterError> | undefined {
    const failing = this.#unsent.filter(fails);
    const first = failing.find(({ isHeld }) => isHeld) ?? failing[0];
    this.#unsent = this.#unsent.filter((each) => each !== first).map((each) => ({ ...each, failsStep: false }));
    return first?.explain();
  }

  async takeUnsent(): Promise<string[]> {
    const all = this.#unsent.splice(0);
    const told = await Promise.all(all.slice(0, SHOWN.unsent).map(({ explain }) => explain()));
    const rest = all.slice(SHOWN.unsent).map(({ request }) => this.#record.nameOf(request));
    const more = rest.length > 0 ? [`Not sent either: ${firstFew(rest, SHOWN.unsent)}.`] : [];
    return [...new Set(told.map(({ message }) => message)), ...more];
  }

  /**
   * @param steps How many steps the call had. With more than one, each write is told with its step.
   * @returns The notes, whether one tells of a write that went out, and whether the site has failed to give data.
   */
  async take(steps: number): Promise<{ notes: string[]; hasSent: boolean; isPartial: boolean }> {
    const unsent = await this.takeUnsent();
    const sent = this.#sent.take().filter(({ wasTold, status }) => !wasTold || status !== undefined);
    const lead = ({ step, isLate, wasTold }: Sent): string =>
      wasTold ? 'Answered since:' : leadOf(step, isLate, steps);
    const lines = grouped(sent, lead).map(([words, some]) => {
      const told = some.map((each) => this.inWords(each));
      return `${words} ${listOfWrites(told)}.`;
    });
    const hasSent = sent.some(({ wasTold, isLate }) => !wasTold && !isLate);
    for (const each of sent) if (each.status === undefined) this.#sent.add(Object.assign(each, { wasTold: true }));
    const { notes, isPartial } = this.#faults(sent, steps > 0);
    return { notes: [...lines, ...unsent, ...notes], hasSent, isPartial };
  }

  #faults(sent: Sent[], isPrompted: boolean): { notes: string[]; isPartial: boolean } {
    const { browser, lease } = this.#page;
    const { requests, errors } = browser.targets.faults;
    const isOwn = (url: URL): boolean => insideBoundary(lease.site.domains, url);
    const own = requests.take().filter(({ id, url }) => isOwn(url) && !sent.some((each) => each.id === id));
    const isPartial = own.some(({ status }) => status >= 500 || status === 429 || (status === 0 && !this.#wasRefused));
    const failed = own.map((request) => `${this.#record.nameOf(request)} → ${request.status || 'no answer'}`);
    const thrown = errors
      .take()
      // A page that is refused a request throws for that very reason.
      .filter(({ source }) => !this.#wasRefused && isOwn(source))
      .slice(0, SHOWN.faults)
      .map(
        ({ text }) =>
          `page error ${excerpt(lease.redactor.url(lease.redactor.text(text)).split(/\n\s+at /, 1)[0] ?? '', LONGEST_ERROR)}`,
      );
    this.#wasRefused = false;
    const untold = [...new Set([...failed, ...thrown])].filter((fault) => !this.#toldFaults.has(fault));
    if (!isPrompted && this.#toldFaults.size < MOST_FAULTS_KEPT)
      for (const fault of untold) this.#toldFaults.add(fault);
    return { notes: untold.length > 0 ? [`Failed: ${firstFew(untold, SHOWN.faults)}.`] : [], isPartial };
  }
}

function leadOf(step: TakenStep | undefined, isLate: boolean, steps: number): string {
  if (!step) return 'The page sent';
  if (isLate) return `After ${step.name()} the page sent`;
  return steps > 1 ? `${step.name()} sent` : 'Sent';
}

function grouped<Item>(items: Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const keys = items.map(keyOf);
  return [...new Set(keys)].map((key) => [key, items.filter((_item, place) => keys[place] === key)]);
}

export function listOfWrites(writes: string[]): string {
  const counted = grouped(writes, (text) => text).map(([text, { length }]) =>
    length > 1 ? `${text} (${length} times)` : text,
  );
  return firstFew(counted, SHOWN.writes);
}

/** @param link Where the site's owner can mark it as a read. */
export function stoppedWrite(name: string, { effect }: Attempt, isFetch: boolean, link?: string): KeyporterError {
  const cause = isFetch ? 'a fetch only reads' : 'this grant only reads';
  const shows = isFetch
    ? 'The page may lack what that would have brought.'
    : 'The page may show a change that did not happen.';
  const mark = link ? ` If it only reads, the site's owner can mark it so at ${link} .` : '';
  const next = isFetch ? '' : ' To change something, call request_access.';
  return new KeyporterError(
    'read_only_grant',
    `${name} was stopped (${effect.reason}): ${cause}. ${shows}${mark}${next}`,
  );
}

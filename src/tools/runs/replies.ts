import { isDeepStrictEqual } from 'node:util';
import { KeyporterError } from '../../contract/errors.ts';
import { listOfWrites } from '../../engines/session/receipts.ts';
import type { RunWrites, SentWrite } from '../../engines/session/run-writes.ts';

/** Some clients give a call up without a word, most after 60 s and some after 30. */
const PATIENCE_MS = 25_000;
/** A cancellation may cross the reply on its way. */
const CROSSING_MS = 60_000;
const MOST_KEPT = 50;

interface Call {
  name: string;
  input: unknown;
  /** Aborts when the caller gives up, even after the call has ended. */
  signal: AbortSignal;
  writesBy: 'steps' | 'opening' | undefined;
}

/** The reply to one call, which may or may not reach the agent. */
export class Reply {
  readonly call: Call;
  readonly #isOutside: boolean;
  readonly #beganAt = performance.now();
  #endedAt: number | undefined;
  #isLost = false;

  constructor(call: Call, isOutside: boolean) {
    this.call = call;
    this.#isOutside = isOutside;
  }

  /** A built-in run's signal is that of its whole turn, so it says nothing of a call that has ended. */
  get isLost(): boolean {
    return this.#isLost || (this.call.signal.aborted && (this.#isOutside || this.#endedAt === undefined));
  }

  get isInDoubt(): boolean {
    return this.isLost || (this.#isOutside && (this.#endedAt ?? performance.now()) - this.#beganAt > PATIENCE_MS);
  }

  get wasHeard(): boolean {
    return !this.isInDoubt && performance.now() - (this.#endedAt ?? Number.POSITIVE_INFINITY) > CROSSING_MS;
  }

  lose(): void {
    this.#isLost = true;
  }

  end(): void {
    this.#isLost = this.isLost;
    this.#endedAt = performance.now();
  }

  isFor({ name, input }: Call): boolean {
    return name === this.call.name && isDeepStrictEqual(input, this.call.input);
  }
}

/** Something that a call did, and that the agent must hear of. */
interface News {
  of: Reply;
  /** The latest reply that told of it. */
  toldIn: Reply;
  isOfWrite: boolean;
  /** A call has been refused because of it. */
  hasRefused?: boolean;
  inWords(): string;
}

/**
 * Sees to it that what a run has done to a site reaches its agent, though replies get lost. What a lost reply would
 * have told is told by the next, and a call that might do it a second time is refused once.
 */
export class Replies {
  readonly #writes: RunWrites;
  /** The calls that can write and are under way. */
  readonly #working = new Map<Reply, Promise<unknown>>();
  #news: News[] = [];

  constructor(writes: RunWrites) {
    this.#writes = writes;
  }

  /** @param progressOf How far a call came that failed, in words. Empty if it did nothing. */
  watch<T>(reply: Reply, work: () => Promise<T>, progressOf: (error: unknown) => string): Promise<T> {
    if (!reply.call.writesBy) return work();
    // Whoever sends a call again while it is under way has not had its reply.
    for (const earlier of this.#working.keys()) if (earlier.isFor(reply.call)) earlier.lose();
    const doubtful = [...this.#working].flatMap(([earlier, working]) => (earlier.isInDoubt ? working : []));
    const working = Promise.allSettled(doubtful)
      .then(() => this.#ensureNoRepeat(reply.call))
      .then(() => this.#witness(reply, work, progressOf))
      .finally(() => this.#working.delete(reply));
    this.#working.set(reply, working);
    return working;
  }

  /** The lines with which a reply begins: what earlier ones may have failed to tell, and what came of held writes. */
  tell(reply: Reply): string[] {
    const untold = this.#untold().filter(({ of }) => of !== reply);
    for (const news of untold) news.toldIn = reply;
    const outcomes = this.#writes.takeOutcomes();
    for (const outcome of outcomes) this.#add({ of: reply, toldIn: reply, isOfWrite: true, inWords: () => outcome });
    return [...untold.map(({ inWords }) => inWords()), ...outcomes];
  }

  async #witness<T>(reply: Reply, work: () => Promise<T>, progressOf: (error: unknown) => string): Promise<T> {
    const sent: SentWrite[] = [];
    const witness = (write: SentWrite): unknown => sent.push(write);
    let progress = reply.call.writesBy === 'steps' ? ' All its steps were carried out.' : '';
    this.#writes.witnesses.add(witness);
    try {
      return await work();
    } catch (error) {
      progress = progressOf(error);
      throw error;
    } finally {
      this.#writes.witnesses.delete(witness);
      const inWords = (): string => describe(reply, progress, sent);
      if (progress || sent.length > 0) this.#add({ of: reply, toldIn: reply, isOfWrite: sent.length > 0, inWords });
    }
  }

  /**
   * Any steps that follow a lost reply may be its retry in other words. The very same call is refused even if a read
   * has told the news in between, since a model may have sent both at once.
   */
  #ensureNoRepeat(call: Call): void {
    const untold = this.#untold();
    const mayRepeat = (news: News): boolean =>
      untold.includes(news)
        ? news.of.isFor(call) || (news.toldIn.isLost && call.writesBy === 'steps')
        : news.of.isFor(call) && news.of.isInDoubt && !news.hasRefused;
    const repeated = this.#news.filter((news) => news.isOfWrite && mayRepeat(news));
    if (repeated.length === 0) return;
    for (const news of repeated)
      Object.assign(news, { hasRefused: true, toldIn: untold.includes(news) ? news.toldIn : news.of });
    throw new KeyporterError(
      'already_sent',
      'This call was not carried out, as it might do that twice. Read the page, and send what is still to be done.',
    );
  }

  #untold(): News[] {
    this.#news = this.#news.filter(({ toldIn }) => !toldIn.wasHeard);
    return this.#news.filter(({ toldIn, isOfWrite }) => (isOfWrite ? toldIn.isInDoubt : toldIn.isLost));
  }

  #add(news: News): void {
    const untold = this.#untold();
    const others = this.#news.filter((each) => !untold.includes(each));
    this.#news = [...untold.slice(-MOST_KEPT), ...others.slice(-MOST_KEPT), news];
  }
}

function describe({ call, isLost }: Reply, progress: string, sent: SentWrite[]): string {
  const lead = isLost
    ? `An earlier ${call.name} ended without its reply reaching you.`
    : `An earlier ${call.name} took so long that its reply may not have reached you.`;
  const writes = sent.map((write) => write());
  return `${lead}${progress} ${writes.length > 0 ? `This reached the site: ${listOfWrites(writes)}.` : 'It sent no write.'}`;
}

import { KeyporterError } from '../../contract/errors.ts';
import type { Step } from '../../contract/steps.ts';
import type { Span } from '../../core/redact/span.ts';
import { PageGoneError } from '../chromium/failures.ts';
import type { Block } from '../readable/document.ts';
import { type AnnotatedScreenshot, type Annotations, annotatedScreenshot } from './annotating.ts';
import { changesBetween, REMOVED_SHOWN } from './changes.ts';
import { excerpt, firstFew } from './control-text.ts';
import { keepDownload } from './downloading.ts';
import { listNotes } from './list-notes.ts';
import { changedValues, wholeValues } from './long-values.ts';
import { Notes } from './notes.ts';
import { perform } from './perform.ts';
import { Refs } from './refs.ts';
import { maskedScreenshot, type Screenshot } from './screenshot.ts';
import { searchPage } from './searching.ts';
import { type PageSnapshot, pageHtml } from './snapshot.ts';
import { StepContext, type ViewOptions } from './step-context.ts';
import type { WholePage } from './whole-page.ts';

const BLANK = 'The page shows no text and no controls. A screenshot has what it draws.';

/** What an agent is shown. All of it is masked. */
export interface PageView {
  url: string;
  title: string;
  /** The page or its changes, then the text of any download. */
  blocks: Block[];
  /** Dialogs, tabs, downloads, blocked requests and lines that went away. */
  notes: string[];
  /** Those of the notes that are true of this moment only, such as which tab is the current one. */
  standing: string[];
  /** False when `blocks` holds only what changed. */
  whole: boolean;
}

export interface ActResult extends PageView {
  /** How many steps were carried out. */
  done: number;
  /** Why it stopped. */
  error?: KeyporterError;
  /** Where the link of an `open_tab` step leads. */
  link?: string | undefined;
}

/** Whoever knows what steps are to find, and to bring about. Either method may throw, which ends the steps. */
export interface StepGuide {
  /** Gives the step as it is to be taken in the page as it is now. */
  before(context: StepContext, place: number): Promise<Step>;
  after(context: StepContext, place: number): Promise<void>;
}

/** What an agent sees of one site browser, and does in it. Make one call at a time. */
export class AgentView {
  readonly #options: ViewOptions;
  readonly #notes: Notes;
  /** What the agent was last shown, against which changes are told. */
  #shown: Omit<PageSnapshot, 'frames' | 'notices'> | undefined;
  #downloaded: Block[][] = [];

  /** Give every view of a run the same `refs` and `files`. */
  constructor({ refs = new Refs(), ...options }: Omit<ViewOptions, 'refs'> & { refs?: Refs }) {
    this.#options = { ...options, refs };
    this.#notes = new Notes(options.browser, options.listTabs);
  }

  /** The whole page, once it has come to rest. @param find What it will be searched for, which takes all of its rows. */
  async snapshot(find?: string): Promise<PageView> {
    const context = new StepContext(this.#options, this.#notes);
    await this.#settle(context);
    if (!find || context.tab.dialogs.open || context.tab.outage) return this.#show(context, true);
    const { blocks, gaps, now } = await searchPage(context, find);
    this.#shown = { title: now.title, blocks: now.blocks, values: now.values, page: now.page };
    for (const gap of blocks.length > 0 ? gaps : [BLANK]) this.#notes.add(gap);
    return this.#view(blocks, true);
  }

  /** While the agent asks for another page, a warning of unsaved changes is left open for it to answer. */
  async leaving(goto: () => Promise<void>): Promise<void> {
    this.#notes.holds = 'warnings';
    await goto().finally(() => {
      this.#notes.holds = 'nothing';
    });
  }

  /** Carries out steps until one fails, none of them twice, and tells what changed, or else shows the whole page. */
  async act(steps: Step[], signal?: AbortSignal, whole = false, guide?: StepGuide): Promise<ActResult> {
    const context = new StepContext(this.#options, this.#notes, signal);
    const { done, error } = await this.#run(context, steps, guide);
    let failure = error;
    // The steps have run, so the agent must learn of that even when the page cannot be read.
    const view = await this.#show(context, whole || error?.code === 'stale_ref').catch((unreadable) => {
      failure ??= asFailure(unreadable);
      return this.#view([], false);
    });
    if (!failure) return { ...view, done, link: context.link };
    // That one is masked already, and names its request.
    if (failure.code === 'approval_needed') return { ...view, done, error: failure };
    const detail = this.#options.redactor.url(failure.message);
    return { ...view, done, error: new KeyporterError(failure.code, detail, { cause: failure.cause }) };
  }

  /** @param keptOut For a picture that will be stored, and so is a JPEG: finds what to cover besides secrets. */
  async screenshot(keptOut?: (text: string) => Span[]): Promise<Screenshot> {
    const context = new StepContext(this.#options, this.#notes);
    const redactor = await context.redactor();
    if (!keptOut) return maskedScreenshot(context.tab, redactor);
    const spans = (text: string): Span[] => [...redactor.spans(text), ...keptOut(text)];
    return maskedScreenshot(context.tab, { spans, field: (name, value) => redactor.field(name, value) }, 'jpeg');
  }

  annotated(annotations: Annotations): Promise<AnnotatedScreenshot> {
    return annotatedScreenshot(new StepContext(this.#options, this.#notes), annotations);
  }

  /** See `pageHtml`. It is not masked, but the redactor is ready for it. */
  async html(): Promise<WholePage<string>> {
    const context = new StepContext(this.#options, this.#notes);
    const [html] = await Promise.all([pageHtml(context.tab), context.redactor()]);
    // What was loaded on the way may have brought a new token.
    if (html.wasScrolled) await context.redactor();
    return { ...html, gaps: [...html.gaps, ...((await this.#options.watch?.takeUnsent()) ?? [])] };
  }

  async #run(context: StepContext, steps: Step[], guide?: StepGuide): Promise<Pick<ActResult, 'done' | 'error'>> {
    const { trail, redactor } = this.#options;
    let done = 0;
    this.#notes.noteBlocked();
    this.#notes.holds = 'questions';
    try {
      for (const [place, given] of steps.entries()) {
        context.signal?.throwIfAborted();
        const step = (await guide?.before(context, place)) ?? given;
        context.beginStep(step);
        trail?.beginStep(step, redactor.url(context.tab.url));
        const earlier = context.tab.outage;
        await perform(context, step);
        done++;
        trail?.noteTaken();
        await this.#settle(context);
        trail?.endStep();
        const blocked = this.#notes.takeBlockedPage();
        await context.ensureSent();
        if (blocked) throw blocked;
        if (context.tab.outage && context.tab.outage !== earlier) throw context.tab.outage;
        if (guide) await guide.after(context, place);
        else if (trail?.hasWritten && place < steps.length - 1 && !context.tab.dialogs.open)
          await context.snapshot().catch(() => undefined);
      }
      return { done };
    } catch (error) {
      this.#notes.takeBlockedPage();
      const failure = asFailure(error);
      if (/^browser_(?:timeout|crashed)$/.test(failure.code) && done < steps.length) {
        this.#notes.add(`Step ${done + 1} may have taken effect. Check before repeating it.`);
      }
      return { done, error: failure };
    } finally {
      this.#notes.holds = 'nothing';
      this.#options.watch?.endSteps();
    }
  }

  /** Waits for what a step set off, follows a popup as a person's eyes would, and takes in downloads. */
  async #settle(context: StepContext): Promise<void> {
    const { browser } = this.#options;
    const isAtRest = await context.settle().catch((error) => {
      if (!(error instanceof PageGoneError)) throw error;
      return context.settle();
    });
    this.#options.watch?.noteAtRest();
    if (!isAtRest) this.#notes.add('The page is still busy. Wait for a text if something is missing.');
    const popup = browser.takePopups().at(-1);
    if (popup) {
      browser.switchTo(popup);
      this.#notes.notePopup(popup);
    }
    for (const download of browser.takeDownloads()) this.#downloaded.push(await keepDownload(context, download));
  }

  async #show(context: StepContext, wantsWhole: boolean): Promise<PageView> {
    const before = this.#shown;
    const { tab } = context;
    if (tab.outage) {
      await context.redactor();
      this.#shown = undefined;
      this.#notes.add(`The page did not load. ${tab.outage.message}`);
      return this.#view([], true);
    }
    const snapshot = await context.snapshot().catch(async (error) => {
      if (context.tab !== tab) return;
      if (!tab.dialogs.open) throw error;
      await context.redactor();
    });
    // A popup has closed itself while it was being read.
    if (context.tab !== tab) return this.#settle(context).then(() => this.#show(context, wantsWhole));
    // A page behind a dialog can neither be read nor change.
    if (!snapshot) return this.#view(wantsWhole ? (before?.blocks ?? []) : [], wantsWhole);
    const { title, blocks, values, page } = snapshot;
    if (blocks.length === 0) this.#notes.add(BLANK);
    this.#shown = { title, blocks, values, page };
    const changes = !wantsWhole && before?.page === page ? changesBetween(before.blocks, blocks) : undefined;
    if (!changes || changes.blocks.length > 0)
      for (const note of listNotes(snapshot.frames.flatMap(({ lists }) => lists))) this.#notes.add(note);
    if (!changes) return this.#view([...blocks, ...wholeValues(values)], true);
    const edits = changedValues(before?.values ?? [], values);
    if (changes.isMostlyNew) return this.#view([...blocks, ...edits], true);
    const removed = changes.removed.map((line, place) => (place < REMOVED_SHOWN ? excerpt(line) : ''));
    if (removed.length > 0) this.#notes.add(`No longer shown: ${firstFew(removed, REMOVED_SHOWN)}.`);
    return this.#view([...changes.blocks, ...edits], false);
  }

  #view(blocks: Block[], whole: boolean): PageView {
    const { browser, redactor } = this.#options;
    const { events, standing } = this.#notes.take(redactor);
    return {
      url: redactor.url(browser.tab.url),
      title: this.#shown?.title ?? '',
      blocks: [blocks, ...this.#downloaded.splice(0)].flat(),
      notes: [...events, ...standing],
      standing,
      whole,
    };
  }
}

function asFailure(error: unknown): KeyporterError {
  if (error instanceof KeyporterError) return error;
  return new KeyporterError('action_failed', 'The browser failed at that step. Read the page again.', { cause: error });
}

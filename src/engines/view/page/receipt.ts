import { drawnText } from './visible.ts';
/** The signs by which a page shows whether it took some files. Its words are not masked yet. */
export interface Receipt {
  /** The field still has them, or a drop zone of the page's own took them. */
  isHeld: boolean;
  /** The page now shows a file's name, picture or text. */
  isShown: boolean;
  /** The statuses of the requests that its scripts have made since; 0 where that is not told. */
  statuses: number[];
  /** What it has marked as an error since. */
  complaint: string | undefined;
}

const ERROR_CLASS = /(?:^|[\s_-])(?:error|invalid|danger|negative|failed)(?:$|[\s_-])/i;
const PICTURE = 'canvas, [src^="blob:"], [src^="data:"], [href^="blob:"], [style*="blob:"], [style*="data:"]';
const OPENING_BYTES = 60;
const SHORTEST_OPENING = 4;

/** Follows what a page does after it has been given files. */
export class ReceiptWatch {
  input: HTMLInputElement | undefined;
  isTakenByZone = false;
  readonly #files: File[];
  readonly #since = performance.now();
  readonly #touched = new Set<Element>();
  readonly #statuses: number[] = [];
  readonly #changes = new MutationObserver((records) => this.#noteChanges(records));
  readonly #requests = new PerformanceObserver((list) => this.#noteRequests(list.getEntries()));
  readonly #textBefore = pageText();

  constructor(files: File[]) {
    this.#files = files;
    const attributeFilter = ['class', 'src', 'href', 'style', 'hidden'];
    this.#changes.observe(document, { subtree: true, childList: true, characterData: true, attributeFilter });
    this.#requests.observe({ type: 'resource' });
  }

  async read(): Promise<Receipt> {
    const openings = await Promise.all(this.#files.map((file) => file.slice(0, OPENING_BYTES).text()));
    this.#noteChanges(this.#changes.takeRecords());
    this.#noteRequests(this.#requests.takeRecords());
    const { input } = this;
    const touched = [...this.#touched].filter(({ isConnected }) => isConnected);
    const traces = [
      ...this.#files.map(({ name }) => name),
      ...openings
        .map((text) => text.trim().split('\n')[0]?.trim() ?? '')
        .filter((line) => line.length >= SHORTEST_OPENING),
    ];
    const text = pageText();
    const isNew = (trace: string): boolean => text.split(trace).length > this.#textBefore.split(trace).length;
    const alerts = touched
      .filter(({ role }) => role === 'alert')
      .map(drawnText)
      .join('\n');
    const complaints = touched
      .filter((element) => ERROR_CLASS.test(element.getAttribute('class') ?? '') && element.checkVisibility())
      .map((element) => drawnText(element).trim())
      .filter((said) => said !== '' && isNew(said));
    return {
      isHeld: input ? input.files?.length === this.#files.length : this.isTakenByZone,
      // A message that names the file may as well refuse it.
      isShown:
        traces.some((trace) => isNew(trace) && !alerts.includes(trace)) ||
        touched.some((element) => element.matches(PICTURE)),
      statuses: this.#statuses,
      complaint: input?.validity.customError ? input.validationMessage : complaints.at(-1),
    };
  }

  stop(): void {
    this.#changes.disconnect();
    this.#requests.disconnect();
  }

  #noteChanges(records: MutationRecord[]): void {
    for (const { target, addedNodes } of records) {
      const changed = target instanceof Element ? target : target.parentElement;
      for (const element of [changed, changed?.parentElement]) if (element) this.#touched.add(element);
      for (const node of addedNodes)
        if (node instanceof Element) for (const each of [node, ...node.querySelectorAll('*')]) this.#touched.add(each);
    }
  }

  #noteRequests(entries: PerformanceEntryList): void {
    for (const { initiatorType, startTime, responseStatus } of entries as PerformanceResourceTiming[])
      if (/^(?:fetch|xmlhttprequest|iframe)$/.test(initiatorType) && startTime >= this.#since)
        this.#statuses.push(responseStatus);
  }
}

/** With what has been filled into its fields, since a page may import a file into one. */
function pageText(): string {
  const fields = document.querySelectorAll<HTMLInputElement>('textarea, input:not([type=file], [type=password])');
  return [drawnText(document.body), ...Array.from(fields, ({ value }) => value)].join('\n');
}

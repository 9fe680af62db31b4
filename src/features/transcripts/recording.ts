import type { Happening, TranscriptStep } from '../../contract/api/transcripts.ts';
import { timestamp } from '../../contract/stamps.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Run } from '../../tools/runs/run.ts';
import type { Picture } from './records.ts';

export const TRANSCRIPT_LIMITS = {
  /** Characters of any one text of a step. A result of the default size has about 20,000. */
  stepCharacters: 100_000,
  /** Past this, a run's tool calls are kept without their arguments and results. */
  runCharacters: 50_000_000,
  /** Past this, only a run's outcome is kept. */
  runSteps: 100_000,
  runPictures: 1000,
  /** What one run may have waiting for a store that is behind. Past it, as for `runCharacters`. */
  waitingCharacters: 16_000_000,
};

/** Keeps a read of a few steps from unsealing many. */
const STEPS_PER_PART = 100;
const NOT_KEPT = '[not kept: the transcript is at its size limit]';
/** Fields that the gateway fills from its own vocabulary. Masking one would only corrupt it. */
const OWN_WORDS = new Set(['kind', 'status', 'goal', 'code', 'error']);

export interface StepExtras {
  /** Those under which the step's text was got. */
  leases?: Lease[] | undefined;
  /** Gives a masked picture. It is not called once the run has all its pictures. */
  takePicture?: (() => Promise<Picture>) | undefined;
}

export interface Taken {
  steps: TranscriptStep[];
  /** By their steps' positions. */
  pictures: Map<number, Picture>;
}

interface PendingStep {
  happening: Happening;
  at: string;
  size: number;
  leases: Lease[] | undefined;
  picture?: Picture | undefined;
  /** Until its picture is there, it and the steps after it wait. */
  picturing?: Promise<void> | undefined;
}

/** The steps of one run that wait to be written. They are masked only then, with all that is known by then. */
export class Recording {
  readonly run: Run;
  readonly #waiting: PendingStep[] = [];
  readonly #used = { steps: 0, characters: 0, pictures: 0, waiting: 0 };
  #position = 0;

  constructor(run: Run) {
    this.run = run;
  }

  get isEmpty(): boolean {
    return this.#waiting.length === 0;
  }

  add(given: Happening, { leases, takePicture }: StepExtras): void {
    const happening = this.#withinLimits(given);
    if (!happening) return;
    const size = happening.kind === 'tool' ? happening.text.length + happening.arguments.length : 0;
    const entry: PendingStep = { happening, at: timestamp(), size, leases };
    this.#used.characters += Math.min(size, 2 * TRANSCRIPT_LIMITS.stepCharacters);
    this.#used.waiting += size;
    this.#waiting.push(entry);
    if (!takePicture || ++this.#used.pictures > TRANSCRIPT_LIMITS.runPictures) return;
    // A step is worth keeping without its picture, which fails for a page that has closed or is behind a dialog.
    entry.picturing = takePicture()
      .catch(() => undefined)
      .then((picture) => void Object.assign(entry, { picture, picturing: undefined }));
  }

  /** Resolves once every step added so far can be taken. */
  async pictured(): Promise<void> {
    await Promise.all(this.#waiting.map(({ picturing }) => picturing));
  }

  /** The next steps that are ready, masked and numbered. */
  take(): Taken {
    const steps: TranscriptStep[] = [];
    const pictures = new Map<number, Picture>();
    for (const { happening, at, size, leases, picture, picturing } of this.#waiting.slice(0, STEPS_PER_PART)) {
      if (picturing) break;
      const position = ++this.#position;
      steps.push({ position, at, hasPicture: picture !== undefined, ...this.#masked(happening, leases) });
      if (picture) pictures.set(position, picture);
      this.#used.waiting -= size;
    }
    this.#waiting.splice(0, steps.length);
    return { steps, pictures };
  }

  /** Masking a link twice would take the bracket or quote after it too, so arguments and pages are spared that. */
  #masked(happening: Happening, leases: Lease[] = []): Happening {
    const mask = this.run.mask;
    const hasMaskedLinks = (key: string): boolean => key === 'arguments' || leases.length > 0;
    return mapTexts(happening, (text, key) =>
      cut(hasMaskedLinks(key) ? mask.impersonal(text, leases) : mask.kept(text)),
    );
  }

  #withinLimits(happening: Happening): Happening | undefined {
    const { runSteps, runCharacters, waitingCharacters } = TRANSCRIPT_LIMITS;
    const count = ++this.#used.steps;
    if (count > runSteps && happening.kind !== 'outcome') {
      const text = `The transcript has reached its ${runSteps} steps. The audit log has the later calls.`;
      return count === runSteps + 1 ? { kind: 'note', text } : undefined;
    }
    const isFull = this.#used.characters > runCharacters || this.#used.waiting > waitingCharacters;
    return isFull && happening.kind === 'tool' ? { ...happening, arguments: '', text: NOT_KEPT } : happening;
  }
}

/** The same steps, numbered on from another position. */
export function renumber({ steps, pictures }: Taken, after: number): Taken {
  const shift = after + 1 - (steps[0]?.position ?? 1);
  return {
    steps: steps.map((step) => ({ ...step, position: step.position + shift })),
    pictures: new Map([...pictures].map(([position, picture]) => [position + shift, picture])),
  };
}

function mapTexts<T>(value: T, change: (text: string, key: string) => string, name = ''): T {
  if (typeof value === 'string') return change(value, name) as T;
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const fields = Object.entries(value).map(([key, item]) => [
    key,
    OWN_WORDS.has(key) ? item : mapTexts(item, change, key),
  ]);
  return Object.fromEntries(fields);
}

function cut(text: string): string {
  const over = text.length - TRANSCRIPT_LIMITS.stepCharacters;
  return over > 0 ? `${text.slice(0, -over)}\n[${over} more characters not kept]` : text;
}

import { KeyporterError } from '../../contract/errors.ts';
import type { Plan, ProcedureStep, Sending, Target } from '../../contract/procedure.ts';
import { UNSEEN_ANSWER } from '../../contract/traffic.ts';
import { MASK } from '../../core/redact/redactor.ts';
import { newTexts } from './news.ts';
import { patternOf, placeOf, sendingOf } from './routes.ts';
import { TEXT, targetOf } from './targets.ts';
import { generalised, generalisedAddress, placeholdersIn, type Values } from './templates.ts';
import type { Footstep, Trail } from './trail.ts';

/** Their text is a key or a direction, which no argument may choose. */
const FIXED_TEXT = new Set(['press', 'scroll']);
const ENTERING = new Set(['type', 'append', 'replace', 'keys', 'select']);
const SIGNS = { most: 5, longest: 100 };

export interface Recording {
  trail: Trail;
  /** The site's. */
  origin: string;
  /** Where the last step has led, masked. */
  url: string;
  /** Whether a text went into a field for a password or a code. */
  isSecret(text: string): boolean;
}

/** Turns what was done with these values into what can be done with any. */
export function planOf(recording: Recording, values: Values): Plan {
  const { trail, origin, url } = recording;
  if (trail.hasStrayWrite) trail.spoil('a step that failed has tried to send a write');
  if (trail.flaw) throw cannotSave(`These steps cannot be saved, since ${trail.flaw}.`);
  if (trail.hasLastStepFailed)
    throw new KeyporterError('invalid_request', 'The last step failed, so the task is not done. Finish it, then save.');
  ensureDistinct(values);
  const entered = trail.steps.flatMap(({ step }) => (ENTERING.has(step.action) ? (step.text ?? '') : []));
  const typed = placeholdersIn(generalised(entered.join('\n'), values, 'i'));
  const steps = trail.steps.map((footstep, at) => new StepWriter(recording, values, typed, footstep, at + 1).write());
  requireLateWrite(steps, trail.steps);
  const page = patternOf(placeOf(new URL(url), origin), values);
  const shows = signsOfSuccess(recording, steps, page, values);
  const plan = { parameters: Object.keys(values), steps, ends: { page, ...(shows.length > 0 && { shows }) } };
  const used = placeholdersIn(JSON.stringify(steps));
  const unused = plan.parameters.filter((name) => !used.includes(name));
  if (unused.length > 0)
    throw new KeyporterError(
      'invalid_request',
      `No step used the value given for ${unused.join(', ')}. Give it as it was typed, or as its link, row or address has it.`,
    );
  return plan;
}

function cannotSave(cause: string): KeyporterError {
  return new KeyporterError('invalid_request', `${cause} Open the page again, and do the task without that.`);
}

function ensureDistinct(values: Values): void {
  const names = new Map<string, string>();
  for (const [name, value] of Object.entries(values)) {
    const other = names.get(value.toLowerCase());
    if (value.trim() === '') throw new KeyporterError('invalid_request', `Give ${name} the value that was just used.`);
    if (other)
      throw new KeyporterError(
        'invalid_request',
        `${other} and ${name} have the same value, so they cannot be told apart. Do the task with values that differ.`,
      );
    names.set(value.toLowerCase(), name);
  }
}

class StepWriter {
  readonly #recording: Recording;
  readonly #values: Values;
  readonly #typed: string[];
  readonly #footstep: Footstep;
  readonly #number: number;

  constructor(recording: Recording, values: Values, typed: string[], footstep: Footstep, number: number) {
    this.#recording = recording;
    this.#values = values;
    this.#typed = typed;
    this.#footstep = footstep;
    this.#number = number;
  }

  write(): ProcedureStep {
    const { step, url } = this.#footstep;
    const { action, ref, old, modifiers, gone } = step;
    const { origin } = this.#recording;
    if (step.at || step.to) throw this.#refusal('goes by a point in a picture');
    const page = action === 'open' ? undefined : patternOf(placeOf(new URL(url), origin), this.#values);
    const sends = this.#sends();
    const written = {
      ...{ action, page, target: ref?.trim() ? this.#target(ref) : undefined },
      ...(action === 'drag' ? { to: this.#target(step.text ?? '') } : { text: this.#text() }),
      ...{ old: old && generalised(old, this.#values), modifiers, gone, sends: sends.length > 0 ? sends : undefined },
    };
    return JSON.parse(JSON.stringify(written));
  }

  #text(): string | undefined {
    const { action, text } = this.#footstep.step;
    const { origin, isSecret } = this.#recording;
    if (text === undefined || FIXED_TEXT.has(action)) return text;
    if (isSecret(text)) throw this.#refusal('types a password or a code');
    if (action === 'open') {
      if (decodeURI(text.replace(/%(?!5[BD])/gi, '%25')).includes(MASK))
        throw this.#refusal('opens an address that holds a secret');
      const url = new URL(text);
      const rest = generalisedAddress(url.pathname + url.search + url.hash, this.#values);
      return url.origin === origin ? rest : url.origin + rest;
    }
    const general = generalised(text, this.#values, action === 'select' || action === 'wait' ? 'i' : '');
    if (action === 'upload' && /\bfile\d/.test(general))
      throw new KeyporterError(
        'invalid_request',
        `Step ${this.#number} uploads ${general}. Make that handle a parameter.`,
      );
    return general;
  }

  #target(given: string): Target {
    const { aims } = this.#footstep;
    const aim = aims.get(given.trim()) ?? aims.get(given.trim().replace('@', ''));
    if (typeof aim === 'string') return { role: TEXT, name: generalised(aim, this.#values, 'i') };
    const target = aim && targetOf(aim, this.#values, this.#typed);
    if (target) return target;
    throw this.#refusal('uses an element that only its position tells from others');
  }

  #sends(): Sending[] {
    const all = new Map<string, Sending>();
    for (const write of this.#footstep.writes) {
      const { state, status = UNSEEN_ANSWER } = write.fate();
      const isTaken = state === 'sent' && status !== 0 && status < 400;
      if (write.isAside && !isTaken) continue;
      if (state === 'waiting')
        throw new KeyporterError(
          'conflict',
          `The write of step ${this.#number} waits for a person. Save once it is sent.`,
        );
      if (state === 'unsent') throw this.#refusal('tried a write that was not sent');
      if (!isTaken) throw this.#refusal('sent a write that the site did not take');
      const sending = sendingOf(write, this.#values, this.#typed);
      const earlier = all.get(sending.request);
      if (earlier) earlier.times = (earlier.times ?? 1) + 1;
      else
        all.set(sending.request, {
          ...sending,
          ...(status >= 200 && { answer: status }),
          ...(write.isAside && { optional: true }),
        });
    }
    return [...all.values()];
  }

  #refusal(what: string): KeyporterError {
    return cannotSave(`Step ${this.#number} (${this.#footstep.step.action}) ${what}, so it cannot be saved.`);
  }
}

/** Where a page saves by itself, a moment after the last step, that write is what the steps are for. */
function requireLateWrite(steps: ProcedureStep[], footsteps: Footstep[]): void {
  const all = steps.flatMap(({ sends = [] }) => sends);
  const last = steps
    .slice(1)
    .findLast(({ sends }) => sends)
    ?.sends?.at(-1);
  const hasEntries = footsteps.some(({ step }) => ENTERING.has(step.action));
  if (last && hasEntries && all.every(({ optional }) => optional)) delete last.optional;
}

/** A form that the site refuses often comes back at the same address, with the status of a success. */
function signsOfSuccess({ trail }: Recording, steps: ProcedureStep[], page: string, values: Values): string[] {
  const last = steps.findLast(({ action }) => action !== 'wait');
  const writes = last?.sends?.filter(({ optional }) => !optional) ?? [];
  if (writes.length === 0 || last?.page !== page || writes.some(({ answer = 0 }) => answer >= 300)) return [];
  const texts = newTexts(trail.beforeWrite, trail.latest)
    .filter((text) => text.length <= SIGNS.longest && !text.includes(MASK))
    .map((text) => generalised(text, values, 'i'));
  // A form that comes back has the values too, so words of the site's own say more.
  const worded = texts.filter((text) => /\p{L}{3}/u.test(text.replace(/\{\{.*?\}\}/g, '')));
  return [...new Set(worded.length > 0 ? worded : texts.filter((text) => text.includes('{{')))].slice(0, SIGNS.most);
}

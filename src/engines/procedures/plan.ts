import { KeyporterError } from '../../contract/errors.ts';
import type { Plan, ProcedureStep, Sending, Target } from '../../contract/procedure.ts';
import { UNSEEN_ANSWER } from '../../contract/traffic.ts';
import { MASK } from '../../core/redact/redactor.ts';
import { requireLateWrites, saidAfter, signsOfSuccess } from './outcomes.ts';
import { patternOf, placeOf, sendingOf } from './routes.ts';
import { TEXT, targetOf } from './targets.ts';
import { generalised, generalisedAddress, placeholdersIn, type Values } from './templates.ts';
import { ENTERING, type Footstep, type Trail } from './trail.ts';

/** Their text is a key or a direction, which no argument may choose. */
const FIXED_TEXT = new Set(['press', 'scroll']);
/** An id or a cell may equal a value of this length by chance. */
const LONGEST_BY_CHANCE = 2;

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
  const typed = Object.keys(values).filter((name) =>
    entered.some((text) => text.trim().toLowerCase() === values[name]?.toLowerCase()),
  );
  const steps = trail.steps.map((footstep, at) => new StepWriter(recording, values, typed, footstep, at + 1).write());
  ensureNoCoincidence(steps, values);
  ensureNoneLeft(steps, values);
  requireLateWrites(steps, trail.steps, values);
  const page = patternOf(placeOf(new URL(url), origin), values);
  const shows = signsOfSuccess(trail, steps, page, values);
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

/** A quantity of 2 that is typed on the page of product 2 must not come to choose the product. */
function ensureNoCoincidence(steps: ProcedureStep[], values: Values): void {
  for (const [name, { length }] of Object.entries(values)) {
    const typedAt = steps.findIndex(({ action, text }) => ENTERING.has(action) && text === `{{${name}}}`);
    const places = steps
      .slice(0, typedAt + 1)
      .map(({ action, text, page, target }) => [action === 'open' && text, page, target]);
    if (length <= LONGEST_BY_CHANCE && placeholdersIn(JSON.stringify(places)).includes(name))
      throw new KeyporterError(
        'invalid_request',
        `Step ${typedAt + 1} enters the value of ${name}, which is also in an address or a row before it, perhaps by chance. Do the task with another value.`,
      );
  }
}

/** `INV-00102` may stand for order 102, and would then be used for every other order too. */
function ensureNoneLeft(steps: ProcedureStep[], values: Values): void {
  const numbers = Object.entries(values).filter(([, value]) => value.length > LONGEST_BY_CHANCE && /^\d+$/.test(value));
  for (const [at, { text, old, target, to }] of steps.entries()) {
    const texts = [target, to].flatMap((each) => [
      each?.name,
      each?.under,
      ...(each?.row ?? []).map(({ text }) => text),
    ]);
    const words = [text, old, ...texts].join(' ').split(/\{\{.*?\}\}|%[\dA-F]{2}|[^\p{L}\d]+/u);
    for (const [name, value] of numbers) {
      const word = words.find(
        (each) =>
          /^\p{L}*(\d+)\p{L}*$/u.exec(each)?.[1]?.replace(/^0+/, '') === value.replace(/^0+/, '') && each !== value,
      );
      if (word)
        throw new KeyporterError(
          'invalid_request',
          `Step ${at + 1} has ${word}, which holds the value of ${name}. Make that a parameter too. If that is by chance, do the task with another value.`,
        );
    }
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
    return JSON.parse(
      JSON.stringify({ ...written, ...saidAfter(this.#recording.trail, this.#footstep, this.#values) }),
    );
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
    const { before, after = this.#recording.trail.latest } = this.#footstep;
    const hasLeft = before?.page.split(' ')[0] !== after?.page.split(' ')[0];
    for (const write of this.#footstep.writes) {
      const { state, status = UNSEEN_ANSWER } = write.fate();
      // Sent as its page was left, it may or may not be answered. A popup or a download leaves none.
      const isFarewell = hasLeft && (write.isParting || write.type === 'beacon');
      const isTaken = state === 'sent' && (isFarewell || (status !== 0 && status < 400));
      if ((write.isAside || isFarewell) && !isTaken) continue;
      if (state === 'waiting')
        throw new KeyporterError(
          'conflict',
          `The write of step ${this.#number} waits for a person. Save once it is sent.`,
        );
      if (state === 'unsent') throw this.#refusal('tried a write that was not sent');
      if (!isTaken) throw this.#refusal('sent a write that the site did not take');
      const sending = sendingOf(write, this.#values);
      const earlier = all.get(sending.request);
      if (earlier) earlier.times = (earlier.times ?? 1) + 1;
      else
        all.set(sending.request, {
          ...sending,
          ...(status >= 200 && !isFarewell && { answer: status }),
          ...((write.isAside || isFarewell) && { optional: true }),
        });
    }
    return [...all.values()];
  }

  #refusal(what: string): KeyporterError {
    return cannotSave(`Step ${this.#number} (${this.#footstep.step.action}) ${what}, so it cannot be saved.`);
  }
}

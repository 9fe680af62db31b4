import type { KeyporterError } from '../../contract/errors.ts';
import { Secret } from '../../contract/secret.ts';
import type { Span } from '../../core/redact/span.ts';
import { actionFailed, PageGoneError } from '../chromium/failures.ts';
import type { Frame } from '../chromium/frame.ts';
import { credentialsOf } from '../readable/run-redactor.ts';
import { inPage } from './page-calls.ts';
import { compareText, differenceOf, isTakenUp, isTypedIn, tidy } from './same-text.ts';
import type { StepContext } from './step-context.ts';
import type { FocusedField, OpenField, ReadBack } from './traits.ts';

/** A longer text is put in at once, also where a field listens to keys. */
const MOST_KEYS = 200;
const MANY_LINES = 20;
const QUOTED = 120;

/** How text gets in. `slow`: a key at a time, with the page left to come to rest after each. */
type Method = 'insert' | 'paste' | 'keys' | 'slow';

function isKeyable(text: string): boolean {
  return text.length <= MOST_KEYS && !/[\n\t]/.test(text);
}

/** The method to try first, and the one to try if the field garbles the text. */
function methodsFor({ kind, listensToKeys, isRelay }: OpenField, text: string): Method[] {
  // An address that is pasted over rich text makes a link of it, and a space at a paste's edge does not break.
  if (kind === 'rich' && !text.includes('\n')) return ['insert'];
  if (kind === 'rich' || kind === 'code') return ['paste'];
  if (!isKeyable(text)) return isRelay ? ['paste'] : ['insert', 'paste'];
  return [listensToKeys ? 'keys' : 'insert', 'slow'];
}

/** Edits one field that has the focus, and reads each edit back. */
export class TextEntry {
  readonly field: OpenField;
  readonly #context: StepContext;
  readonly #frame: Frame;

  constructor(context: StepContext, frame: Frame, field: OpenField) {
    this.#context = context;
    this.#frame = frame;
    this.field = field;
  }

  /** Selects a stretch, or all. An editor learns of a selection in its own time. */
  async select(span?: Span): Promise<void> {
    const { kind, text = '', isRelay } = this.field;
    const { tab } = this.#context;
    // Only the editor knows what all of it is, with its pictures and tables, and where it ends.
    if (!span && (kind === 'rich' || isRelay)) await tab.keyboard.press('Control+a');
    else if (kind === 'rich' && span?.start === text.length) await this.#goToEnd();
    else {
      const selected = await this.#frame.call(inPage, 'selectInField', span);
      const bare = (words: string): string =>
        kind === 'rich' ? words.replace(/[\s\p{Cf}]|\[(?:image|video|audio|frame)\]/gu, '').toLowerCase() : words;
      if (selected === undefined || (span && bare(selected) !== bare(text.slice(span.start, span.end))))
        throw actionFailed(
          'The editor did not let that passage be selected, so nothing was changed. Unfold it, or use type.',
        );
    }
    if (kind === 'rich') await tab.settle();
  }

  /** After a last table or picture, an editor makes room only when an arrow key asks for it. */
  async #goToEnd(): Promise<void> {
    for (const key of ['Control+End', 'ArrowRight', 'ArrowDown']) {
      await this.#context.tab.keyboard.press(key);
      await this.#context.tab.settle();
      if (await this.#frame.call(inPage, 'isCaretFree')) return;
    }
    throw actionFailed(
      'The editor has no line after its last table or picture, so nothing was added. Make one with press Enter, or use replace.',
    );
  }

  /** A page may cut what has grown too long, and a secret that has lost its end is no longer recognised. */
  async #ensureSecretsWhole(held: string): Promise<void> {
    const { kind, text: before = '' } = this.field;
    const { redactor } = this.#context.options;
    const lost = redactor
      .spans(before)
      .map(({ start, end }) => before.slice(start, end))
      .filter((secret) => !held.includes(secret));
    if (lost.length === 0) return;
    for (const secret of lost) {
      let length = secret.length;
      while (!held.includes(secret.slice(0, length))) length--;
      redactor.add(new Secret(secret.slice(0, length)), 'token');
    }
    if (kind === 'area') {
      await this.select();
      await this.#send(before, 'insert');
    } else await this.#context.tab.keyboard.press('Control+z');
    await this.#readBack();
    throw actionFailed(
      'The field cut or changed a secret that it holds, so the edit was taken back. Open the page again, and do not send this form.',
    );
  }

  /** Puts `text` in the place of a stretch, or of all, and fails unless the field then holds what it should. */
  async write(text: string, span?: Span): Promise<void> {
    const { text: before = '', isSecret } = this.field;
    const expected = span ? before.slice(0, span.start) + text + before.slice(span.end) : text;
    const [first = 'insert', second] = methodsFor(this.field, text);
    this.#context.options.typed?.note(text, isSecret ? 'secret' : 'plain');
    this.#noteOwn(text, expected);
    await this.select(span);
    await this.#unlessPageMovesOn(async () => {
      await this.#send(text, first);
      if (isSecret) return this.#ensureSecret(text, true);
      let held = await this.#readBack();
      if (span) await this.#ensureSecretsWhole(held.text ?? '');
      if (await this.#accepts(expected, held)) return;
      if (second && held.text && (await this.#mayRepeat(expected, held))) {
        await this.#repair(expected, held.text, second);
        held = await this.#readBack();
        if (await this.#accepts(expected, held)) return;
      }
      throw await this.#mismatch(held, expected);
    });
  }

  /** Types at the caret, and fails unless the field then has the text in that place. */
  async typeAtCaret(text: string): Promise<void> {
    const { kind, text: before = '', selected, isSecret, isRelay } = this.field;
    this.#noteOwn(text);
    await this.#unlessPageMovesOn(async () => {
      if (kind === 'code') await this.#pasteWithLastKey(text);
      else await this.#send(text, isKeyable(text) ? 'keys' : kind === 'rich' ? 'paste' : 'insert');
      if (isRelay) return;
      if (isSecret) return this.#ensureSecret(text, false);
      const held = await this.#readBack();
      const now = held.beforeSuggestion ?? held.text;
      if ([held.text, now].some((each) => each !== undefined && isTypedIn(kind, before, selected, text, each)))
        return this.#noteOwn(text, now);
      if (kind === 'line' && (await this.#accepts((selected === before ? '' : before) + text, held))) return;
      throw await this.#mismatch(held);
    });
  }

  /** An agent may read back a credential that it typed, also one that it put together in a field that held none. */
  #noteOwn(typed: string, whole = typed): void {
    const { redactor } = this.#context.options;
    const { name, text: before = '', isSecret } = this.field;
    if (!isSecret) credentialsOf(redactor)?.noteOwn(redactor.field(name, before) === before ? whole : typed);
  }

  /** Typed keys would be indented and paired. The last one is typed all the same, so that suggestions open. */
  async #pasteWithLastKey(text: string): Promise<void> {
    const last = /[\w.]$/.exec(text)?.[0] ?? '';
    if (text.length > last.length) await this.#send(text.slice(0, text.length - last.length), 'paste');
    if (last) await this.#send(last, 'keys');
  }

  async #send(text: string, method: Method): Promise<void> {
    const { tab } = this.#context;
    await this.#frame.call(inPage, 'expectText');
    if (text === '') {
      if (this.field.text !== '' || this.field.kind === 'rich') await tab.keyboard.press('Backspace');
    } else if (method === 'keys') await tab.keyboard.type(text);
    else if (method === 'slow') {
      for (const character of text) {
        this.#context.signal?.throwIfAborted();
        await tab.keyboard.type(character);
        await tab.settle();
      }
    } else if (method === 'insert' || !(await this.#frame.call(inPage, 'offerPaste', text))) await this.#insert(text);
    // Some pages look at a field only when a key is let go.
    if (this.field.listensToKeys && (method === 'insert' || method === 'paste')) await tab.keyboard.press('Shift');
    await tab.settle();
  }

  /** Of a long text only the last character goes in as real input, which tells the page of all of it. */
  async #insert(text: string): Promise<void> {
    // Rich text would get a space for a tab.
    const isLong = text.split('\n').length > (this.field.kind === 'rich' && text.includes('\t') ? 1 : MANY_LINES);
    const last = /\S$/u.exec(text.slice(-2))?.[0] ?? '';
    const isSet =
      isLong && (await this.#frame.call(inPage, 'setSelected', text.slice(0, text.length - last.length), last === ''));
    if (!isSet || last !== '') await this.#context.tab.keyboard.insertText(isSet ? last : text);
  }

  /** What a field has cut off it would cut again. What it has swallowed may have gone somewhere, and must not come twice. */
  async #mayRepeat(expected: string, { text = '', maxLength }: ReadBack): Promise<boolean> {
    if (text.length === maxLength && expected.startsWith(text)) return false;
    if (!expected.endsWith(text)) return true;
    const [before, after] = await this.#frame.call(inPage, 'surroundings');
    return before === after;
  }

  /** Only what differs is entered again, so that a secret elsewhere in a long text is left alone. */
  async #repair(expected: string, held: string, method: Method): Promise<void> {
    const wrong = this.field.kind === 'line' ? { start: 0, end: held.length } : differenceOf(held, expected);
    await this.#frame.call(inPage, 'selectInField', wrong);
    const right = expected.slice(wrong.start, expected.length - (held.length - wrong.end));
    if (right === '' || this.field.kind === 'line') await this.#context.tab.keyboard.press('Backspace');
    if (right !== '') await this.#send(right, isKeyable(right) ? method : 'paste');
  }

  #readBack(): Promise<ReadBack> {
    return this.#frame.call(inPage, 'readBack');
  }

  async #accepts(expected: string, { text: held, beforeSuggestion }: ReadBack): Promise<boolean> {
    if (held === undefined) return false;
    const { kind } = this.field;
    const { notes } = this.#context;
    const comparison = compareText(kind, expected, held);
    if (comparison === 'same') return true;
    if (comparison === 'formatted' || beforeSuggestion?.toLowerCase() === expected.toLowerCase()) {
      notes.add(
        kind === 'line' ? `The field wrote it as ${await this.#quote(held)}.` : 'The field applied its own formatting.',
      );
      return true;
    }
    if (kind === 'rich' || kind === 'code') return false;
    const redactor = await this.#context.redactor();
    const [before, after] = await this.#frame.call(inPage, 'surroundings');
    if (!isTakenUp(expected, held, [redactor.text(before), redactor.text(after)])) return false;
    if (this.field.isRelay) notes.add('This editor cannot be read back. Check that it holds nothing else.');
    else
      notes.add(
        `The page moved text out of the field and shows it beside it. The field holds ${await this.#quote(held)}.`,
      );
    return true;
  }

  async #ensureSecret(text: string, isWhole: boolean): Promise<void> {
    if (await this.#frame.call(inPage, 'holdsSecret', text, isWhole)) return;
    throw actionFailed(
      'The password or code field does not hold what was typed: it cut, changed or cleared it. Read the page.',
    );
  }

  /** A field may send its form, or open a dialog, as soon as it is full. */
  async #unlessPageMovesOn(work: () => Promise<void>): Promise<void> {
    const { documentId } = this.#frame;
    await work().catch((error: unknown) => {
      const hasMovedOn =
        error instanceof PageGoneError || this.#frame.documentId !== documentId || this.#context.tab.dialogs.open;
      if (!hasMovedOn) throw error;
      this.#context.notes.add('The page moved on as the text went in, so it could not be read back.');
    });
  }

  async #quote(held: string): Promise<string> {
    const masked = (await this.#context.redactor()).field(this.field.name, held);
    return JSON.stringify(masked.length > QUOTED ? `${masked.slice(0, QUOTED)}…` : masked);
  }

  /** Both texts are masked before they are compared, so that where they part tells nothing about a secret. */
  async #mismatch({ text: held, maxLength }: ReadBack, expected?: string): Promise<KeyporterError> {
    if (held === undefined)
      return actionFailed(
        "The editor's text cannot be read back, so the edit is not known to have taken. Take a screenshot.",
      );
    const limit =
      maxLength === undefined || held.length < maxLength || (expected?.length ?? 0) <= maxLength
        ? ''
        : ` It takes at most ${maxLength} characters.`;
    const next = `${limit} Correct it before you send the form.`;
    if (held.length <= QUOTED)
      return actionFailed(`The text did not arrive as asked: the field holds ${await this.#quote(held)}.${next}`);
    const redactor = await this.#context.redactor();
    const shown = (text: string): string =>
      this.field.kind === 'rich' ? tidy(redactor.text(text)) : redactor.text(text);
    const masked = shown(held);
    const { start } = differenceOf(masked, shown(expected ?? this.field.text ?? ''));
    const from = Math.max(masked.lastIndexOf('\n', start - 1) + 1, start - QUOTED / 2);
    const line = masked.slice(0, start).split('\n').length;
    return actionFailed(
      `The text did not arrive as asked: the field holds ${masked.length} characters, and at line ${line} reads ${JSON.stringify(masked.slice(from, from + QUOTED))}.${next}`,
    );
  }
}

/** A secret that has lost or gained one character is no longer recognised, so no key may go where one is. */
export async function isSecretHeld(
  context: StepContext,
  { isSealed, name, text = '' }: FocusedField,
): Promise<boolean> {
  return isSealed || (await context.redactor()).field(name, text) !== text;
}

export function holdsSecret(): KeyporterError {
  return actionFailed(
    'The field holds a secret, which that could alter. Use type to replace all of it, or in a longer text replace for another passage.',
  );
}

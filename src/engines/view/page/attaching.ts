import type { Obstacle } from '../traits.ts';
import { addressed, STALE } from './addressed.ts';
import { isDisabled } from './controls.ts';
import { deepElementAt } from './deep.ts';
import { announce } from './editing.ts';
import { type Receipt, ReceiptWatch } from './receipt.ts';
import { isVisible } from './visible.ts';

export interface SentFile {
  name: string;
  type: string;
}

/** Why a field does not take these files. `accept` is the page's own text. */
export type Unfit = { unfit: 'several' | 'folder' | 'unheard' } | { unfit: 'type'; accept: string; place: number };

const FILE_INPUT = 'input[type=file]';

/** The bytes of the files that are about to be attached. They come in pieces, as one message holds only so much. */
let staged: Blob[][] = [];
let watch: ReceiptWatch | undefined;

export function stagePiece(place: number, base64: string, isFirst: boolean): void {
  if (isFirst) staged = [];
  staged[place] = [...(staged[place] ?? []), new Blob([decode(base64)])];
}

/** Only a recent Chromium has `fromBase64`, which is many times faster. */
function decode(base64: string): Uint8Array<ArrayBuffer> {
  const { fromBase64 } = Uint8Array as { fromBase64?(text: string): Uint8Array<ArrayBuffer> };
  if (fromBase64) return fromBase64(base64);
  const binary = atob(base64);
  return new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
}

/** The file input that an element is or labels. */
function inputOf(element: Element): HTMLInputElement | undefined {
  const control = element.closest('label')?.control;
  return [element, control].find((each): each is HTMLInputElement => each?.matches(FILE_INPUT) ?? false);
}

function onlyInputIn(root: ParentNode): HTMLInputElement | undefined {
  const inputs = root.querySelectorAll<HTMLInputElement>(FILE_INPUT);
  return inputs.length === 1 ? inputs[0] : undefined;
}

export const hasFileInput = addressed((element) => inputOf(element) !== undefined);

/** Hidden or not. */
export function hasOneFileInput(): boolean {
  return onlyInputIn(document) !== undefined;
}

/** Whether a click in search of a file chooser would do something else, which cannot be taken back. */
export const sendsForm = addressed((element) => {
  const pressed = element.closest<HTMLButtonElement>('button, input');
  // A button without a type sends its form too, but many of those only open the chooser of a field that is hidden.
  const showsField = [...(pressed?.form?.querySelectorAll(FILE_INPUT) ?? [])].some(isVisible);
  return pressed?.type === 'submit' && pressed.form !== null && (pressed.hasAttribute('type') || showsField);
});

/** Whether a file chooser would offer the file. Like a browser, it ignores entries that are not well formed. */
function isAccepted({ name, type }: SentFile, accept: string): boolean {
  const wanted = accept
    .split(',')
    .map((entry) => entry.trim().toLowerCase())
    .filter((entry) => /^\..|.\/./.test(entry));
  const fits = (entry: string): boolean =>
    entry.startsWith('.')
      ? name.toLowerCase().endsWith(entry)
      : entry === '*/*' || entry === type || entry === type.replace(/\/.*/, '/*');
  return wanted.length === 0 || wanted.some(fits);
}

function judge(input: HTMLInputElement, files: SentFile[]): Obstacle | Unfit | undefined {
  if (isDisabled(input)) return { problem: 'disabled' };
  if (input.webkitdirectory) return { unfit: 'folder' };
  if (files.length > 1 && !input.multiple) return { unfit: 'several' };
  const place = files.findIndex((file) => !isAccepted(file, input.accept));
  return place < 0 ? undefined : { unfit: 'type', accept: input.accept, place };
}

/** Drops files on an element. Says who took them: a part of the page, only the page as a whole, or nobody. */
function drop(element: Element, dataTransfer: DataTransfer): 'part' | 'page' | undefined {
  const { x, y, width, height } = element.getBoundingClientRect();
  const place = { clientX: x + width / 2, clientY: y + height / 2 };
  const under = deepElementAt(place.clientX, place.clientY);
  const send = (type: string): boolean =>
    (under && element.contains(under) ? under : element).dispatchEvent(
      new DragEvent(type, { ...place, dataTransfer, bubbles: true, cancelable: true, composed: true }),
    );
  send('dragenter');
  send('dragover');
  // Many pages cancel every drop, only so that the browser does not leave for the file.
  let isTakenByPart = true;
  const { body } = document;
  const onReachingBody = (event: Event): void => {
    isTakenByPart = event.defaultPrevented;
  };
  const outermost = [...body.children].find((child) => child.contains(element));
  outermost?.addEventListener('drop', onReachingBody);
  const isIgnored = send('drop');
  outermost?.removeEventListener('drop', onReachingBody);
  if (isIgnored) send('dragleave');
  return isIgnored ? undefined : isTakenByPart && element !== body ? 'part' : 'page';
}

/** Puts the staged files into the file input that an element is, labels or holds, or else drops them on it. */
export function attachFiles(element: Element, sent: SentFile[]): Obstacle | Unfit | undefined {
  const dataTransfer = new DataTransfer();
  for (const [place, { name, type }] of sent.entries())
    dataTransfer.items.add(new File(staged[place] ?? [], name, { type }));
  watch?.stop();
  watch = new ReceiptWatch([...dataTransfer.files]);
  const input = inputOf(element) ?? onlyInputIn(element);
  const takenBy = input ? undefined : drop(element, dataTransfer);
  if (input) {
    const refusal = judge(input, sent);
    if (refusal) return refusal;
    input.files = dataTransfer.files;
    watch.input = input;
    announce(input);
  } else if (!takenBy) return { unfit: 'unheard' };
  watch.isTakenByZone = takenBy === 'part';
  staged = [];
  return undefined;
}

export const attach = addressed(attachFiles);

export function attachToOnlyInput(sent: SentFile[]): Obstacle | Unfit | undefined {
  const input = onlyInputIn(document);
  return input ? attachFiles(input, sent) : STALE;
}

/** What has become of the files that were attached last. Nothing in a document that was given none. */
export async function receipt(): Promise<Receipt | undefined> {
  return watch?.read();
}

export function endUpload(): void {
  watch?.stop();
  [watch, staged] = [undefined, []];
}

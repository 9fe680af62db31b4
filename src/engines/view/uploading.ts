import { KeyporterError } from '../../contract/errors.ts';
import { sizeInWords } from '../../contract/file-name.ts';
import { LIMITS } from '../../contract/limits.ts';
import type { Step } from '../../contract/steps.ts';
import { actionFailed, PageGoneError } from '../chromium/failures.ts';
import type { Frame } from '../chromium/frame.ts';
import type { FileChooser } from '../chromium/targets.ts';
import { mediaTypeOf } from '../readable/media-types.ts';
import { aim } from './aiming.ts';
import { excerpt, firstFew } from './control-text.ts';
import type { SentFile, Unfit } from './page/attaching.ts';
import type { Receipt } from './page/receipt.ts';
import { inPage } from './page-calls.ts';
import { clickOn } from './pointing.ts';
import { HANDLE, type KeptFile, maskedFileNote, type RunFile } from './run-files.ts';
import { refuseCaretInSecret } from './secret-selection.ts';
import type { StepContext } from './step-context.ts';
import type { Obstacle } from './traits.ts';

/** Where files are to go. */
interface Recipient {
  frame: Frame;
  attach(files: SentFile[]): Promise<Obstacle | Unfit | undefined>;
}

const PIECE_BYTES = 3 * 2 ** 20;
const MOST_BYTES = 2 * LIMITS.fileBytes;
const NAMES_SHOWN = 10;
/** A page that has emptied its field may still be reading the files before it shows or sends them. */
const LATE_SIGN_MS = 1500;
const LOOK_MS = 100;

/** Gives the run's files to a file input, to the chooser that a button opens, or to a drop zone, and sees that they took. */
export async function upload(context: StepContext, step: Step): Promise<void> {
  const files = await filesNamed(context, step.text ?? '');
  const { frame, attach } = await recipientOf(context, step.ref);
  const sent = files.map(({ name }) => ({ name, type: mediaTypeOf(name) }));
  try {
    await stage(frame, files);
    const unfit = await context.ask(() => attach(sent)).catch((error: unknown) => unlessAsked(context, error));
    if (unfit) throw await explainUnfit(context, unfit, files);
    await ensureTaken(context, frame);
  } finally {
    if (!context.tab.dialogs.open) await frame.call(inPage, 'endUpload').catch(() => undefined);
  }
  const names = files.map(({ handle, name }) => `${handle} ${excerpt(name)}`);
  context.notes.add(`Gave the page ${firstFew(names, NAMES_SHOWN)}.`);
  for (const note of files.flatMap(maskedFileNote)) context.notes.add(note);
}

/** Handles may stand in one line. A name may have spaces and commas, so it has a line to itself. */
async function filesNamed({ options }: StepContext, text: string): Promise<(KeptFile & RunFile)[]> {
  const wanted = text.split('\n').flatMap((line) => {
    const words = line.split(/[\s,]+/).filter(Boolean);
    return words.every((word) => HANDLE.test(word)) ? words : [line.trim()];
  });
  if (wanted.length === 0)
    throw new KeyporterError('invalid_request', "This action needs `text`: a file's handle, such as file1.");
  const files: (KeptFile & RunFile)[] = [];
  for (const each of new Set(wanted)) {
    files.push(await options.files.open(each));
    if (files.reduce((sum, { size }) => sum + size, 0) > MOST_BYTES)
      throw new KeyporterError('request_too_large', `One step uploads up to ${sizeInWords(MOST_BYTES)}. Use several.`);
  }
  return files;
}

/** Without a ref, it is the chooser that an earlier step opened, or else the page's only file input. */
async function recipientOf(context: StepContext, ref: string | undefined): Promise<Recipient> {
  const { browser } = context.options;
  const chosen = ({ frame, backendNodeId }: FileChooser): Recipient => ({
    frame,
    attach: (files) => frame.callOnNode(backendNodeId, inPage, 'attachFiles', files),
  });
  const opened = (): FileChooser | undefined =>
    browser.takeFileChoosers().findLast(({ frame }) => context.tab.frames().includes(frame));
  const earlier = opened();
  if (!ref?.trim()) {
    const frame = context.tab.mainFrame;
    if (earlier) return chosen(earlier);
    if (await frame.call(inPage, 'hasOneFileInput'))
      return { frame, attach: (files) => frame.call(inPage, 'attachToOnlyInput', files) };
  }
  const target = await context.target(ref, /file/);
  const { frame, address } = target;
  if (!(await context.ask(() => frame.call(inPage, 'hasFileInput', address)))) {
    if (await context.ask(() => frame.call(inPage, 'sendsForm', address)))
      throw actionFailed('That element would send its form. Name the file field, or its button.');
    await clickOn(context, target);
    await context.tab.settle();
    const chooser = opened();
    if (chooser) return chosen(chooser);
    await refuseCaretInSecret(context, await aim(context, target, 'point'));
  }
  return { frame, attach: (files) => frame.call(inPage, 'attach', address, files) };
}

async function stage(frame: Frame, files: RunFile[]): Promise<void> {
  for (const [place, { bytes }] of files.entries()) {
    const whole = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = 0; at === 0 || at < whole.length; at += PIECE_BYTES)
      await frame.call(inPage, 'stagePiece', place, whole.toString('base64', at, at + PIECE_BYTES), place + at === 0);
  }
}

/** A page that answers with a question, such as "Replace it?", has the files, and waits for the agent. */
function unlessAsked({ tab }: StepContext, error: unknown): undefined {
  if (!tab.dialogs.open) throw error;
  return undefined;
}

async function explainUnfit(context: StepContext, unfit: Unfit, files: KeptFile[]): Promise<KeyporterError> {
  if (unfit.unfit === 'type') {
    const [accept, file] = [(await context.redactor()).text(unfit.accept), files[unfit.place]];
    return actionFailed(
      `The field takes only ${excerpt(accept, 300)}, which ${excerpt(file?.name ?? '')} is not. Give it another file.`,
    );
  }
  return actionFailed(
    {
      several: 'The field takes one file at a time. Give it one handle.',
      folder: 'The field takes a whole folder, which a run does not have. Look for one that takes files.',
      unheard:
        'The element is no file field, and neither a click on it opened a file chooser nor did it take a drop. ' +
        "Name another, or leave out `ref` for the page's only file field.",
    }[unfit.unfit],
  );
}

async function ensureTaken(context: StepContext, frame: Frame): Promise<void> {
  const deadline = performance.now() + LATE_SIGN_MS;
  for (;;) {
    const receipt = await receiptOf(context, frame);
    if (!receipt) return;
    const { isHeld, isShown, statuses, complaint } = receipt;
    const refused = statuses.find((status) => status >= 400);
    const said = complaint && ` The page says ${excerpt((await context.redactor()).text(complaint), 200)}.`;
    // Some other request of the page may fail beside an upload that works.
    if (refused && (complaint || statuses.every((status) => status >= 400)))
      throw actionFailed(`The site answered the upload with HTTP ${refused}.${said ?? ''} Try another file or field.`);
    if (said) throw actionFailed(`The upload did not take.${said} Try another file or field.`);
    if (isHeld || isShown || statuses.length > 0) return;
    if (performance.now() > deadline) {
      throw actionFailed(
        'The page neither holds the file, nor shows it, nor has sent it, so it seems to have turned it down. ' +
          'Check what the page says before you try again.',
      );
    }
    await context.pause(LOOK_MS);
  }
}

/** Nothing if the page has moved on, as one does that sends its form by itself, or if it asks the agent something. */
async function receiptOf(context: StepContext, frame: Frame): Promise<Receipt | undefined> {
  try {
    await context.tab.settle();
    return context.tab.dialogs.open ? undefined : await frame.call(inPage, 'receipt');
  } catch (error) {
    return error instanceof PageGoneError ? undefined : unlessAsked(context, error);
  }
}

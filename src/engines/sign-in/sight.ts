import type { Frame } from '../chromium/frame.ts';
import type { Tab } from '../chromium/tab.ts';
import { withClosedRoots } from '../view/closed-roots.ts';
import type { PageFacts } from '../walls/facts.ts';
import { plain } from '../walls/words.ts';
import { inEachFrame, isFrameShown, signInScript } from './frames.ts';
import { asksForBasic, combine } from './inspect.ts';
import type { ControlView, Purpose } from './purpose.ts';
import { maskShortSecrets } from './short-secrets.ts';
import type { SignInTask } from './task.ts';
import type { Destination, Expected, FormView, FrameView, Line, QuestionView } from './view.ts';

export interface SeenForm extends FormView {
  frame: Frame;
  expected: Expected;
}

export type SeenQuestion = SeenForm & QuestionView;

export interface SeenControl extends ControlView, Destination {
  frame: Frame;
  documentId: number;
}

/** One look at a tab and all its frames. */
export interface Sight
  extends PageFacts,
    Pick<FrameView, 'documentId' | 'signOut' | 'sparse' | 'lively' | 'hasPassword'> {
  url: URL;
  status: number;
  /** Of the request that brought the document. */
  method: string;
  basic: boolean;
  /** The likeliest form. One whose frame may receive the password comes before any other. */
  form?: SeenForm;
  /** A form that asks for none of username, password and code. It may as well be one of the application's. */
  question?: SeenQuestion;
  controls: SeenControl[];
  lines: Line[];
  /** The same lines in plain form, for matching words. */
  text: string;
}

type Surveyed = { frame: Frame; view: FrameView; labels: string[] };

/** Looks at a tab. Gives nothing if its document was replaced meanwhile. */
export async function lookAt(tab: Tab, task: SignInTask): Promise<Sight | undefined> {
  const { top, embedded } = await inEachFrame(tab, (frame) => surveyFrame(frame, task));
  if (!top) return undefined;
  const own = [top, ...embedded.filter(({ frame }) => isTrusted(frame.origin, task))];
  const views = own.map(({ view }) => view);
  const lines = maskShortSecrets(
    views.flatMap((view) => view.lines),
    task,
  );
  const { documentId, sparse, lively } = top.view;
  return {
    ...combine(tab, top.view, views.slice(1)),
    url: new URL(tab.url),
    status: tab.status,
    method: tab.method,
    basic: asksForBasic(tab),
    documentId,
    sparse,
    lively,
    signOut: views.find((view) => view.signOut !== 'none')?.signOut ?? 'none',
    hasPassword: views.some((view) => view.hasPassword),
    form: bestForm(own) ?? bestForm(embedded.filter(({ view }) => view.loginForm)),
    question: questionIn(own, task),
    controls: [top, ...embedded]
      .flatMap((each) => controlsOf(each, own.includes(each)))
      .filter((control) => !isUnrelated(control, task)),
    lines,
    text: plain(lines.map((line) => line.text).join(' ')),
  };
}

/** Whether an origin is the site's, or one where it signs in. */
export function isTrusted(origin: string, task: SignInTask): boolean {
  const url = URL.parse(origin);
  return url !== null && (task.inside(url) || task.signInOrigins.includes(origin) || task.maySendPassword(origin));
}

export function controlsFor(sight: Sight, ...purposes: Purpose[]): SeenControl[] {
  return purposes.flatMap((purpose) => sight.controls.filter((control) => control.purpose === purpose));
}

/** The lines of `after` that `before` did not have. */
export function newLines(before: Sight, after: Sight): Line[] {
  const known = new Set(before.lines.map((line) => line.text));
  return after.lines.filter((line) => !known.has(line.text));
}

async function surveyFrame(frame: Frame, task: SignInTask): Promise<Surveyed | undefined> {
  const { username = '', fields = {} } = isTrusted(frame.origin, task) ? task.login : {};
  const labels = Object.keys(fields);
  const view = await withClosedRoots(frame, signInScript, () => frame.call(signInScript, 'survey', username, labels));
  return (await isFrameShown(frame)) ? { frame, view, labels } : undefined;
}

function seen<View extends FormView>(form: View, { frame, view, labels }: Surveyed): View & SeenForm {
  const { documentId, origin } = view;
  return { ...form, frame, expected: { documentId, origin, kind: form.kind, action: form.action, labels } };
}

/** A link to somebody else's site, which only its class or its address made look like a way in. */
function isUnrelated({ purpose, saysSignIn, leadsTo }: SeenControl, task: SignInTask): boolean {
  const isWayIn = purpose === 'sign_in' || purpose === 'maybe_sign_in' || purpose === 'provider';
  return isWayIn && !saysSignIn && leadsTo !== undefined && !isTrusted(leadsTo, task);
}

function questionIn(frames: Surveyed[], task: SignInTask): SeenQuestion | undefined {
  const asking = frames.find(({ view }) => view.question);
  const { question, form } = asking?.view ?? {};
  // Some sites call the code of an authenticator a PIN.
  const isCode = question?.topic === 'pin' && form?.kind === 'code' && task.nextCode;
  return asking && question && !isCode ? seen(question, asking) : undefined;
}

function bestForm(frames: Surveyed[]): SeenForm | undefined {
  const forms = frames.flatMap((each) => (each.view.form ? [seen(each.view.form, each)] : []));
  const rank = (form: SeenForm): number => form.score + (form.doubtful ? 0 : 100) + (form.kind === 'password' ? 50 : 0);
  return forms.sort((a, b) => rank(b) - rank(a))[0];
}

/** Other people's frames draw cookie banners and providers' buttons. Nothing else in them is pressed. */
function controlsOf({ frame, view }: Surveyed, trusted: boolean): SeenControl[] {
  return view.controls
    .filter(({ purpose }) => trusted || purpose === 'cookies' || purpose === 'provider')
    .map((control) => ({ ...control, frame, documentId: view.documentId }));
}
